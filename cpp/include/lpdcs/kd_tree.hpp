#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>

#include "lpdcs/rows.hpp"
#include "lpdcs/run.hpp"

namespace lpdcs {

/// Exact Euclidean nearest neighbors, ordered by (distance, row). Immutable; copies share the tree.
class KdTree {
 public:
  explicit KdTree(const Rows& rows, const Run& run = {});

  // Moving copies too, so no KdTree is ever left empty.
  KdTree(const KdTree&) = default;
  KdTree& operator=(const KdTree&) = default;

  std::size_t size() const;
  std::size_t width() const;

  /// Writes min(k, size()) distances and row numbers per query. Returns how many rows it had to
  /// compare with a query, summed over the batch.
  std::size_t query(const Rows& queries, std::int64_t k, double* distances, std::int64_t* rows,
                    const Run& run = {}) const;

  /// The indexed rows.
  Rows rows() const;

 private:
  struct Data;
  std::shared_ptr<const Data> data_;
};

}  // namespace lpdcs
