#pragma once

#include <vector>

#include "core/table.hpp"

namespace lpdcs {

// Where the adaptive pool measures distances. Each feature is the mean of its z-score and its
// rank, which tames skew and outliers without losing size altogether, times a learned weight.
struct AdaptiveSpace {
  std::vector<std::vector<double>> knots;  // Per feature, a sample's quantiles, ascending.
  std::vector<std::vector<double>> ranks;  // Their mid-ranks, in [0, 1].
  std::vector<double> weights;

  // With all weights 1.
  static AdaptiveSpace from_sample(const Matrix& standardized);

  // Writes a standardized row's ranks and its unweighted features.
  void blend(const double* standardized, double* row_ranks, double* blended) const;
  void weigh(const double* blended, double* point) const;

  void check(std::size_t width) const;
};

}  // namespace lpdcs
