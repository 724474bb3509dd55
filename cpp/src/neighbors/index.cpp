#include "neighbors/index.hpp"

#include <algorithm>
#include <array>

#include "core/random.hpp"
#include "neighbors/spatial_order.hpp"

namespace lpdcs {

Index::Index(const Matrix& points, const Run& run)
    : Index(points, row_numbers(points.count), run) {}

Index::Index(const Matrix& points, std::vector<std::int32_t> rows, const Run& run)
    : points_(&points), order_(std::move(rows)) {
  if (order_.empty()) return;
  order_.shrink_to_fit();
  order_spatially(points, order_, kLeafRows, kFanOut, run);
  layout_ = TreeLayout(points, order_, run);
}

std::size_t Index::search(Queries queries, std::size_t k, Table<Neighbor>& out) const {
  k = std::min(k, size());
  out.reshape(queries.size(), k);
  if (k == 0) return 0;
  const Scratch<SearchMemory> memory;
  if (queries.empty()) {
    memory->prepare(k, points_->width, 1);
    return 0;
  }

  const TreeView tree = view();
  std::size_t leaves = 0;
  for (std::size_t first = 0; first < queries.size(); first += kMaxQueries) {
    const std::size_t count = std::min(kMaxQueries, queries.size() - first);
    leaves += kernels().search(tree, &queries[first], count, k, out[first], *memory);
  }
  return leaves * kLeafRows;
}

void Index::search_others(std::span<const std::int32_t> rows, std::size_t k,
                          Table<Neighbor>& out) const {
  const Scratch<std::vector<const double*>> queries;
  queries->clear();
  for (const std::int32_t row : rows) {
    queries->push_back((*points_)[row]);
    prefetch(points_->row(row));
  }
  search(*queries, k + 1, out);
  leave_out(rows, out);
}

// Pairing halves the scans of searches that reach most rows, but keeps a list for every row.
bool Index::gains_by_pairing(std::size_t k) const {
  constexpr std::size_t kMostNeighbors = 64;
  // Listing a neighbor costs about as much as scanning this many values.
  constexpr std::size_t kValuesPerNeighbor = 4000;
  if (k > std::min(kMostNeighbors, size()) || size() <= kNodeRows ||
      size() * points_->width < k * kValuesPerNeighbor || view().precision != Precision::int16) {
    return false;
  }
  std::array<const double*, kQueriesAbreast> sample{};
  for (std::size_t i = 0; i < sample.size(); ++i) {
    sample[i] = (*points_)[order_[((2 * i) + 1) * size() / (2 * sample.size())]];
  }
  return 3 * search(sample, k, *Scratch<Table<Neighbor>>()) > 2 * sample.size() * size();
}

// A row with many copies may be missing from its own list; then the last entry goes instead.
void Index::leave_out(std::span<const std::int32_t> rows, Table<Neighbor>& out) {
  const std::size_t others = out.width - 1;
  Neighbor* kept = out.cells.data();
  for (std::size_t i = 0; i < rows.size(); ++i) {
    const Neighbor* found = out[i];
    std::size_t skipped = 0;
    for (std::size_t j = 0; j < others; ++j) {
      if (found[j].row == rows[i]) skipped = 1;
      *kept++ = found[j + skipped];
    }
  }
  out.reshape(rows.size(), others);
}

}  // namespace lpdcs
