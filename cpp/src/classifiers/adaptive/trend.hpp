#pragma once

#include <algorithm>
#include <span>
#include <vector>

#include "core/table.hpp"

namespace lpdcs {

// A global expert: a ridge regression on each feature and its quartiles. It sees the weak, additive
// effects that a neighborhood is too small to show.
struct Trend {
  // Each of these has a term, and then `ramps` ramps over its rank.
  std::vector<std::int32_t> features;
  std::vector<std::int32_t> plain_features;  // One term each. The last term is the constant.
  Matrix coefficients;                       // [term][output]
  std::size_t ramps = 0;
  double ramp_height = 0;
  double constant = 0;
  double limit = 0;  // On the size of a score, unless it is zero.

  std::size_t terms() const;
  void expand(const double* unweighted, const double* ranks, double* terms) const;

  // `scratch` has room for terms().
  void score(const double* unweighted, const double* ranks, double* scratch, double* scores) const;

  double limited(double score) const {
    return limit > 0 ? std::clamp(score, -limit, limit) : score;
  }

  void check(std::size_t width, std::size_t outputs) const;
};

template <class Visit>
void for_each_field(Trend& trend, Visit&& visit) {
  visit("features", trend.features);
  visit("plain_features", trend.plain_features);
  visit("coefficients", trend.coefficients);
  visit("ramps", trend.ramps);
  visit("ramp_height", trend.ramp_height);
  visit("constant", trend.constant);
  visit("limit", trend.limit);
}

}  // namespace lpdcs
