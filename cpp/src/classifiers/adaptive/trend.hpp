#pragma once

#include <vector>

#include "classifiers/adaptive/experts.hpp"

namespace lpdcs {

// A global expert: a ridge regression of the classes on each feature and its quartiles. It
// sees the weak, additive effects that a neighborhood is too small to show.
struct Trend {
  std::vector<std::int32_t> features;  // The heaviest in the metric.
  Matrix coefficients;                 // [term][class]
  // A feature's terms are itself and `ramps` ramps over its rank. The last term is the constant.
  std::size_t ramps = 0;
  double ramp_height = 0;
  double constant = 0;

  struct Sample {
    const Matrix& blended;
    const Matrix& ranks;
    std::span<const ClassIndex> labels;
    std::span<const double> weights;
    std::span<const std::int32_t> points;  // Equal for rows that are left out together.
  };

  // Also returns each row's exact leave-one-out scores.
  static Trend fit(const Sample& sample, std::size_t class_count,
                   const std::vector<double>& feature_weights, Matrix& left_out);

  std::size_t terms() const;

  // `scratch` has room for terms().
  void score(const double* blended, const double* ranks, double* scratch, double* scores) const;

  void check(std::size_t width, std::size_t classes) const;

 private:
  void expand(const double* blended, const double* ranks, double* terms) const;
};

template <class Visit>
void for_each_field(Trend& trend, Visit&& visit) {
  visit("features", trend.features);
  visit("coefficients", trend.coefficients);
  visit("ramps", trend.ramps);
  visit("ramp_height", trend.ramp_height);
  visit("constant", trend.constant);
}

// Copies a trend's score of each class into [class][expert].
void place_trend(const Experts& experts, std::span<const double> of_class, double* scores);

}  // namespace lpdcs
