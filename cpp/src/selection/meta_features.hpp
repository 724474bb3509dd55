// What META-DES knows of each member on one query, as numbers in [0, 1].
#pragma once

#include "selection/query_context.hpp"

namespace lpdcs {

// A training row is not its own neighbor, so it has one fewer to choose from than a query does.
struct MetaShape {
  MetaShape(std::size_t rows, std::size_t sources, const SelectionOptions& options);
  MetaShape(const SelectionSet& set, const Supports& supports, const SelectionOptions& options)
      : MetaShape(set.size(), supports.sources.width / set.members(), options) {}

  std::size_t neighbors;
  std::size_t profiles;
  std::size_t sources;
  bool is_oracle;

  std::size_t features() const {
    // Accuracy and confidence; for the Oracle also the margin, class accuracy and two runs of hits.
    const std::size_t summaries = is_oracle ? 6 : 2;
    return (sources * neighbors) + profiles + summaries;
  }
};

// Fills query.memory.meta_features as [feature][member], and returns it.
Matrix& describe_members(const QueryContext& query);

// Replaces each value by the number of the edges 0.1, 0.2, ... 1 that do not exceed it.
void discretize(std::span<double> values);

}  // namespace lpdcs
