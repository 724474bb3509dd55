#pragma once

#include <vector>

#include "core/table.hpp"
#include "lpdcs/run.hpp"

namespace lpdcs {

// Maps a row to (row - mean) / deviation.
struct Scaler {
  std::vector<double> mean;
  std::vector<double> deviation;

  // Standardizes `rows` in place and returns the map; the identity unless `enabled`.
  static Scaler fit_transform(Matrix& rows, bool enabled, const Run& run);

  void transform(const double* rows, std::size_t count, double* points) const;

  // Rewrites a linear function of scaled rows as the same function of raw rows.
  void unscale(double* weights, double& bias) const;

  void check(std::size_t width) const;
};

}  // namespace lpdcs
