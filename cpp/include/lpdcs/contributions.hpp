#pragma once

#include <cstddef>
#include <functional>
#include <vector>

#include "lpdcs/rows.hpp"
#include "lpdcs/run.hpp"

namespace lpdcs {

/// What each column adds to a row's largest output, which is its predicted class's probability.
/// The shares are estimated Shapley values, and with `base` they add up to that output.
struct Contributions {
  double base = 0;             ///< The mean of that output over the typical rows.
  std::vector<double> shares;  ///< One per column.
};

/// A function of `count` rows of numbers. Both arrays are row-major. With several threads, it is
/// called on all of them.
using Predictor = std::function<void(const double* rows, std::size_t count, double* outputs)>;

/// As Model::contributions, for a model that the caller evaluates and that has `outputs` outputs.
/// It is asked about rows in which each cell comes from one of `rows` or from one of `typical`.
std::vector<Contributions> contributions(const Predictor& predict, std::size_t outputs,
                                         const Rows& typical, const Rows& rows,
                                         const Run& run = {});

}  // namespace lpdcs
