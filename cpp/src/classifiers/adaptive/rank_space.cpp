#include "classifiers/adaptive/rank_space.hpp"

#include <algorithm>
#include <array>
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

// The rank of x, given the last knot that is not above it.
double interpolate(const std::vector<double>& knots, const std::vector<double>& ranks,
                   std::size_t low, double x) {
  if (x <= knots.front()) return ranks.front();
  if (x >= knots.back()) return ranks.back();
  const double along = (x - knots[low]) / (knots[low + 1] - knots[low]);
  return ranks[low] + (along * (ranks[low + 1] - ranks[low]));
}

// Each step of a binary search waits for the last, so several rows search side by side.
// std::upper_bound would also mispredict half of its branches.
template <std::size_t kRows>
void mix_with_ranks(const RankSpace& space, const double* standardized, double* ranks,
                    double* unweighted) {
  constexpr double kToUnitVariance = 2 * std::numbers::sqrt3;
  const std::size_t width = space.weights.size();
  for (std::size_t f = 0; f < width; ++f) {
    const std::vector<double>& knots = space.knots[f];
    std::array<double, kRows> scores{};
    std::array<std::size_t, kRows> lows{};
    for (std::size_t i = 0; i < kRows; ++i) {
      scores[i] = std::clamp(standardized[(i * width) + f], -kFarthest, kFarthest);
    }
    for (std::size_t span = knots.size() - 1; span > 1; span -= span / 2) {
      for (std::size_t i = 0; i < kRows; ++i) {
        lows[i] += (span / 2) * static_cast<std::size_t>(knots[lows[i] + (span / 2)] <= scores[i]);
      }
    }
    for (std::size_t i = 0; i < kRows; ++i) {
      const double rank = interpolate(knots, space.ranks[f], lows[i], scores[i]);
      ranks[(i * width) + f] = rank;
      unweighted[(i * width) + f] = (scores[i] + ((rank - 0.5) * kToUnitVariance)) / 2;
    }
  }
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

void RankSpace::place(const double* standardized, std::size_t count, const Places& out) const {
  constexpr std::size_t kTogether = 8;
  const std::size_t width = weights.size();
  for (std::size_t row = 0; row < count;) {
    const std::size_t at = row * width;
    const bool are_enough = row + kTogether <= count;
    (are_enough ? mix_with_ranks<kTogether>
                : mix_with_ranks<1>)(*this, standardized + at, out.ranks + at, out.unweighted + at);
    row += are_enough ? kTogether : 1;
  }
  for (std::size_t at = 0; at < count * width; at += width) {
    for (std::size_t f = 0; f < width; ++f) {
      out.points[at + f] = out.unweighted[at + f] * weights[f];
    }
  }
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
