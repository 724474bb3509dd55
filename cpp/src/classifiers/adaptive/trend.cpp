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
constexpr std::size_t kRamps = 4;
constexpr std::size_t kMostRamps = 64;
constexpr double kRampHeight = 1.224744871391589;  // sqrt(3/2)
constexpr double kRidge = 10;
// So large that the ridge hardly touches the intercept.
constexpr double kConstantTerm = 100;

}  // namespace

std::size_t Trend::terms() const { return (features.size() * (ramps + 1)) + 1; }

void Trend::expand(const double* blended, const double* ranks, double* terms) const {
  const auto count = static_cast<int>(ramps);
  const double height = ramp_height;
  for (const std::int32_t f : features) {
    *terms++ = blended[f];
    for (int ramp = 0; ramp < count; ++ramp) {
      *terms++ = std::min(std::max((ranks[f] * count) - ramp, 0.0), 1.0) * height;
    }
  }
  *terms = constant;
}

Trend Trend::fit(const Sample& sample, std::size_t class_count,
                 const std::vector<double>& feature_weights, Matrix& left_out) {
  Trend trend{row_numbers(sample.blended.width), {}, kRamps, kRampHeight, kConstantTerm};
  std::sort(trend.features.begin(), trend.features.end(), [&](std::int32_t a, std::int32_t b) {
    return std::pair(-feature_weights[a], a) < std::pair(-feature_weights[b], b);
  });
  std::erase_if(trend.features, [&](std::int32_t f) { return feature_weights[f] == 0; });
  trend.features.resize(std::min(trend.features.size(), kMostFeatures));

  // The rows of one point are one observation: their class shares, with their total weight.
  Lookup<std::int32_t> points;
  for (const std::int32_t point : sample.points) points.add(point);
  const Eigen::Index count = std::ssize(points.keys());
  const auto terms = static_cast<Eigen::Index>(trend.terms());
  const auto classes = static_cast<Eigen::Index>(class_count);
  Eigen::MatrixXd design(terms, count);
  Eigen::MatrixXd wanted = Eigen::MatrixXd::Zero(count, classes);
  for (std::size_t row = 0; row < sample.points.size(); ++row) {
    const Eigen::Index point = points.find(sample.points[row]);
    trend.expand(sample.blended[row], sample.ranks[row], design.col(point).data());
    wanted(point, sample.labels[row]) = sample.weights[row];
  }
  const Eigen::ArrayXd roots = wanted.rowwise().sum().array().sqrt();
  design.array().rowwise() *= roots.transpose();
  wanted.array().colwise() /= roots;

  Eigen::MatrixXd gram = kRidge * Eigen::MatrixXd::Identity(terms, terms);
  gram.selfadjointView<Eigen::Lower>().rankUpdate(design);
  const Eigen::LLT<Eigen::MatrixXd> factor(gram);
  trend.coefficients.reshape(terms, classes);
  Eigen::Map<RowMajor> coefficients(trend.coefficients[0], terms, classes);
  coefficients = factor.solve(Eigen::MatrixXd(design * wanted));

  const Eigen::MatrixXd fitted = design.transpose() * coefficients;
  factor.matrixL().solveInPlace(design);
  const Eigen::ArrayXd leverage = design.colwise().squaredNorm().array().min(1 - 1e-9);
  const RowMajor scores =
      (fitted.array() - wanted.array().colwise() * leverage).colwise() / (roots * (1 - leverage));
  left_out.reshape(sample.points.size(), class_count);
  for (std::size_t row = 0; row < left_out.count; ++row) {
    std::copy_n(scores.row(points.find(sample.points[row])).data(), classes, left_out[row]);
  }
  return trend;
}

void Trend::score(const double* blended, const double* ranks, double* scratch,
                  double* scores) const {
  expand(blended, ranks, scratch);
  kernels().combine_rows(coefficients[0], coefficients.width, scratch, terms(), coefficients.width,
                         scores);
}

void Trend::check(std::size_t width, std::size_t classes) const {
  require(all_below(features, width) && ramps <= kMostRamps &&
              within_limits(std::array{ramp_height, constant}) &&
              coefficients.has_shape(terms(), classes) && within_limits(coefficients.cells),
          "the trend does not fit the rows");
}

void place_trend(const Experts& experts, std::span<const double> of_class, double* scores) {
  for (std::size_t expert = 0; expert < experts.size(); ++expert) {
    if (experts.list[expert].kind != ExpertKind::trend) continue;
    for (std::size_t label = 0; label < of_class.size(); ++label) {
      scores[(label * experts.size()) + expert] = of_class[label];
    }
  }
}

}  // namespace lpdcs
