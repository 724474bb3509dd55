#include "lpdcs/kd_tree.hpp"

#include <cmath>

#include "core/checks.hpp"
#include "core/input.hpp"
#include "neighbors/index.hpp"

namespace lpdcs {
namespace {

struct Batch {
  Matrix points;
  std::vector<const double*> queries;
  Table<Neighbor> found;
};

}  // namespace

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
  const auto step = [&](std::size_t begin, std::size_t end) {
    const Scratch<Batch> batch;
    batch->points.reshape(end - begin, width());
    queries.read(begin, end, batch->points[0]);
    batch->queries.clear();
    for (std::size_t i = 0; i < end - begin; ++i) batch->queries.push_back(batch->points[i]);
    compared += data_->index.search(batch->queries, found, batch->found);
    std::size_t cell = begin * found;
    for (const Neighbor& neighbor : batch->found.cells) {
      distances[cell] = std::sqrt(neighbor.squared_distance);
      rows[cell++] = neighbor.row;
    }
  };
  parallel_for(run, "searching", queries.count(), data_->index.queries_per_step(found), step);
  return compared;
}

}  // namespace lpdcs
