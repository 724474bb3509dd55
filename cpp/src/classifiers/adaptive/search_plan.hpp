// Deciding which queries are worth a search, and which experts their time.
#pragma once

#include "classifiers/adaptive/experts.hpp"
#include "classifiers/adaptive/stacking.hpp"

namespace lpdcs {

struct SearchPlan {
  Stack full;
  Stack quick;            // Empty unless some queries are easy.
  double easy_doubt = 0;  // As in Blend. At 1, no query is searched.
};

// Gives up the searches and the experts that gain too little for their time. `full` has all
// the `candidates`. `count_gains` is what each held-out row gains from the counts at its point.
SearchPlan plan_searches(Stack full, const HeldOutScores& held_out, const Experts& experts,
                         const std::vector<std::int32_t>& candidates,
                         std::span<const double> count_gains, const Run& run);

}  // namespace lpdcs
