#pragma once

#include <span>
#include <vector>

#include "classifiers/adaptive/experts.hpp"

namespace lpdcs {

// Turns the experts' measurements into the probability of each class.
struct Blend {
  double floor = 0;             // Added to each reach, so that dense spots do not blow scores up.
  std::vector<double> offsets;  // Per class.
  // A query that matches a stored point gets the counts there, beside this many rows' worth of
  // what the experts say.
  double experts_rows = 0;
  std::vector<double> class_factors;  // On the odds, last of all. Empty for none.

  void learn_floor(std::span<const double> reaches);

  // Brings one query's [class][expert] measurements to a common scale, where higher is better.
  void normalize(const Experts& experts, double reach, std::span<double> scores) const;

  // What the experts alone say.
  void probabilities(const Experts& experts, const double* scores, std::span<double> out) const;

  void check(std::size_t classes) const;
};

template <class Visit>
void for_each_field(Blend& blend, Visit&& visit) {
  visit("floor", blend.floor);
  visit("offsets", blend.offsets);
  visit("experts_rows", blend.experts_rows);
  visit("class_factors", blend.class_factors);
}

// Rows with normalized leave-one-out scores. One of no weight is skipped.
struct HeldOutScores {
  Matrix scores;  // [row][class][expert]
  std::vector<ClassIndex> labels;
  std::vector<double> weights;
};

// Sets the experts' weights and returns the class offsets that minimize the log loss.
std::vector<double> learn_weights(const HeldOutScores& rows, Experts& experts, const Run& run);

}  // namespace lpdcs
