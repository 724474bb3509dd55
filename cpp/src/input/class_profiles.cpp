#include "input/class_profiles.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <numbers>

#include "core/numeric.hpp"

namespace lpdcs {
namespace {

constexpr std::size_t kMostAxes = 4;
// How many average rows each category is given beside its own. The best on held-out rows wins.
constexpr std::array kSmoothings{1., 3., 10., 30., 100., 300.};
// The drop in held-out squared error, in units of one row's, that chance reaches once in a hundred.
constexpr double kLeastGain = 10;

constexpr double kGrid = 4096;

// Cosine waves over the classes, by size, keep up to five of them equally far apart, and more of
// them distinct.
Matrix waves_over(const std::vector<double>& sizes) {
  std::vector<std::int32_t> ranked = row_numbers(sizes.size());
  std::erase_if(ranked, [&](std::int32_t label) { return sizes[label] == 0; });
  std::stable_sort(ranked.begin(), ranked.end(),
                   [&](std::int32_t a, std::int32_t b) { return sizes[a] > sizes[b]; });
  Matrix points(sizes.size(), std::min(ranked.size() - 1, kMostAxes), 0);
  for (std::size_t axis = 0; axis < points.width; ++axis) {
    const std::size_t half_waves = 1 + (axis * (ranked.size() - 1) / points.width);
    const double pitch =
        std::numbers::pi * static_cast<double>(half_waves) / static_cast<double>(ranked.size());
    double place = 0.5;
    for (const std::int32_t label : ranked) points[label][axis] = std::cos(pitch * place++);
  }
  return points;
}

// A point for each class, and their mean over the rows. The coordinates are whole numbers, so that
// their sums do not depend on the order of the rows.
struct ClassPoints {
  ClassPoints(const Targets& targets, std::span<const double> weights,
              std::span<const double> class_values) {
    std::vector<double> sizes(targets.classes);
    for (std::size_t row = 0; row < weights.size(); ++row) sizes[targets[row]] += weights[row];
    of_class = class_values.empty() ? waves_over(sizes) : Matrix(sizes.size(), 1);
    std::ranges::copy(class_values, of_class[0]);
    const double rows = std::accumulate(sizes.begin(), sizes.end(), 0.0);
    const auto axes = static_cast<double>(of_class.width);
    mean.resize(of_class.width);
    for (std::size_t axis = 0; axis < mean.size(); ++axis) {
      double sum = 0;
      double squares = 0;
      for (std::size_t label = 0; label < sizes.size(); ++label) {
        const double value = of_class[label][axis] = std::round(kGrid * of_class[label][axis]);
        sum += sizes[label] * value;
        squares += sizes[label] * value * value;
      }
      mean[axis] = sum / rows;
      variance += ((squares / rows) - (mean[axis] * mean[axis])) / axes;
    }
  }

  Matrix of_class;
  std::vector<double> mean;
  double variance = 0;  // Along one axis, on average.
};

// Weights that add up to the rows' effective number, on a grid that keeps their sums exact.
std::vector<double> in_rows(const RowFacts& facts, std::size_t count) {
  std::vector<double> weights(count, 1);
  if (facts.weights.empty()) return weights;
  const double largest = std::ranges::max(facts.weights);
  double sum = 0;
  double squares = 0;
  for (std::size_t row = 0; row < count; ++row) {
    const double weight = weights[row] = std::ceil(0x1p16 * (facts.weights[row] / largest));
    sum += weight;
    squares += weight * weight;
  }
  for (double& weight : weights) weight = std::ceil(kGrid * weight * sum / squares) / kGrid;
  return weights;
}

// Per category and fold: the number of rows, and the sum of their classes' centered points.
class Sums {
 public:
  Sums(const Levels& levels, const Targets& targets, const RowFacts& facts,
       const std::vector<std::int32_t>& entry_of_row)
      : weights_(in_rows(facts, entry_of_row.size())),
        classes_(targets, weights_, facts.class_values),
        axes_(classes_.mean.size()),
        by_fold_(levels.codes.size() * kFolds, axes_ + 1, 0),
        by_level_(levels.codes.size(), axes_ + 1, 0) {
    for (std::size_t row = 0; row < entry_of_row.size(); ++row) {
      double* sums = by_fold_[entry_of_row[row]];
      const double* point = classes_.of_class[targets[row]];
      for (std::size_t a = 0; a < axes_; ++a) sums[a] += weights_[row] * point[a];
      sums[axes_] += weights_[row];
    }
    for (std::size_t entry = 0; entry < by_fold_.count; ++entry) {
      double* sums = by_fold_[entry];
      for (std::size_t a = 0; a < axes_; ++a) sums[a] -= sums[axes_] * classes_.mean[a];
      for (std::size_t a = 0; a <= axes_; ++a) by_level_[entry / kFolds][a] += sums[a];
    }
  }

  std::size_t axes() const { return axes_; }
  double rows() const { return std::accumulate(weights_.begin(), weights_.end(), 0.0); }

  double whole(std::size_t level, std::size_t axis, double smoothing) const {
    return by_level_[level][axis] / (by_level_[level][axes_] + smoothing);
  }

  double held_out(std::size_t entry, std::size_t axis, double smoothing) const {
    const double* all = by_level_[entry / kFolds];
    return (all[axis] - by_fold_[entry][axis]) / (all[axes_] - by_fold_[entry][axes_] + smoothing);
  }

  struct Trial {
    double smoothing = 0;
    double gain = 0;     // In squared error, over saying the mean for every row.
    double squares = 0;  // Of the held-out features.
  };

  // Empty unless it beats chance.
  std::optional<Trial> best_trial() const {
    Trial best;
    for (const double smoothing : kSmoothings) {
      Trial trial{smoothing};
      for (std::size_t entry = 0; entry < by_fold_.count; ++entry) {
        const double* sums = by_fold_[entry];
        for (std::size_t a = 0; a < axes_ && sums[axes_] != 0; ++a) {
          const double said = held_out(entry, a, smoothing);
          trial.gain += said * ((2 * sums[a]) - (said * sums[axes_]));
          trial.squares += said * said * sums[axes_];
        }
      }
      if (trial.gain > best.gain) best = trial;
    }
    return best.gain > kLeastGain * classes_.variance ? std::optional(best) : std::nullopt;
  }

 private:
  std::vector<double> weights_;
  ClassPoints classes_;
  std::size_t axes_;
  Matrix by_fold_;
  Matrix by_level_;
};

// Class shares cannot show a category that matters only together with another column. So a column
// of a few dozen common categories also gets two axes that just keep them apart, on a circle.
Matrix places_on_a_circle(const Levels& levels) {
  constexpr std::size_t kMostLevels = 32;
  constexpr std::size_t kLeastRows = 20;
  constexpr double kRadius = 0.7;
  const std::size_t count = levels.codes.size();
  if (count > kMostLevels || levels.of_row.size() < kLeastRows * count) return {count, 0};
  Matrix places(count, 2);
  for (std::size_t level = 0; level < count; ++level) {
    const double angle =
        2 * std::numbers::pi * static_cast<double>(level) / static_cast<double>(count);
    places[level][0] = kRadius * std::cos(angle);
    places[level][1] = kRadius * std::sin(angle);
  }
  return places;
}

}  // namespace

CategoryEncoder learn_class_profiles(const Levels& levels, const Targets& targets,
                                     const RowFacts& facts, const std::vector<std::uint8_t>& folds,
                                     CrossFittedColumn& cross_fitted) {
  for (std::size_t row = 0; row < folds.size(); ++row) {
    cross_fitted.entry_of_row.push_back(
        static_cast<std::int32_t>((levels.of_row[row] * kFolds) + folds[row]));
  }
  const Sums sums(levels, targets, facts, cross_fitted.entry_of_row);
  const std::optional<Sums::Trial> best = sums.best_trial();
  const Matrix places = places_on_a_circle(levels);
  const std::size_t axes = best ? sums.axes() : 0;
  if (axes + places.width == 0) return {};

  // Together the axes vary as much as one scaled number does, and zero is neutral.
  const Sums::Trial trial = best.value_or(Sums::Trial{.squares = 1});
  const double unit = std::sqrt(sums.rows() / trial.squares);
  const std::size_t count = levels.codes.size();
  CategoryEncoder encoder{levels.codes, Matrix(count + 1, axes + places.width, 0)};
  cross_fitted.entries.reshape(count * kFolds, encoder.width());
  for (std::size_t entry = 0; entry < cross_fitted.entries.count; ++entry) {
    const std::size_t level = entry / kFolds;
    for (std::size_t a = 0; a < axes; ++a) {
      encoder.features[level][a] = unit * sums.whole(level, a, trial.smoothing);
      cross_fitted.entries[entry][a] = unit * sums.held_out(entry, a, trial.smoothing);
    }
    std::copy_n(places[level], places.width, encoder.features[level] + axes);
    std::copy_n(places[level], places.width, cross_fitted.entries[entry] + axes);
  }
  // With nothing learned from labels, the folds of a category are one point.
  for (std::int32_t& entry : cross_fitted.entry_of_row) {
    entry -= best ? 0 : entry % std::int32_t{kFolds};
  }
  return encoder;
}

}  // namespace lpdcs
