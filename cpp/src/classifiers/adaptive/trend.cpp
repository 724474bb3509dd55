#include "classifiers/adaptive/trend.hpp"

#include <algorithm>

#include "core/checks.hpp"
#include "core/eigen.hpp"
#include "core/random.hpp"
#include "kernels/kernels.hpp"

#include <Eigen/Cholesky>

namespace lpdcs {
namespace {

constexpr std::size_t kMostFeatures = 100;
constexpr int kRamps = 4;
constexpr double kRampHeight = 1.224744871391589;  // sqrt(3/2)
constexpr double kRidge = 10;
// So large that the ridge hardly touches the intercept.
constexpr double kConstantTerm = 100;

}  // namespace

std::size_t Trend::terms() const { return (features.size() * (kRamps + 1)) + 1; }

void Trend::expand(const double* blended, const double* ranks, double* terms) const {
  for (const std::int32_t f : features) {
    *terms++ = blended[f];
    for (int ramp = 0; ramp < kRamps; ++ramp) {
      *terms++ = std::min(std::max((ranks[f] * kRamps) - ramp, 0.0), 1.0) * kRampHeight;
    }
  }
  *terms = kConstantTerm;
}

Trend Trend::fit(const Matrix& blended, const Matrix& ranks, const Targets& targets,
                 const std::vector<double>& feature_weights, Matrix& left_out) {
  Trend trend{row_numbers(blended.width), {}};
  std::sort(trend.features.begin(), trend.features.end(), [&](std::int32_t a, std::int32_t b) {
    return std::pair(-feature_weights[a], a) < std::pair(-feature_weights[b], b);
  });
  std::erase_if(trend.features, [&](std::int32_t f) { return feature_weights[f] == 0; });
  trend.features.resize(std::min(trend.features.size(), kMostFeatures));

  const auto rows = static_cast<Eigen::Index>(blended.count);
  const auto terms = static_cast<Eigen::Index>(trend.terms());
  const auto classes = static_cast<Eigen::Index>(targets.classes);
  Eigen::MatrixXd design(terms, rows);
  Eigen::MatrixXd wanted = Eigen::MatrixXd::Zero(rows, classes);
  for (Eigen::Index row = 0; row < rows; ++row) {
    trend.expand(blended[row], ranks[row], design.col(row).data());
    wanted(row, targets[row]) = 1;
  }
  Eigen::MatrixXd gram = kRidge * Eigen::MatrixXd::Identity(terms, terms);
  gram.selfadjointView<Eigen::Lower>().rankUpdate(design);
  const Eigen::LLT<Eigen::MatrixXd> factor(gram);
  trend.coefficients.reshape(terms, classes);
  Eigen::Map<RowMajor> coefficients(trend.coefficients[0], terms, classes);
  coefficients = factor.solve(Eigen::MatrixXd(design * wanted));

  const Eigen::MatrixXd fitted = design.transpose() * coefficients;
  factor.matrixL().solveInPlace(design);
  const Eigen::ArrayXd leverage = design.colwise().squaredNorm().array().min(1 - 1e-9);
  left_out.reshape(rows, classes);
  Eigen::Map<RowMajor>(left_out[0], rows, classes) =
      (fitted.array() - wanted.array().colwise() * leverage).colwise() / (1 - leverage);
  return trend;
}

void Trend::score(const double* blended, const double* ranks, double* scratch,
                  double* scores) const {
  expand(blended, ranks, scratch);
  kernels().combine_rows(coefficients[0], coefficients.width, scratch, terms(), coefficients.width,
                         scores);
}

void Trend::check(std::size_t width, std::size_t classes) const {
  require(all_below(features, width) && coefficients.has_shape(terms(), classes) &&
              within_limits(coefficients.cells),
          "the trend does not fit the rows");
}

}  // namespace lpdcs
