#pragma once

#include <vector>

#include "core/input.hpp"

namespace lpdcs {

// The one global expert: a ridge regression of the classes on each feature and its quartiles. It
// sees the weak, additive effects that a neighborhood is too small to show.
struct Trend {
  std::vector<std::int32_t> features;  // The heaviest in the metric.
  Matrix coefficients;                 // [term][class]

  // Also returns each row's exact leave-one-out scores.
  static Trend fit(const Matrix& blended, const Matrix& ranks, const Targets& targets,
                   const std::vector<double>& feature_weights, Matrix& left_out);

  std::size_t terms() const;

  // `scratch` has room for terms().
  void score(const double* blended, const double* ranks, double* scratch, double* scores) const;

  void check(std::size_t width, std::size_t classes) const;

 private:
  void expand(const double* blended, const double* ranks, double* terms) const;
};

}  // namespace lpdcs
