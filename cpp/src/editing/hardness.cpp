#include "editing/hardness.hpp"

#include "core/checks.hpp"
#include "lpdcs/editing.hpp"

namespace lpdcs {

std::vector<double> kdn(const Index& index, const Targets& targets, std::int64_t k,
                        const Run& run) {
  std::vector<double> hardness(index.size());
  const std::size_t others = at_most(k, index.size() - 1);
  if (others == 0) return hardness;
  const auto share = [&](std::size_t enemies) {
    return static_cast<double>(enemies) / static_cast<double>(others);
  };

  if (others == index.size() - 1) {
    const std::vector<std::size_t> sizes = targets.class_sizes();
    for (std::size_t row = 0; row < index.size(); ++row) {
      hardness[row] = share(index.size() - sizes[targets[row]]);
    }
    return hardness;
  }
  index.for_each_neighborhood(others, run, "measuring hardness",
                              [&](std::int32_t row, std::span<const Neighbor> near) {
                                std::size_t enemies = 0;
                                for (const Neighbor& other : near) {
                                  enemies += targets[other.row] != targets[row] ? 1 : 0;
                                }
                                hardness[row] = share(enemies);
                              });
  return hardness;
}

std::vector<double> kdn(const Rows& rows, const Labels& labels, std::int64_t k, const Run& run) {
  require_positive("k", k);
  const Matrix points = read_labelled(rows, labels, run);
  return kdn(Index(points, run), Targets(labels), k, run);
}

}  // namespace lpdcs
