#pragma once

#include <vector>

#include "core/table.hpp"
#include "lpdcs/run.hpp"

namespace lpdcs {

// Maps a row to (row - mean) / deviation.
struct Scaler {
  std::vector<double> mean;
  std::vector<double> deviation;

  // Standardizes the `chosen` features of `rows` in place, and returns the map.
  static Scaler fit_transform(Matrix& rows, const std::vector<bool>& chosen, const Run& run);

  void transform(const double* rows, std::size_t count, double* points) const;

  // Rewrites a linear function of scaled rows as the same function of raw rows.
  void unscale(double* weights, double& bias) const;

  void check(std::size_t width) const;
};

}  // namespace lpdcs
