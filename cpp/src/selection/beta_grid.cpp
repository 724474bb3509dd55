#include "selection/beta_grid.hpp"

#include <algorithm>

#include "core/eigen.hpp"
#include "kernels/kernels.hpp"

#include <unsupported/Eigen/SpecialFunctions>

namespace lpdcs {
namespace {

constexpr int kStepsPerClass = 32;
constexpr int kStencil = 8;
// For node i of the stencil, 1 / the product over j != i of (i - j).
constexpr std::array<double, kStencil> kLagrange{-1. / 5040, 1. / 720, -1. / 240, 1. / 144,
                                                 -1. / 144,  1. / 240, -1. / 720, 1. / 5040};

}  // namespace

BetaGrid::BetaGrid(std::size_t classes) : table_((kStepsPerClass * classes) + 1, kPoints, 0) {
  for (std::size_t step = 0; step < table_.count; ++step) {
    const double a = static_cast<double>(step) / kStepsPerClass;
    const double b = static_cast<double>(classes) - a;
    for (std::size_t point = 1; point + 1 < kPoints && b > 0; ++point) {
      const double x = static_cast<double>(point) / (kPoints - 1);
      table_[step][point] = a > 0 ? Eigen::numext::betainc(a, b, x) : 1;
    }
    table_[step][kPoints - 1] = 1;
  }
}

BetaGrid::Values BetaGrid::cdf(double share) const {
  const int steps = static_cast<int>(table_.count) - 1;
  const double place = std::min(share, 1.0) * steps;
  const int first =
      std::clamp(static_cast<int>(place) - (kStencil / 2) + 1, 0, steps + 1 - kStencil);
  std::array<double, kStencil> weights = kLagrange;
  double before = 1;
  double after = 1;
  for (int i = 0, j = kStencil - 1; i < kStencil; ++i, --j) {
    weights[i] *= before;
    weights[j] *= after;
    before *= place - (first + i);
    after *= place - (first + j);
  }
  Values values;
  kernels().combine_rows(table_[first], kPoints, weights.data(), kStencil, kPoints, values.data());
  return values;
}

}  // namespace lpdcs
