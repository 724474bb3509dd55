// A selection method is one Rule: what it reads, how it scores members, and how it chooses.
#pragma once

#include <span>

#include "lpdcs/options.hpp"
#include "selection/selection_set.hpp"
#include "selection/sources.hpp"

namespace lpdcs {

// A pruned member's competence, when a chooser sees it.
inline constexpr double kPruned = -kInfinity;

struct RuleMemory {
  Verdicts verdicts;
  Buffer<double> per_row;
  Buffer<double> per_member;
  Buffer<std::pair<double, std::int32_t>> ranking;
  Matrix meta_features;
};

// One query, as a rule sees it.
struct Evidence {
  const SelectionSet& set;
  const SelectionOptions& options;
  const double* point;
  std::span<const Neighbor> region;
  std::span<const Neighbor> similar_profiles;
  const ClassIndex* labels;     // The members' answers for the query, if the rule reads them.
  const double* probabilities;  // [member][class], if the rule reads profiles.
  RuleMemory& memory;

  std::size_t members() const { return set.members(); }

  // Each call overwrites the verdicts of the last.
  const Verdicts& judged(std::span<const Neighbor> rows, const ClassIndex* query = nullptr) const {
    judge(set, rows, query, memory.verdicts);
    return memory.verdicts;
  }
};

enum Reads : std::uint8_t {
  kRegion = 1,
  kQueryLabels = 2,
  kSetProbabilities = 4,
  kProfiles = 8,  // Rows on which the pool's probabilities are like those on the query.
  kClusters = 16,
  kPotential = 32,  // With no k, the rule weighs the whole set itself.
};

struct Rule {
  unsigned reads;
  void (*score)(const Evidence& evidence, double* competences);
  // Sets the weights of the members it selects; they arrive as zeros. If all stay zero, the
  // members that were not pruned vote equally.
  void (*choose)(const Evidence& evidence, const double* competences, double* weights);
  std::span<const Source> sources = {};

  bool has(Reads wanted) const { return (reads & wanted) != 0; }
  bool needs_probabilities() const {
    return !sources.empty() || has(kProfiles) || has(kSetProbabilities);
  }
};

Rule rule_for(Method method);

void check_options(const SelectionOptions& options);

}  // namespace lpdcs
