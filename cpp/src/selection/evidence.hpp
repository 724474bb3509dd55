// One query, as a rule sees it.
#pragma once

#include <span>

#include "lpdcs/options.hpp"
#include "selection/selection_set.hpp"

namespace lpdcs {

// A pruned member's competence, when a chooser sees it.
inline constexpr double kPruned = -kInfinity;

// What a rule keeps of the members' probabilities on the selection set. A table that it does not
// read has no rows.
struct Supports {
  Matrix probabilities;  // [row][member][class]
  Matrix sources;        // [row][source][member]
};

struct RuleMemory {
  Verdicts verdicts;
  Buffer<double> per_row;
  Buffer<double> per_member;
  Buffer<std::pair<double, std::int32_t>> ranking;
  Matrix meta_features;
};

struct Evidence {
  const SelectionSet& set;
  const Supports& supports;
  const SelectionOptions& options;
  const double* point;
  std::span<const Neighbor> region;
  std::span<const Neighbor> similar_profiles;
  const ClassIndex* labels;     // The members' answers for the query, if the rule reads them.
  const double* probabilities;  // [member][class], if the rule reads them.
  RuleMemory& memory;

  std::size_t members() const { return set.members(); }

  // Each call overwrites the verdicts of the last.
  const Verdicts& judged(std::span<const Neighbor> rows, const ClassIndex* query = nullptr) const {
    judge(set, rows, query, memory.verdicts);
    return memory.verdicts;
  }
};

}  // namespace lpdcs
