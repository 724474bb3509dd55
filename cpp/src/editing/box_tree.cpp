#include "editing/box_tree.hpp"

#include <algorithm>

#include "core/random.hpp"
#include "neighbors/spatial_order.hpp"

namespace lpdcs {

double Box::nearest_to(const double* point) const {
  double sum = 0;
  for (std::size_t f = 0; f < low.size(); ++f) {
    const double offset = std::min(std::max(point[f], low[f]), high[f]) - point[f];
    sum += offset * offset;
  }
  return sum;
}

double Box::farthest_from(const double* point) const {
  double sum = 0;
  for (std::size_t f = 0; f < low.size(); ++f) {
    const double offset = std::max(point[f] - low[f], high[f] - point[f]);
    sum += offset * offset;
  }
  return sum;
}

BoxTree::BoxTree(const Matrix& points, const Run& run)
    : order_(row_numbers(points.count)),
      first_cell_(std::bit_ceil(words_for(points.count))),
      low_(2 * first_cell_, points.width),
      high_(2 * first_cell_, points.width),
      offsets_(words_for(points.count), points.width * kWordBits, 0) {
  order_spatially(points, order_, kWordBits, 2, run);
  for (std::size_t node = first_cell_; node < 2 * first_cell_; ++node) {
    const std::span<const std::int32_t> rows = rows_of(node);
    bounding_box(points, rows, low_[node], high_[node]);
    for (std::size_t lane = 0; lane < rows.size(); ++lane) {
      for (std::size_t f = 0; f < points.width; ++f) {
        offsets_[node - first_cell_][(f * kWordBits) + lane] =
            points[rows[lane]][f] - low_[node][f];
      }
    }
  }
  for (std::size_t node = first_cell_ - 1; node >= 1; --node) {
    for (std::size_t f = 0; f < points.width; ++f) {
      low_[node][f] = std::min(low_[2 * node][f], low_[(2 * node) + 1][f]);
      high_[node][f] = std::max(high_[2 * node][f], high_[(2 * node) + 1][f]);
    }
  }
}

std::span<const std::int32_t> BoxTree::rows_of(std::size_t node) const {
  const std::size_t first = std::min((node - first_cell_) * kWordBits, order_.size());
  return std::span(order_).subspan(first, std::min(kWordBits, order_.size() - first));
}

}  // namespace lpdcs
