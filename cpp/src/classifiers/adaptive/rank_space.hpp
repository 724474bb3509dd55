#pragma once

#include <vector>

#include "core/table.hpp"
#include "lpdcs/run.hpp"

namespace lpdcs {

// Where the adaptive pool measures distances. Each feature is the mean of its z-score and its
// rank, which tames skew and outliers without losing size altogether, times a learned weight.
struct RankSpace {
  std::vector<std::vector<double>> knots;  // Per feature, a sample's quantiles, ascending.
  std::vector<std::vector<double>> ranks;  // Their mid-ranks, in [0, 1].
  std::vector<double> weights;

  // With all weights 1. Unless `with_ranks`, clipped z-scores stand in for them.
  static RankSpace from_sample(const Matrix& standardized, bool with_ranks, const Run& run);

  // What rows become. The last two may be where the standardized rows are.
  struct Places {
    double* ranks;
    double* unweighted;  // The mean of z-score and rank.
    double* points;
  };
  void place(const double* standardized, std::size_t count, const Places& out) const;

  void check(std::size_t width) const;
};

template <class Visit>
void for_each_field(RankSpace& space, Visit&& visit) {
  visit("knots", space.knots);
  visit("ranks", space.ranks);
  visit("weights", space.weights);
}

}  // namespace lpdcs
