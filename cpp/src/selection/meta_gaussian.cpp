#include "selection/meta_gaussian.hpp"

#include <algorithm>
#include <cmath>

#include "core/checks.hpp"

namespace lpdcs {
namespace {

// The meta-features lie in [0, 1], so this loses no digit that matters.
double variance(double sum, double squares, double count) {
  return std::max((squares / count) - ((sum / count) * (sum / count)), 0.0);
}

}  // namespace

bool GaussianBayes::fits(std::size_t features) const {
  constexpr double kLargest = 1e50;
  return means.has_shape(2, features) && weights.has_shape(2, features) &&
         within_limits(means.cells, kLargest) && within_limits(weights.cells, kLargest) &&
         std::abs(bias) <= kLargest;
}

void GaussianBayes::log_odds(const Matrix& features, double* odds) const {
  std::fill_n(odds, features.width, bias);
  for (std::size_t f = 0; f < features.count; ++f) {
    const std::array mean{means[0][f], means[1][f]};
    const std::array weight{weights[0][f], weights[1][f]};
    const double* values = features[f];
    for (std::size_t m = 0; m < features.width; ++m) {
      const double from_misses = values[m] - mean[0];
      const double from_hits = values[m] - mean[1];
      odds[m] += (weight[0] * from_misses * from_misses) + (weight[1] * from_hits * from_hits);
    }
  }
}

void GaussianLearner::add(const Matrix& features, const double* is_right) {
  for (std::size_t m = 0; m < features.width; ++m) {
    const std::size_t outcome = is_right[m] != 0 ? 1 : 0;
    ++examples_[outcome];
    double* sums = sums_[outcome];
    double* squares = squares_[outcome];
    for (std::size_t f = 0; f < features.count; ++f) {
      sums[f] += features[f][m];
      squares[f] += features[f][m] * features[f][m];
    }
  }
}

GaussianBayes GaussianLearner::model() const {
  const std::size_t features = sums_.width;
  GaussianBayes model{Matrix(2, features, 0), Matrix(2, features, 0)};
  if (examples_[0] == 0 || examples_[1] == 0) {
    // Nothing tells members apart, so all get the same competence.
    model.bias = std::log((examples_[1] + 1) / (examples_[0] + 1));
    return model;
  }
  // As in scikit-learn, every variance grows by a share of the largest.
  constexpr double kSmoothing = 1e-9;
  double largest = 1e-6;  // In case all meta-features are constant.
  for (std::size_t f = 0; f < features; ++f) {
    largest = std::max(largest, variance(sums_[0][f] + sums_[1][f], squares_[0][f] + squares_[1][f],
                                         examples_[0] + examples_[1]));
  }
  model.bias = std::log(examples_[1] / examples_[0]);
  for (const std::size_t outcome : {0, 1}) {
    const double half = outcome == 0 ? 0.5 : -0.5;
    for (std::size_t f = 0; f < features; ++f) {
      const double spread = variance(sums_[outcome][f], squares_[outcome][f], examples_[outcome]) +
                            (kSmoothing * largest);
      model.means[outcome][f] = sums_[outcome][f] / examples_[outcome];
      model.weights[outcome][f] = half / spread;
      model.bias += half * std::log(spread);
    }
  }
  return model;
}

}  // namespace lpdcs
