#pragma once

#include <span>
#include <vector>

#include "classifiers/adaptive/experts.hpp"

namespace lpdcs {

// Turns the experts' measurements into the log odds of each class.
struct Blend {
  double floor = 0;             // Added to each reach, so that dense spots do not blow scores up.
  std::vector<double> weights;  // Per expert, never negative.
  std::vector<double> offsets;  // Per class.

  void learn_floor(std::span<const double> reaches);

  // Brings one query's [class][expert] measurements to a common scale, where higher is better.
  void normalize(double reach, std::span<double> scores) const;

  // Minimizes the log loss of normalized leave-one-out scores. Rows labelled -1 are skipped.
  void learn_weights(const Matrix& scores, std::span<const ClassIndex> labels, const Run& run);

  void log_odds(const double* scores, double* out) const;

  void check(std::size_t classes) const;
};

}  // namespace lpdcs
