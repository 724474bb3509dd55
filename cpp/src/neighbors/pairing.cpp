#include "neighbors/pairing.hpp"

#include <mutex>
#include <vector>

#include "core/parallel.hpp"
#include "core/scratch.hpp"
#include "kernels/kernels.hpp"

namespace lpdcs {

Pairing::Pairing(const TreeView& tree, std::size_t rows, std::size_t k, const Run& run)
    : tree_(tree),
      limits_(round_up(rows, kLeafRows), 0),
      counts_(rows, 0),
      lists_{.rows = rows, .k = k, .capacity = round_up(3 * k, kFloatPadding)} {
  rough_.resize(rows * lists_.stride());
  positions_.resize(rough_.size());
  lists_.limits = limits_.data();
  lists_.counts = counts_.data();
  lists_.rough = rough_.data();
  lists_.positions = positions_.data();

  const std::size_t nodes = divide_up(rows, kNodeRows);
  const auto pair = [&](std::size_t node, std::size_t other) {
    kernels().pair_nodes(tree_, node, other, lists_, *Scratch<SearchMemory>());
  };
  parallel_for(run, "finding near rows", nodes, 1,
               [&](std::size_t node, std::size_t /*end*/) { pair(node, node); });

  // Round a circle, each node meets the next, then the one after, and so on. Near nodes come first,
  // since they tighten the limits most.
  std::vector<std::mutex> in_use(nodes);
  parallel_for(run, "pairing rows", nodes * (nodes - 1) / 2, 1,
               [&](std::size_t turn, std::size_t /*end*/) {
                 const std::size_t node = turn % nodes;
                 const std::size_t other = (node + 1 + (turn / nodes)) % nodes;
                 const std::scoped_lock both(in_use[node], in_use[other]);
                 pair(node, other);
               });
}

void Pairing::neighbors(std::size_t first, std::size_t count, Table<Neighbor>& out) const {
  out.reshape(count, lists_.k);
  kernels().rank_lists(tree_, lists_, first, count, out.cells.data(), *Scratch<SearchMemory>());
}

}  // namespace lpdcs
