// A row's nearest rows are its witnesses: each rules out everything that is beyond it and on its
// side of their bisector, whole boxes at a time. The few rows left over are checked exactly.
#include "editing/relative_neighbors.hpp"

#include <algorithm>

#include "core/numeric.hpp"
#include "core/random.hpp"
#include "neighbors/index.hpp"
#include "neighbors/spatial_order.hpp"

namespace lpdcs {
namespace {

constexpr std::size_t kCellRows = 16;
constexpr std::size_t kWitnesses = 32;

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

// Whether the whole box is nearer to `witness` than to `point`, by more than rounding could undo.
bool box_is_nearer(const double* witness, const double* point, const double* low,
                   const double* high, std::size_t width) {
  constexpr double kMargin = 1 - 1e-9;
  double worst = 1e-300;
  for (std::size_t f = 0; f < width; ++f) {
    const auto excess = [&](double x) {
      return ((x - witness[f]) * (x - witness[f])) - (kMargin * (x - point[f]) * (x - point[f]));
    };
    worst += std::max(excess(low[f]), excess(high[f]));
  }
  return worst < 0;
}

class Linker {
 public:
  Linker(const Matrix& points, const BoxTree& tree, std::int32_t row,
         std::span<const Neighbor> nearest)
      : points_(points),
        tree_(tree),
        row_(row),
        point_(points[row]),
        witnesses_(nearest.begin(), nearest.end()),
        known_radius_(nearest.empty() ? 0 : nearest.back().squared_distance) {}

  std::vector<std::int32_t> links() {
    std::vector<std::int32_t> linked;
    const auto may_hold_link = [&](const double* low, const double* high) {
      return !witnessed(distance_to_box(point_, low, high, points_.width), [&](const double* seen) {
        return box_is_nearer(seen, point_, low, high, points_.width);
      });
    };
    tree_.any_row(may_hold_link, [&](std::int32_t other) {
      if (other != row_ && is_linked(points_[other])) linked.push_back(other);
      return false;
    });
    return linked;
  }

 private:
  // A witness that succeeds moves to the front, since the next box or row is probably close by.
  template <class Blocks>
  bool witnessed(double reach, const Blocks& blocks) {
    for (auto witness = witnesses_.begin(); witness != witnesses_.end(); ++witness) {
      if (witness->squared_distance < reach && blocks(points_[witness->row])) {
        std::rotate(witnesses_.begin(), witness, witness + 1);
        return true;
      }
    }
    return false;
  }

  bool is_linked(const double* other) {
    const std::size_t width = points_.width;
    const double reach = squared_distance(point_, other, width);
    const auto blocks = [&](const double* between) {
      return squared_distance(between, other, width) < reach;
    };
    if (witnessed(reach, blocks)) return false;
    if (reach <= known_radius_) return true;

    const auto meets_lune = [&](const double* low, const double* high) {
      return distance_to_box(point_, low, high, width) < reach &&
             distance_to_box(other, low, high, width) < reach;
    };
    return !tree_.any_row(meets_lune, [&](std::int32_t between) {
      const double distance = squared_distance(point_, points_[between], width);
      if (distance >= reach || !blocks(points_[between])) return false;
      witnesses_.insert(witnesses_.begin(), {distance, between});
      return true;
    });
  }

  const Matrix& points_;
  const BoxTree& tree_;
  std::int32_t row_;
  const double* point_;
  std::vector<Neighbor> witnesses_;
  double known_radius_;  // Every row nearer than this is a witness.
};

}  // namespace

void for_each_relative_neighborhood(
    const Matrix& points, const Run& run,
    const std::function<void(std::int32_t, std::span<const std::int32_t>)>& visit) {
  const BoxTree tree(points, run);
  Index(points, run)
      .for_each_neighborhood(std::min(kWitnesses, points.count - 1), run, "editing",
                             [&](std::int32_t row, std::span<const Neighbor> nearest) {
                               visit(row, Linker(points, tree, row, nearest).links());
                             });
}

}  // namespace lpdcs
