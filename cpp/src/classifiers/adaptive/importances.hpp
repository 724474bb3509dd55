#pragma once

#include "classifiers/adaptive/adaptive_pool.hpp"
#include "classifiers/adaptive/stacking.hpp"

namespace lpdcs {

// Each expert's mean score of each output, as [output][expert].
std::vector<double> usual_scores(const HeldOutScores& held_out);

// The share of the trees' `gains` and of the metric's spread that each column has. The two count
// by how much the trees, and the other experts, move the answers.
std::vector<double> column_importances(const AdaptivePool::State& state,
                                       const HeldOutScores& held_out, std::vector<double> gains,
                                       const Encoding& encoding);

}  // namespace lpdcs
