// Conformal intervals: each held-out row's error, over the one that its neighbors led us to expect.
#pragma once

#include "classifiers/adaptive/cross_validation.hpp"

namespace lpdcs {

// The caller's rows, of which a stored one may stand for several.
struct GivenRows {
  std::span<const double> values;
  RowFacts facts;
  std::span<const std::int32_t> place_of_row;
};

// The mean of each stored row's copies.
std::vector<double> mean_values(const GivenRows& given, std::size_t stored_rows);

// Sets the state's errors and spread weights, and its blend's `experts_rows`. The blend must be
// otherwise complete, and have the experts that `validation` scored.
void calibrate(AdaptivePool::State& state, Quantity& quantity, const CrossValidation& validation,
               std::span<const std::int32_t> judged, const GivenRows& given, const Run& run);

}  // namespace lpdcs
