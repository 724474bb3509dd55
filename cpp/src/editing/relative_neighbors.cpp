// A row's nearest rows are its witnesses: each rules out whatever is farther away and on its side
// of their bisector, a box or a cell at a time. The few rows left over are checked exactly.
#include "editing/relative_neighbors.hpp"

#include <algorithm>
#include <array>
#include <cmath>

#include "core/numeric.hpp"
#include "editing/box_tree.hpp"
#include "neighbors/index.hpp"

namespace lpdcs {
namespace {

constexpr std::size_t kWitnesses = 48;
constexpr std::size_t kNearest = 40;

// With v = witness - point and u = row - point, the row is on the witness's side if
// 2 v.u - v.v > 0. Every test here leaves a margin that rounding cannot cross.
class Witnesses {
 public:
  Witnesses(const double* point, std::size_t width)
      : point_(point),
        width_(width),
        terms_((2 * width) + 1, kWitnesses, 0),
        factors_(terms_.count) {}

  // `counts_from` is the squared distance beyond which the witness is nearer than a row. When full,
  // it overwrites those added after the nearest rows, in turn.
  void add(const double* witness, double counts_from) {
    if (next_ == kWitnesses) next_ = kNearest;
    for (std::size_t f = 0; f < width_; ++f) {
      terms_[2 * f][next_] = witness[f] - point_[f];
      terms_[(2 * f) + 1][next_] = std::abs(witness[f] - point_[f]);
    }
    terms_[2 * width_][next_] = squared_distance(witness, point_, width_);
    counts_from_[next_++] = counts_from;
  }

  // Whether some witness has the whole box on its side and is nearer than all of it.
  bool block(const Box& box) {
    for (std::size_t f = 0; f < width_; ++f) {
      factors_[2 * f] = (box.low[f] - point_[f]) + (box.high[f] - point_[f]);
      factors_[(2 * f) + 1] = box.low[f] - box.high[f];
    }
    factors_.back() = -1;
    Word sided = 0;
    kernels().positive_side(terms_[0], kWitnesses, factors_.data(), terms_.count, kWitnesses,
                            -margin(box), &sided);
    for (; sided != 0; sided &= sided - 1) {
      const double from = counts_from_[std::countr_zero(sided)];
      if (from < 0 || from < box.nearest_to(point_)) return true;
    }
    return false;
  }

  // The rows of the cell that are on one witness's side.
  Word side_of(std::size_t witness, const BoxTree::Cell& cell, double cell_margin) {
    double bias = -terms_[2 * width_][witness] - cell_margin;
    for (std::size_t f = 0; f < width_; ++f) {
      factors_[f] = 2 * terms_[2 * f][witness];
      bias += factors_[f] * (cell.box.low[f] - point_[f]);
    }
    Word rows = 0;
    kernels().positive_side(cell.offsets, kWordBits, factors_.data(), width_, kWordBits, bias,
                            &rows);
    return rows;
  }

  double margin(const Box& box) const { return (1e-9 * box.farthest_from(point_)) + 1e-300; }

 private:
  const double* point_;
  std::size_t width_;
  Matrix terms_;
  std::vector<double> factors_;
  std::array<double, kWitnesses> counts_from_{};
  std::size_t next_ = 0;
};

using Links = std::vector<std::int32_t>;

class Linker {
 public:
  Linker(const Matrix& points, const BoxTree& tree, std::int32_t row,
         std::span<const Neighbor> nearest, Links& linked)
      : points_(points),
        tree_(tree),
        row_(row),
        point_(points[row]),
        nearest_(nearest),
        witnesses_(point_, points.width),
        linked_(linked) {}

  void link() {
    linked_.clear();
    for (const Neighbor& other : nearest_) {
      if (nearest_blocker(other) == nearest_.size()) linked_.push_back(other.row);
    }
    if (nearest_.size() + 1 == points_.count) return;

    // All other rows are at least as far as the last of these.
    for (const Neighbor& witness : nearest_) {
      if (!is_surely_nearer(witness)) break;
      witnesses_.add(points_[witness.row], -1);
    }
    tree_.any_cell([&](const Box& box) { return !witnesses_.block(box); },
                   [&](const BoxTree::Cell& cell) {
                     link_within(cell);
                     return false;
                   });
  }

 private:
  Neighbor measured(std::int32_t row) const {
    return {squared_distance(point_, points_[row], points_.width), row};
  }

  bool is_surely_nearer(const Neighbor& witness) const {
    return witness.squared_distance < nearest_.back().squared_distance;
  }

  bool blocks(const Neighbor& between, const Neighbor& other) const {
    return between.squared_distance < other.squared_distance &&
           squared_distance(points_[between.row], points_[other.row], points_.width) <
               other.squared_distance;
  }

  std::size_t nearest_blocker(const Neighbor& other) const {
    const auto in_the_way = [&](const Neighbor& between) { return blocks(between, other); };
    return std::find_if(nearest_.begin(), nearest_.end(), in_the_way) - nearest_.begin();
  }

  // Whichever witness blocks one row is then tried on the whole cell.
  void link_within(const BoxTree::Cell& cell) {
    const double margin = witnesses_.margin(cell.box);
    for (Word left = lowest_bits(cell.rows.size()); left != 0;) {
      const Neighbor other = measured(cell.rows[std::countr_zero(left)]);
      left &= left - 1;
      if (other.row == row_ || !(nearest_.back() < other)) continue;
      const std::size_t blocker = nearest_blocker(other);
      if (blocker == nearest_.size()) {
        if (has_empty_lune(other)) linked_.push_back(other.row);
      } else if (left != 0 && is_surely_nearer(nearest_[blocker])) {
        left &= ~witnesses_.side_of(blocker, cell, margin);
      }
    }
  }

  bool has_empty_lune(const Neighbor& other) {
    if (other.squared_distance == nearest_.back().squared_distance) return true;
    if (blocks(last_blocker_, other)) return false;
    const auto meets_lune = [&](const Box& box) {
      return box.nearest_to(point_) < other.squared_distance &&
             box.nearest_to(points_[other.row]) < other.squared_distance;
    };
    const bool blocked = tree_.any_cell(meets_lune, [&](const BoxTree::Cell& cell) {
      return std::any_of(cell.rows.begin(), cell.rows.end(), [&](std::int32_t row) {
        return blocks(last_blocker_ = measured(row), other);
      });
    });
    if (blocked) witnesses_.add(points_[last_blocker_.row], last_blocker_.squared_distance);
    return !blocked;
  }

  const Matrix& points_;
  const BoxTree& tree_;
  std::int32_t row_;
  const double* point_;
  std::span<const Neighbor> nearest_;
  Witnesses witnesses_;
  Neighbor last_blocker_{kInfinity, 0};
  Links& linked_;
};

}  // namespace

void for_each_relative_neighborhood(
    const Matrix& points, const Run& run,
    const std::function<void(std::int32_t, std::span<const std::int32_t>)>& visit) {
  const BoxTree tree(points, run);
  const auto link = [&](std::int32_t row, std::span<const Neighbor> nearest, Links& links) {
    Linker(points, tree, row, nearest, links).link();
    visit(row, links);
  };
  Index(points, run)
      .for_each_neighborhood<Links>(std::min(kNearest, points.count - 1), run, "editing", link);
}

}  // namespace lpdcs
