// Source competences: how good one member's probabilities were on one row of the selection set.
#pragma once

#include <span>

#include "core/table.hpp"

namespace lpdcs {

class BetaGrid;

struct Support {
  std::span<const double> of_class;
  std::size_t truth;
  bool is_hit;
  const BetaGrid& beta;

  double of_truth() const { return std::min(of_class[truth], 1.0); }
  double classes() const { return static_cast<double>(of_class.size()); }
};

using Source = double (*)(const Support&);

// In [0, 1].
double hit(const Support& support);
double true_class_support(const Support& support);
double certainty(const Support& support);
double randomized_reference(const Support& support);

// In [-1, 1], and zero for a random guess.
double signed_divergence(const Support& support);
double exponential_support(const Support& support);
double logarithmic_support(const Support& support);
double minimum_difference(const Support& support);

template <Source Signed>
double as_share(const Support& support) {
  return (Signed(support) + 1) / 2;
}

}  // namespace lpdcs
