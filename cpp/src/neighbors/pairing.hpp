#pragma once

#include <cstdint>

#include "core/table.hpp"
#include "kernels/search/tree_view.hpp"
#include "lpdcs/run.hpp"

namespace lpdcs {

// The k nearest rows of every row of a tree of integers, from one look at each pair. That is half
// the work of searches that cannot prune.
class Pairing {
 public:
  Pairing(const TreeView& tree, std::size_t rows, std::size_t k, const Run& run);

  // For the rows at some consecutive positions. Threads may ask for different ones at once.
  void neighbors(std::size_t first, std::size_t count, Table<Neighbor>& out) const;

 private:
  TreeView tree_;
  Buffer<float> limits_;
  Buffer<std::uint32_t> counts_;
  Buffer<float> rough_;
  Buffer<std::int32_t> positions_;
  RowLists lists_;
};

}  // namespace lpdcs
