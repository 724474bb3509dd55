#pragma once

#include "classifiers/adaptive/fit_data.hpp"
#include "classifiers/adaptive/rank_space.hpp"
#include "classifiers/adaptive/trend.hpp"

namespace lpdcs {

// A trend over the heaviest features, with no coefficients yet.
Trend shape_trend(const RankSpace& space);

// More rows than this would hardly change it.
std::size_t rows_that_help(const Trend& trend, std::size_t outputs);

// Learns the coefficients from some standardized rows. For the first `judged` of them, returns the
// scores of a trend that has not seen the row's point, or its fold if there are groups.
Matrix fit_trend(Trend& trend, const RankSpace& space, const FitData& data,
                 std::span<const std::int32_t> rows, std::size_t judged, const Run& run);

}  // namespace lpdcs
