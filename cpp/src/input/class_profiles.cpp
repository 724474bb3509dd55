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

// A point for each class, centered on the mean row. Cosine waves over the classes, by size, keep
// up to five of them equally far apart, and more of them distinct. The coordinates are whole
// numbers, so that their sums do not depend on the order of the rows.
struct ClassPoints {
  explicit ClassPoints(const Targets& targets) {
    const std::vector<std::size_t> sizes = targets.class_sizes();
    std::vector<std::int32_t> ranked = row_numbers(sizes.size());
    std::erase_if(ranked, [&](std::int32_t label) { return sizes[label] == 0; });
    std::stable_sort(ranked.begin(), ranked.end(),
                     [&](std::int32_t a, std::int32_t b) { return sizes[a] > sizes[b]; });
    const std::size_t axes = std::min(ranked.size() - 1, kMostAxes);
    const auto rows = static_cast<double>(targets.of_row.size());
    of_class.reset(sizes.size(), axes, 0);
    mean.resize(axes);
    for (std::size_t axis = 0; axis < axes; ++axis) {
      const std::size_t half_waves = 1 + (axis * (ranked.size() - 1) / axes);
      const double pitch =
          std::numbers::pi * static_cast<double>(half_waves) / static_cast<double>(ranked.size());
      double place = 0.5;
      for (const std::int32_t label : ranked) {
        const double value = of_class[label][axis] = std::round(4096 * std::cos(pitch * place++));
        const double share = static_cast<double>(sizes[label]) / rows;
        mean[axis] += share * value;
        variance += share * value * value / static_cast<double>(axes);
      }
      variance -= mean[axis] * mean[axis] / static_cast<double>(axes);
    }
  }

  Matrix of_class;
  std::vector<double> mean;
  double variance = 0;  // Along one axis, on average.
};

// Per category and fold: the number of rows, and the sum of their classes' centered points.
class Sums {
 public:
  Sums(const Levels& levels, const Targets& targets, const std::vector<std::int32_t>& entry_of_row)
      : classes_(targets),
        axes_(classes_.mean.size()),
        by_fold_(levels.codes.size() * kFolds, axes_ + 1, 0),
        by_level_(levels.codes.size(), axes_ + 1, 0) {
    for (std::size_t row = 0; row < entry_of_row.size(); ++row) {
      double* sums = by_fold_[entry_of_row[row]];
      for (std::size_t a = 0; a < axes_; ++a) sums[a] += classes_.of_class[targets[row]][a];
      ++sums[axes_];
    }
    for (std::size_t entry = 0; entry < by_fold_.count; ++entry) {
      double* sums = by_fold_[entry];
      for (std::size_t a = 0; a < axes_; ++a) sums[a] -= sums[axes_] * classes_.mean[a];
      for (std::size_t a = 0; a <= axes_; ++a) by_level_[entry / kFolds][a] += sums[a];
    }
  }

  std::size_t axes() const { return axes_; }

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
                                     const std::vector<std::uint8_t>& folds,
                                     HeldOutColumn& held_out) {
  for (std::size_t row = 0; row < folds.size(); ++row) {
    held_out.entry_of_row.push_back(
        static_cast<std::int32_t>((levels.of_row[row] * kFolds) + folds[row]));
  }
  const Sums sums(levels, targets, held_out.entry_of_row);
  const std::optional<Sums::Trial> best = sums.best_trial();
  const Matrix places = places_on_a_circle(levels);
  const std::size_t axes = best ? sums.axes() : 0;
  if (axes + places.width == 0) return {};

  // Together the axes vary as much as one scaled number does, and zero is neutral.
  const Sums::Trial trial = best.value_or(Sums::Trial{.squares = 1});
  const double unit = std::sqrt(static_cast<double>(folds.size()) / trial.squares);
  const std::size_t count = levels.codes.size();
  CategoryEncoder encoder{levels.codes, Matrix(count + 1, axes + places.width, 0)};
  held_out.entries.reshape(count * kFolds, encoder.width());
  for (std::size_t entry = 0; entry < held_out.entries.count; ++entry) {
    const std::size_t level = entry / kFolds;
    for (std::size_t a = 0; a < axes; ++a) {
      encoder.features[level][a] = unit * sums.whole(level, a, trial.smoothing);
      held_out.entries[entry][a] = unit * sums.held_out(entry, a, trial.smoothing);
    }
    std::copy_n(places[level], places.width, encoder.features[level] + axes);
    std::copy_n(places[level], places.width, held_out.entries[entry] + axes);
  }
  // With nothing learned from labels, the folds of a category are one point.
  for (std::int32_t& entry : held_out.entry_of_row) {
    entry -= best ? 0 : entry % std::int32_t{kFolds};
  }
  return encoder;
}

}  // namespace lpdcs
