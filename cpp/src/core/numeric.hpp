// Small loops with a fixed order of operations, so that results do not depend on the build.
#pragma once

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <numeric>
#include <span>

namespace lpdcs {

// The sum turns -0 into 0, so that equal numbers have equal bits and equal text.
constexpr double without_negative_zero(double value) { return value + 0.0; }

// The definition of distance that every search reproduces to the last bit.
inline double squared_distance(const double* first, const double* second, std::size_t width) {
  double sum = 0;
  for (std::size_t f = 0; f < width; ++f) sum += (first[f] - second[f]) * (first[f] - second[f]);
  return sum;
}

inline double dot(const double* first, const double* second, std::size_t width) {
  return std::inner_product(first, first + width, second, 0.0);
}

// The first of the largest values.
template <class T>
std::size_t argmax(const T* values, std::size_t count) {
  // std::max_element reloads the leader at every step.
  std::size_t leader = 0;
  T largest = values[0];
  for (std::size_t i = 1; i < count; ++i) {
    leader = values[i] > largest ? i : leader;
    largest = std::max(largest, values[i]);
  }
  return leader;
}

// As std::lower_bound, with no branch to mispredict. Nothing is below NaN.
inline std::size_t count_below(std::span<const double> ascending, double value) {
  std::size_t count = 0;
  for (std::size_t left = ascending.size(); left > 0; left /= 2) {
    const std::size_t half = left - (left / 2);
    count += half & -static_cast<std::size_t>(value > ascending[count + half - 1]);
  }
  return count;
}

// Makes non-negative values sum to one. All zeros become equal shares.
inline void normalize(std::span<double> values) {
  const double total = std::accumulate(values.begin(), values.end(), 0.0);
  for (double& value : values) {
    value = total == 0 ? 1 / static_cast<double>(values.size()) : value / total;
  }
}

inline void softmax(std::span<double> values) {
  const double largest = *std::max_element(values.begin(), values.end());
  for (double& value : values) value = std::exp(value - largest);
  normalize(values);
}

inline double sigmoid(double value) { return 1 / (1 + std::exp(-value)); }

}  // namespace lpdcs
