#include "classifiers/adaptive/rank_space.hpp"

#include <algorithm>
#include <numbers>

#include "core/checks.hpp"
#include "core/parallel.hpp"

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

void rank_column(std::span<double> column, std::vector<double>& knots, std::vector<double>& ranks) {
  std::sort(column.begin(), column.end());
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

}  // namespace

RankSpace RankSpace::from_sample(const Matrix& standardized, bool with_ranks, const Run& run) {
  const std::size_t width = standardized.width;
  RankSpace space{std::vector<std::vector<double>>(width), std::vector<std::vector<double>>(width),
                  std::vector<double>(width, 1.0)};
  if (!with_ranks) {
    space.knots.assign(width, {-std::numbers::sqrt3, std::numbers::sqrt3});
    space.ranks.assign(width, {0, 1});
    return space;
  }
  parallel_for(run, "ranking", width, 16, [&](std::size_t begin, std::size_t end) {
    std::vector<double> column(standardized.count);
    for (std::size_t f = begin; f < end; ++f) {
      for (std::size_t row = 0; row < column.size(); ++row) column[row] = standardized[row][f];
      rank_column(column, space.knots[f], space.ranks[f]);
    }
  });
  return space;
}

void RankSpace::blend(const double* standardized, double* row_ranks, double* blended) const {
  constexpr double kToUnitVariance = 2 * std::numbers::sqrt3;
  for (std::size_t f = 0; f < weights.size(); ++f) {
    const double score = std::clamp(standardized[f], -kFarthest, kFarthest);
    row_ranks[f] = interpolate(knots[f], ranks[f], score);
    blended[f] = (score + ((row_ranks[f] - 0.5) * kToUnitVariance)) / 2;
  }
}

void RankSpace::weigh(const double* blended, double* point) const {
  for (std::size_t f = 0; f < weights.size(); ++f) point[f] = blended[f] * weights[f];
}

void RankSpace::check(std::size_t width) const {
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
