// Gaussian naive Bayes as META-DES's meta-classifier.
#pragma once

#include <array>

#include "core/table.hpp"

namespace lpdcs {

// The log odds of being right are `bias` plus, for each outcome and meta-feature, a weight times
// the squared distance from a mean. The tables have a row for misses and one for hits.
struct GaussianBayes {
  Matrix means;
  Matrix weights;
  double bias = 0;

  bool fits(std::size_t features) const;

  // `features` is [feature][member].
  void log_odds(const Matrix& features, double* odds) const;
};

template <class Visit>
void for_each_field(GaussianBayes& model, Visit&& visit) {
  visit("means", model.means);
  visit("weights", model.weights);
  visit("bias", model.bias);
}

class GaussianLearner {
 public:
  explicit GaussianLearner(std::size_t features)
      : sums_(2, features, 0), squares_(2, features, 0) {}

  void add(const Matrix& features, const double* is_right);
  GaussianBayes model() const;

 private:
  Matrix sums_;
  Matrix squares_;
  std::array<double, 2> examples_{};
};

}  // namespace lpdcs
