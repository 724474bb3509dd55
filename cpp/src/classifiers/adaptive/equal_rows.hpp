// Where a query is a stored point, no geometry can add to the counts of the classes there.
#pragma once

#include "classifiers/adaptive/local_experts.hpp"
#include "classifiers/adaptive/stacking.hpp"

namespace lpdcs {

// Mixes those counts into the experts' probabilities. `point` is the query's in the input stage.
void mix_in_counts(const CountedRows& rows, double experts_rows, const LocalExperts& local,
                   std::size_t query, const double* point, std::span<double> probabilities);

// The same for the mean of a quantity there.
double mix_in_mean(const LocalExperts::Inputs& inputs, double experts_rows,
                   const LocalExperts& local, std::size_t query, const double* point, double value);

struct CountFit {
  double experts_rows = 0;    // As in Blend.
  std::vector<double> gains;  // In nats, for each held-out row.
};

// Finds the amount that best predicts each copy of a point from the others and from the experts.
// `judged` are the held-out rows, and `stands_for` is how many rows each of them represents.
CountFit learn_from_counts(const CountedRows& rows, std::span<const std::int32_t> judged,
                           std::span<const double> stands_for, const HeldOutScores& held_out,
                           const Stack& stack);

}  // namespace lpdcs
