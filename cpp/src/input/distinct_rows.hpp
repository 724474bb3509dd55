// A training set in which each distinct point is stored once for each class that it has. A weight
// of 3 and three copies then give the same set.
#pragma once

#include "input/training_set.hpp"

namespace lpdcs {

struct DistinctSet {
  InputStage input;
  StoredRows rows;  // Those of one point stand together. Bins of a quantity are all one class.
  std::vector<std::int32_t> place_of_row;  // For the caller's rows; -1 for one of no weight.

  // The rest have an entry for each stored row.
  std::vector<std::int32_t> points;  // Ascending.
  std::vector<double> weights;       // The sum of its copies' weights.
  std::vector<double> observations;  // How many separate ones its point stands for.
  std::vector<std::int64_t> groups;  // The lowest at its point. Empty if the caller gave none.
  // A stored row's categories are encoded without its own label, so its point is not quite that of
  // an equal query. These mark the query's point. Empty if the two are the same.
  std::vector<std::uint64_t> marks;
};

std::uint64_t mark_of(std::span<const double> point);

DistinctSet read_distinct_set(const Rows& rows, const Targets& targets, const RowFacts& facts,
                              const Run& run, const Schema& known);

}  // namespace lpdcs
