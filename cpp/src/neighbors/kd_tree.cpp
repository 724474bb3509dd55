#include "lpdcs/kd_tree.hpp"

#include <cmath>

#include "core/checks.hpp"
#include "core/input.hpp"
#include "neighbors/batches.hpp"
#include "neighbors/index.hpp"

namespace lpdcs {

struct KdTree::Data {
  Data(const Rows& rows, const Run& run) : points(read_all(rows, run)), index(points, run) {}

  Matrix points;
  Index index;
};

KdTree::KdTree(const Rows& rows, const Run& run) : data_(std::make_shared<Data>(rows, run)) {}

std::size_t KdTree::size() const { return data_->points.count; }
std::size_t KdTree::width() const { return data_->points.width; }
Rows KdTree::rows() const { return {data_->points.cells.data(), size(), width()}; }

std::size_t KdTree::query(const Rows& queries, std::int64_t k, double* distances,
                          std::int64_t* rows, const Run& run) const {
  require_positive("k", k);
  check_width(queries, width());
  require(distances != nullptr && rows != nullptr, "the output is a null pointer");
  const std::size_t found = at_most(k, size());
  std::atomic<std::size_t> compared = 0;
  const auto search = [&](const QueryTile& tile) {
    const Scratch<Table<Neighbor>> nearest;
    compared += data_->index.search(tile.points, found, *nearest);
    for (std::size_t i = 0; i < tile.rows.size(); ++i) {
      const std::size_t first = tile.rows[i] * found;
      const Neighbor* neighbors = (*nearest)[i];
      for (std::size_t j = 0; j < found; ++j) {
        distances[first + j] = std::sqrt(neighbors[j].squared_distance);
      }
      for (std::size_t j = 0; j < found; ++j) rows[first + j] = neighbors[j].row;
    }
  };
  const TilePlan plan{data_->index.queries_per_step(found), data_->points.cells.size()};
  for_each_tile(queries, nullptr, plan, run, "searching", std::cref(search));
  return compared;
}

}  // namespace lpdcs
