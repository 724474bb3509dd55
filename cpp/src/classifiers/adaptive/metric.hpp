#pragma once

#include "classifiers/adaptive/fit_data.hpp"
#include "classifiers/adaptive/rank_space.hpp"

namespace lpdcs {

// More rows than this would hardly change the metric.
std::size_t rows_for_metric(std::size_t width);

// Diagonal neighborhood components analysis (Goldberger et al., 2004), shrunk toward equal weights,
// on some standardized rows in random order. Multiplies the space's weights by factors with a mean
// square of 1.
void learn_metric(RankSpace& space, const FitData& data, std::span<const std::int32_t> rows,
                  const Run& run);

}  // namespace lpdcs
