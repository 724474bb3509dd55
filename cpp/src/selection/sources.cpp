#include "selection/sources.hpp"

#include <algorithm>
#include <cmath>

#include "selection/beta_grid.hpp"

namespace lpdcs {

double hit(const Support& support) { return support.is_hit ? 1 : 0; }

double true_class_support(const Support& support) { return support.of_truth(); }

double certainty(const Support& support) {
  if (support.classes() < 2) return 1;
  double entropy = 0;
  for (const double share : support.of_class) {
    if (share > 0) entropy -= share * std::log(share);
  }
  return 1 - (entropy / std::log(support.classes()));
}

// The chance that the true class's Beta variable is the largest, by the trapezoid rule.
double randomized_reference(const Support& support) {
  BetaGrid::Values mass{};
  const BetaGrid::Values own = support.beta.cdf(support.of_truth());
  for (std::size_t i = 0; i + 1 < BetaGrid::kPoints; ++i) mass[i] = own[i + 1] - own[i];
  for (std::size_t label = 0; label < support.of_class.size(); ++label) {
    if (label == support.truth) continue;
    const BetaGrid::Values rival = support.beta.cdf(support.of_class[label]);
    for (std::size_t i = 0; i + 1 < BetaGrid::kPoints; ++i) {
      mass[i] *= (rival[i] + rival[i + 1]) / 2;
    }
  }
  double chance = 0;
  for (const double part : mass) chance += part;
  return chance;
}

double signed_divergence(const Support& support) {
  return support.is_hit ? certainty(support) : -certainty(support);
}

double exponential_support(const Support& support) {
  const double own = support.of_truth();
  return own == 1 ? 1 : 1 - std::exp2(1 - ((support.classes() - 1) * own / (1 - own)));
}

double logarithmic_support(const Support& support) {
  if (support.classes() < 2) return 1;
  return (2 * std::pow(support.of_truth(), 1 / std::log2(support.classes()))) - 1;
}

double minimum_difference(const Support& support) {
  double rival = 0;
  for (std::size_t label = 0; label < support.of_class.size(); ++label) {
    if (label != support.truth) rival = std::max(rival, support.of_class[label]);
  }
  return support.of_truth() - rival;
}

}  // namespace lpdcs
