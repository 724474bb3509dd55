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
  Matrix sources;        // [row][source][member], of the source competences in sources.hpp.
};

// The natural order puts the lowest cost first, and of equal costs the lowest member.
struct RankedMember {
  double cost;
  std::int32_t member;

  bool operator<(const RankedMember& other) const {
    return cost < other.cost || (cost == other.cost && member < other.member);
  }
};

struct RuleMemory {
  Verdicts verdicts;
  Buffer<double> per_row;
  Buffer<double> per_member;
  Buffer<RankedMember> candidates;
  Matrix meta_features;
};

struct QueryContext {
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
  const Verdicts& judged(std::span<const Neighbor> rows,
                         const ClassIndex* query_labels = nullptr) const {
    judge(set, rows, query_labels, memory.verdicts);
    return memory.verdicts;
  }
};

}  // namespace lpdcs
