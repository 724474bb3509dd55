// A column's ordinary values are found from the middle outward: a value joins them if it is within
// reach of those found so far. The few that stay out of reach, such as -999 or 1e30, are wild.
#include "input/learn_numbers.hpp"

#include <algorithm>
#include <cmath>

namespace lpdcs {
namespace {

// A gap is as far from a number as the two values of a balanced 0/1 column are, once scaled.
constexpr double kGapMark = 2;
constexpr std::size_t kSampleRows = 63;
constexpr double kReachInRanges = 3;
constexpr double kReachInDeviations = 20;
// More wild values than both of these are a long tail, and no accident.
constexpr std::size_t kFewSentinels = 3;
constexpr std::size_t kValuesPerStray = 100;
// But no tail has a gap of this many reaches, so more of them may lie beyond one.
constexpr double kFarReaches = 10;
constexpr std::size_t kValuesPerFarStray = 20;
// Each round at least quadruples the range.
constexpr int kMostRounds = 24;

struct Ordinary {
  double low;
  double high;
  double deviation = 0;

  double range() const { return high - low; }
  double reach() const {
    return std::max(kReachInRanges * range(), kReachInDeviations * deviation);
  }
  double distance_to(double value) const { return std::max({low - value, value - high, 0.0}); }
  bool reaches(const Extent& all) const {
    return std::max(distance_to(all.low), distance_to(all.high)) <= reach();
  }

  // With all the values that are at most `distance` away.
  Ordinary widened(std::span<const double> values, double distance) const {
    Ordinary wider = *this;
    const double unit = range() + distance;  // So that the squares of a tiny column do not vanish.
    double count = 0;
    double sum = 0;
    double squares = 0;
    for (const double value : values) {
      if (distance_to(value) > distance) continue;
      wider.low = std::min(wider.low, value);
      wider.high = std::max(wider.high, value);
      const double offset = unit > 0 ? (value - low) / unit : 0;
      count += 1;
      sum += offset;
      squares += offset * offset;
    }
    wider.deviation = unit * std::sqrt(std::max((squares - (sum * sum / count)) / count, 0.0));
    return wider;
  }
};

// The distance to the nearest value outside, unless those outside are few enough to be wild.
std::optional<double> distance_to_next(const Ordinary& ordinary, std::span<const double> values,
                                       double median) {
  NumberLookup outside;
  double nearest = kInfinity;
  std::size_t varied = 0;
  for (const double value : values) {
    const double distance = ordinary.distance_to(value);
    if (distance == 0) {
      varied += value != median ? 1 : 0;
      continue;
    }
    nearest = std::min(nearest, distance);
    if (outside.keys().size() <= kFewSentinels + (values.size() / kValuesPerFarStray)) {
      outside.add(bits_of(value));
    }
  }
  // It takes some values to say what is ordinary.
  constexpr std::size_t kFewestValues = 20;
  const std::size_t per_stray =
      nearest > kFarReaches * ordinary.reach() ? kValuesPerFarStray : kValuesPerStray;
  const bool are_wild = nearest > ordinary.reach() && varied != 0 &&
                        values.size() >= kFewestValues &&
                        outside.keys().size() <= std::max(kFewSentinels, varied / per_stray);
  return are_wild ? std::nullopt : std::optional(nearest);
}

double median_of(std::vector<double>& values) {
  const auto middle = values.begin() + ((std::ssize(values) - 1) / 2);
  std::nth_element(values.begin(), middle, values.end());
  return *middle;
}

// About half of the values: those nearest to the middle. A sentinel can fill most of a column, so
// where there are enough different values, each counts once.
Ordinary core_of(std::span<const double> values, double median) {
  constexpr std::size_t kEnoughValues = 5;
  std::vector<double> sample;
  sample.reserve(kSampleRows);
  for (std::size_t i = 0; i < values.size(); i += divide_up(values.size(), kSampleRows)) {
    sample.push_back(values[i]);
  }
  NumberLookup seen;
  for (const double value : sample) seen.add(bits_of(value));
  if (seen.keys().size() >= kEnoughValues && seen.keys().size() < sample.size()) {
    sample.clear();
    for (const std::uint64_t bits : seen.keys()) sample.push_back(std::bit_cast<double>(bits));
    median = median_of(sample);
  }
  for (double& value : sample) value = std::abs(value - median);
  return Ordinary{median, median}.widened(values, median_of(sample));
}

Ordinary find_ordinary(std::span<const double> values, const Extent& all, double median) {
  Ordinary ordinary = core_of(values, median);
  for (int round = 0; round < kMostRounds && !ordinary.reaches(all); ++round) {
    const Ordinary wider = ordinary.widened(values, ordinary.reach());
    if (wider.range() > ordinary.range()) {
      ordinary = wider;
    } else if (const std::optional<double> distance = distance_to_next(wider, values, median)) {
      if (*distance == kInfinity) return wider;
      ordinary = wider.widened(values, *distance);
    } else {
      return wider;
    }
  }
  return {all.low, all.high};
}

// A wild value moves to the edge of the ordinary ones. Where training rows had such values, they
// keep a place of their own just outside it, since they may well mean something.
Fence fence_around(const Ordinary& ordinary, const Extent& all) {
  const double apart = std::max(2 * ordinary.deviation, ordinary.range() / 4);
  return {ordinary.low - ordinary.range(), ordinary.high + ordinary.range(),
          ordinary.low - (all.low < ordinary.low ? apart : 0),
          ordinary.high + (all.high > ordinary.high ? apart : 0)};
}

std::vector<double> present_values(const Matrix& codes, std::size_t column,
                                   std::span<const std::int32_t> order, std::size_t most) {
  std::vector<double> values;
  const std::size_t step = divide_up(order.size(), most);
  values.reserve(divide_up(order.size(), step));
  for (std::size_t i = 0; i < order.size(); i += step) {
    const double value = codes[order[i]][column];
    if (!std::isnan(value)) values.push_back(value);
  }
  return values;
}

}  // namespace

bool is_rounding_noise(const Extent& extent) {
  constexpr double kUlps = 8;
  const double size = std::max(std::abs(extent.low), std::abs(extent.high));
  const auto is_float = [](double x) { return std::abs(x) < 1e38 && static_cast<float>(x) == x; };
  const auto is_whole = [](double x) { return std::round(x) == x; };
  // Whole numbers this close together are more likely counted than rounded.
  if (is_whole(extent.low) && is_whole(extent.high) && size < 0x1p53) return false;
  const bool are_floats = is_float(extent.low) && is_float(extent.high);
  return extent.range() <= kUlps * size * (are_floats ? 0x1p-23 : 0x1p-52);
}

NumberEncoder learn_number_encoder(const Matrix& codes, std::size_t column, const Extent& extent,
                                   std::span<const std::int32_t> order, bool with_fence) {
  // A column with no gaps needs its median only for gaps that may come later, so a sample will do.
  std::vector<double> values =
      present_values(codes, column, order, extent.has_gaps ? order.size() : kSampleRows);
  NumberEncoder encoder;
  if (values.empty()) {
    encoder.fence = Fence{0, 0, 0, 0};
    return encoder;
  }
  encoder.fill = median_of(values);
  encoder.gap_mark = extent.has_gaps ? kGapMark : 0;
  if (!with_fence) return encoder;

  // Most columns are cleared by the sample, which is cheaper than reading them again.
  Ordinary ordinary = find_ordinary(values, extent, encoder.fill);
  if (ordinary.range() < extent.range()) {
    if (!extent.has_gaps) values = present_values(codes, column, order, order.size());
    ordinary = find_ordinary(values, extent, encoder.fill);
  }
  encoder.fence = fence_around(ordinary, extent);
  encoder.fill = encoder.fence->tamed(encoder.fill);
  return encoder;
}

}  // namespace lpdcs
