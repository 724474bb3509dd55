// A row's nearest rows are its witnesses: each rules out everything that is beyond it and on its
// side of their bisector, whole boxes at a time. The few rows left over are checked exactly.
#include "editing/relative_neighbors.hpp"

#include <algorithm>
#include <cmath>

#include "core/numeric.hpp"
#include "core/random.hpp"
#include "neighbors/index.hpp"
#include "neighbors/spatial_order.hpp"

namespace lpdcs {
namespace {

constexpr std::size_t kCellRows = 16;
constexpr std::size_t kNearestWitnesses = 48;

// A binary tree of exact boxes. Node 1 is the root, and node n has children 2n and 2n + 1.
class BoxTree {
 public:
  BoxTree(const Matrix& points, const Run& run)
      : order_(row_numbers(points.count)),
        first_cell_(std::bit_ceil(divide_up(points.count, kCellRows))),
        low_(2 * first_cell_, points.width),
        high_(2 * first_cell_, points.width) {
    order_spatially(points, order_, kCellRows, 2, run);
    for (std::size_t node = (2 * first_cell_) - 1; node >= first_cell_; --node) {
      bounding_box(points, rows_of(node), low_[node], high_[node]);
    }
    for (std::size_t node = first_cell_ - 1; node >= 1; --node) {
      for (std::size_t f = 0; f < points.width; ++f) {
        low_[node][f] = std::min(low_[2 * node][f], low_[(2 * node) + 1][f]);
        high_[node][f] = std::max(high_[2 * node][f], high_[(2 * node) + 1][f]);
      }
    }
  }

  // Whether `test` holds for a row in the boxes that `enter` accepts.
  template <class Enter, class Test>
  bool any_row(const Enter& enter, const Test& test, std::size_t node = 1) const {
    if (low_[node][0] > high_[node][0] || !enter(low_[node], high_[node])) return false;
    if (node >= first_cell_) {
      const std::span<const std::int32_t> rows = rows_of(node);
      return std::any_of(rows.begin(), rows.end(), test);
    }
    return any_row(enter, test, 2 * node) || any_row(enter, test, (2 * node) + 1);
  }

 private:
  std::span<const std::int32_t> rows_of(std::size_t node) const {
    const std::size_t first = std::min((node - first_cell_) * kCellRows, order_.size());
    return std::span(order_).subspan(first, std::min(kCellRows, order_.size() - first));
  }

  std::vector<std::int32_t> order_;
  std::size_t first_cell_;
  Matrix low_;
  Matrix high_;
};

// Rounds as squared_distance does, so it never exceeds the distance to a row of the box.
double distance_to_box(const double* point, const double* low, const double* high,
                       std::size_t width) {
  double sum = 0;
  for (std::size_t f = 0; f < width; ++f) {
    const double gap = std::min(std::max(point[f], low[f]), high[f]) - point[f];
    sum += gap * gap;
  }
  return sum;
}

// Up to 64 rows near a point, tested together. With v = witness - point, a box of center c and half
// widths h (from the point) is on the witness's side if 2 v.c - 2 |v|.h - v.v > 0.
class Witnesses {
 public:
  Witnesses(const Matrix& points, const double* point)
      : points_(points),
        point_(point),
        terms_((2 * points.width) + 1, kWordBits, 0),
        box_(terms_.count) {}

  // When full, it overwrites those added after the nearest rows, in turn.
  void add(const Neighbor& witness) {
    if (next_ == kWordBits) next_ = kNearestWitnesses;
    for (std::size_t f = 0; f < points_.width; ++f) {
      const double offset = points_[witness.row][f] - point_[f];
      terms_[2 * f][next_] = offset;
      terms_[(2 * f) + 1][next_] = std::abs(offset);
    }
    distances()[next_++] = witness.squared_distance;
  }

  // Whether some witness blocks every row of the box, by more than rounding could undo.
  bool block(const double* low, const double* high) {
    double farthest = 0;
    for (std::size_t f = 0; f < points_.width; ++f) {
      const double from = low[f] - point_[f];
      const double to = high[f] - point_[f];
      box_[2 * f] = from + to;
      box_[(2 * f) + 1] = from - to;
      farthest += std::max(from * from, to * to);
    }
    box_.back() = -1;
    Word beyond = 0;
    kernels().positive_side(terms_[0], kWordBits, box_.data(), terms_.count, kWordBits,
                            (-1e-9 * farthest) - 1e-300, &beyond);
    const double reach = beyond != 0 ? distance_to_box(point_, low, high, points_.width) : 0;
    for (; beyond != 0; beyond &= beyond - 1) {
      if (distances()[std::countr_zero(beyond)] < reach) return true;
    }
    return false;
  }

 private:
  double* distances() { return terms_[terms_.count - 1]; }

  const Matrix& points_;
  const double* point_;
  Matrix terms_;
  std::vector<double> box_;
  std::size_t next_ = 0;
};

class Linker {
 public:
  Linker(const Matrix& points, const BoxTree& tree, std::int32_t row,
         std::span<const Neighbor> nearest)
      : points_(points),
        tree_(tree),
        row_(row),
        point_(points[row]),
        nearest_(nearest),
        witnesses_(points, point_) {
    for (const Neighbor& neighbor : nearest) witnesses_.add(neighbor);
  }

  std::vector<std::int32_t> links() {
    std::vector<std::int32_t> linked;
    tree_.any_row(
        [&](const double* low, const double* high) { return !witnesses_.block(low, high); },
        [&](std::int32_t other) {
          if (other != row_ && is_linked(points_[other])) linked.push_back(other);
          return false;
        });
    return linked;
  }

 private:
  bool is_linked(const double* other) {
    const std::size_t width = points_.width;
    const double reach = squared_distance(point_, other, width);
    const auto blocks = [&](const Neighbor& between) {
      return between.squared_distance < reach &&
             squared_distance(points_[between.row], other, width) < reach;
    };
    // Rows come cell by cell, so what blocked the last one probably blocks this one.
    if (blocks(last_blocker_)) return false;
    for (const Neighbor& between : nearest_) {
      if (between.squared_distance >= reach) return true;
      if (blocks(last_blocker_ = between)) return false;
    }

    const auto meets_lune = [&](const double* low, const double* high) {
      return distance_to_box(point_, low, high, width) < reach &&
             distance_to_box(other, low, high, width) < reach;
    };
    const bool blocked = tree_.any_row(meets_lune, [&](std::int32_t between) {
      return blocks(last_blocker_ = {squared_distance(point_, points_[between], width), between});
    });
    if (blocked) witnesses_.add(last_blocker_);
    return !blocked;
  }

  const Matrix& points_;
  const BoxTree& tree_;
  std::int32_t row_;
  const double* point_;
  std::span<const Neighbor> nearest_;
  Witnesses witnesses_;
  Neighbor last_blocker_{kInfinity, 0};
};

}  // namespace

void for_each_relative_neighborhood(
    const Matrix& points, const Run& run,
    const std::function<void(std::int32_t, std::span<const std::int32_t>)>& visit) {
  const BoxTree tree(points, run);
  Index(points, run)
      .for_each_neighborhood(std::min(kNearestWitnesses, points.count - 1), run, "editing",
                             [&](std::int32_t row, std::span<const Neighbor> nearest) {
                               visit(row, Linker(points, tree, row, nearest).links());
                             });
}

}  // namespace lpdcs
