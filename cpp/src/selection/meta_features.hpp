// What META-DES knows of each member on one query, as numbers in [0, 1].
#pragma once

#include "selection/rule.hpp"

namespace lpdcs {

// A training row is not its own neighbor, so it has one fewer to choose from than a query does.
struct MetaShape {
  MetaShape(const SelectionSet& set, const SelectionOptions& options);

  std::size_t neighbors;
  std::size_t profiles;
  std::size_t sources;
  bool is_oracle;

  std::size_t features() const { return (sources * neighbors) + profiles + (is_oracle ? 6 : 2); }
};

// Fills evidence.memory.meta_features as [feature][member], and returns it.
Matrix& describe_members(const Evidence& evidence);

// Replaces each value by the number of the edges 0.1, 0.2, ... 1 that do not exceed it.
void discretize(std::span<double> values);

// The naive Bayes probability that each member is right.
void meta_competence(const Evidence& evidence, double* competences);

}  // namespace lpdcs
