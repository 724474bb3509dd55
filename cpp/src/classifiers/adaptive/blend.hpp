#pragma once

#include <algorithm>
#include <span>
#include <vector>

#include "classifiers/adaptive/experts.hpp"
#include "core/table.hpp"

namespace lpdcs {

// A quick answer comes from the experts that need no search.
enum class Effort : std::uint8_t { quick, full };

// Turns the experts' scores into an answer.
struct Blend {
  double floor = 0;             // Added to each reach, so that dense spots do not blow scores up.
  std::vector<double> offsets;  // Per output.
  std::vector<double> quick_offsets;  // Empty if no answer is quick.
  // The quick answer stands if the chance that it is wrong is below this.
  double easy_doubt = 0;
  // A query that matches a stored point gets the counts there, beside this many rows' worth of
  // what the experts say.
  double experts_rows = 0;
  std::vector<double> class_factors;  // On the odds, last of all. Empty for none.

  // What explanations start from: the answer without a query, and the experts' mean scores.
  std::vector<double> prior;
  std::vector<double> usual_scores;

  bool has_quick_answer() const { return easy_doubt != 0; }
  bool never_searches() const { return easy_doubt == 1; }

  void learn_floor(std::span<const double> reaches);

  // Brings the centroids' distances to the scale of the other scores, where higher is better.
  void normalize(const Experts& experts, double reach, std::span<double> scores) const;

  // The weighted sums of the scores: log odds, or the quantity.
  void sum(const Experts& experts, Effort effort, const double* scores,
           std::span<double> out) const;

  void check(const Experts& experts, std::size_t outputs) const;
};

template <class Visit>
void for_each_field(Blend& blend, Visit&& visit) {
  visit("floor", blend.floor);
  visit("offsets", blend.offsets);
  visit("quick_offsets", blend.quick_offsets);
  visit("easy_doubt", blend.easy_doubt);
  visit("experts_rows", blend.experts_rows);
  visit("class_factors", blend.class_factors);
  visit("prior", blend.prior);
  visit("usual_scores", blend.usual_scores);
}

inline double weight_of(const Expert& expert, Effort effort) {
  return effort == Effort::quick ? expert.quick_weight : expert.weight;
}

inline double doubt_of(std::span<const double> probabilities) {
  return 1 - *std::max_element(probabilities.begin(), probabilities.end());
}

}  // namespace lpdcs
