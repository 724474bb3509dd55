#include "classifiers/adaptive/space.hpp"

#include <algorithm>
#include <numbers>

#include "core/checks.hpp"

namespace lpdcs {
namespace {

// Bounds on z-scores and weights that keep every later sum finite.
constexpr double kFarthest = 1e9;
constexpr double kHeaviest = 1e9;

// Finer ranks than this would only push the tables out of the cache.
constexpr double kRankStep = 1. / 64;

double interpolate(const std::vector<double>& knots, const std::vector<double>& ranks, double x) {
  if (x <= knots.front()) return ranks.front();
  if (x >= knots.back()) return ranks.back();
  // std::upper_bound would mispredict half of its branches.
  std::size_t low = 0;
  for (std::size_t span = knots.size() - 1; span > 1; span -= span / 2) {
    low += (span / 2) * static_cast<std::size_t>(knots[low + (span / 2)] <= x);
  }
  const double along = (x - knots[low]) / (knots[low + 1] - knots[low]);
  return ranks[low] + (along * (ranks[low + 1] - ranks[low]));
}

}  // namespace

AdaptiveSpace AdaptiveSpace::from_sample(const Matrix& standardized) {
  AdaptiveSpace space;
  space.weights.assign(standardized.width, 1.0);
  std::vector<double> column(standardized.count);
  for (std::size_t f = 0; f < standardized.width; ++f) {
    for (std::size_t row = 0; row < column.size(); ++row) column[row] = standardized[row][f];
    std::sort(column.begin(), column.end());
    std::vector<double>& knots = space.knots.emplace_back();
    std::vector<double>& ranks = space.ranks.emplace_back();
    for (std::size_t first = 0, end = 0; first < column.size(); first = end) {
      while (end < column.size() && column[end] == column[first]) ++end;
      const double rank = static_cast<double>(first + end) / static_cast<double>(2 * column.size());
      if (ranks.size() >= 2 && rank - ranks.end()[-2] <= kRankStep) {
        knots.pop_back();
        ranks.pop_back();
      }
      knots.push_back(column[first]);
      ranks.push_back(rank);
    }
  }
  return space;
}

void AdaptiveSpace::blend(const double* standardized, double* row_ranks, double* blended) const {
  constexpr double kToUnitVariance = 2 * std::numbers::sqrt3;
  for (std::size_t f = 0; f < weights.size(); ++f) {
    const double score = std::clamp(standardized[f], -kFarthest, kFarthest);
    row_ranks[f] = interpolate(knots[f], ranks[f], score);
    blended[f] = (score + ((row_ranks[f] - 0.5) * kToUnitVariance)) / 2;
  }
}

void AdaptiveSpace::weigh(const double* blended, double* point) const {
  for (std::size_t f = 0; f < weights.size(); ++f) point[f] = blended[f] * weights[f];
}

void AdaptiveSpace::check(std::size_t width) const {
  require(knots.size() == width && ranks.size() == width && weights.size() == width &&
              within_limits(weights, kHeaviest),
          "the metric does not fit the rows");
  for (std::size_t f = 0; f < width; ++f) {
    require(!knots[f].empty() && knots[f].size() == ranks[f].size() && within_limits(knots[f]) &&
                are_probabilities(ranks[f]) && std::is_sorted(knots[f].begin(), knots[f].end()),
            "a feature's ranks are out of order");
  }
}

}  // namespace lpdcs
