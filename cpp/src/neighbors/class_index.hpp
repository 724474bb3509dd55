#pragma once

#include <vector>

#include "core/input.hpp"
#include "neighbors/index.hpp"

namespace lpdcs {

// One tree per class, for the searches that treat classes equally (K-NNE).
class ClassIndexes {
 public:
  ClassIndexes(const Matrix& points, const Targets& targets, const Run& run)
      : ClassIndexes(points, targets.rows_by_class(), run) {}
  ClassIndexes(const Matrix& points, std::vector<std::vector<std::int32_t>> rows, const Run& run);

  const Index& operator[](std::size_t label) const { return trees_[label]; }

  // With C classes that have rows: the k / C nearest rows of each (at least one), then the k mod C
  // nearest of the classes' next rows, all sorted by distance. A small class gives what it has.
  void search_equally(Queries queries, std::size_t k, Table<Neighbor>& out) const;

 private:
  std::vector<Index> trees_;
  std::size_t populated_ = 0;
};

}  // namespace lpdcs
