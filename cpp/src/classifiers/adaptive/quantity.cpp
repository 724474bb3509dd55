#include "classifiers/adaptive/quantity.hpp"

#include <cmath>

#include "core/numeric.hpp"
#include "input/learn_numbers.hpp"

namespace lpdcs {
namespace {

// Far values are wild only if they are too few to be learned.
Fence fence_for(const std::vector<double>& ascending) {
  constexpr std::size_t kFewRows = 3;
  constexpr std::size_t kRowsPerStray = 500;
  Matrix column(ascending.size(), 1);
  std::ranges::copy(ascending, column[0]);
  const Fence fence = learn_number_encoder(column, 0, {ascending.front(), ascending.back()},
                                           row_numbers(column.count), true)
                          .fence.value_or(Fence());
  const auto wild = std::ranges::count_if(ascending, [&](double y) { return fence.tamed(y) != y; });
  return std::cmp_less_equal(wild, std::max(kFewRows, column.count / kRowsPerStray)) ? fence
                                                                                     : Fence();
}

}  // namespace

double Quantity::expected_error(const Scatter& scatter) const {
  return spread_weights[0] + dot(&spread_weights[1], scatter.data(), scatter.size());
}

double Quantity::margin_for(double coverage) const {
  const double rank = std::ceil(coverage * static_cast<double>(errors.size() + 1));
  return rank > static_cast<double>(errors.size()) ? kInfinity
                                                   : errors[static_cast<std::size_t>(rank) - 1];
}

void Quantity::check(std::size_t rows) const {
  constexpr double kLargest = 1e50;
  const auto are_sizes = [](const std::vector<double>& list) {
    return std::ranges::all_of(list, [](double size) { return size >= 0 && size <= kLargest; });
  };
  require(within_limits(std::array{center, unit}, 4 * kMaxMagnitude) && unit != 0 &&
              targets.size() == rows && values.size() == rows && within_limits(values, kLargest) &&
              residuals.size() == rows && within_limits(residuals, kLargest) &&
              spread_weights.size() == 1 + Scatter().size() && are_sizes(spread_weights) &&
              are_sizes(errors),
          "the targets do not fit the rows");
}

StandardTargets::StandardTargets(std::span<const double> targets, std::span<const double> weights)
    : given(targets) {
  std::vector<double> distinct;
  for (std::size_t row = 0; row < targets.size(); ++row) {
    require(!std::isnan(targets[row]), "y is missing (NaN) in row ", row);
    require(std::abs(targets[row]) <= kMaxMagnitude, "y is infinite or too large in row ", row);
    if (row >= weights.size() || weights[row] > 0) distinct.push_back(targets[row]);
  }
  if (distinct.empty()) distinct.push_back(0);
  std::ranges::sort(distinct);
  const Fence fence = fence_for(distinct);
  for (double& value : distinct) value = fence.tamed(value);
  const auto [low, high] = std::ranges::minmax(distinct);
  distinct.erase(std::unique(distinct.begin(), distinct.end()), distinct.end());

  // Each value counts once, so that copies and weights give the same scale.
  const double range = high - low > 1e-300 ? high - low : 1;
  const auto count = static_cast<double>(distinct.size());
  for (double& value : distinct) value = (value - low) / range;
  const double mean = std::accumulate(distinct.begin(), distinct.end(), 0.0) / count;
  for (double& value : distinct) value -= mean;
  center = low + (range * mean);
  const double deviation =
      std::sqrt(dot(distinct.data(), distinct.data(), distinct.size()) / count);
  unit = deviation > 0 ? range * deviation : 1;

  // On a grid, the values are the same whatever the unit of y.
  constexpr double kGrid = 0x1p-20;
  double skew = 0;
  values.reserve(targets.size());
  for (std::size_t row = 0; row < targets.size(); ++row) {
    const double tamed = std::clamp(fence.tamed(targets[row]), low, high);
    const double value = values.emplace_back(std::round((tamed - center) / unit / kGrid) * kGrid);
    skew += (row < weights.size() ? weights[row] : 1) * value * std::abs(value);
  }
  // And whatever its sign.
  if (skew < 0) {
    unit = -unit;
    for (double& value : values) value = -value;
  }
  sort_into_bins();
}

void StandardTargets::sort_into_bins() {
  constexpr std::size_t kBins = 1024;
  const auto [low, high] = std::ranges::minmax(values);
  const double width = high > low ? (high - low) / (kBins - 1) : 1;
  bins.classes = kBins;
  bin_values.reserve(kBins);
  for (std::size_t bin = 0; bin < kBins; ++bin) {
    bin_values.push_back(low + (static_cast<double>(bin) * width));
  }
  bins.of_row.reserve(values.size());
  for (const double value : values) {
    bins.of_row.push_back(static_cast<ClassIndex>(std::lround((value - low) / width)));
  }
}

}  // namespace lpdcs
