#include "classifiers/adaptive/trend_fit.hpp"

#include <algorithm>

#include "core/eigen.hpp"
#include "core/parallel.hpp"

#include <Eigen/Cholesky>

namespace lpdcs {
namespace {

using Eigen::MatrixXd;

constexpr std::size_t kMostTerms = 800;
constexpr std::size_t kMostRamped = 100;
constexpr std::size_t kRamps = 4;
constexpr double kRampHeight = 1.224744871391589;  // sqrt(3/2)
constexpr double kRidge = 10;
// So large that the ridge hardly touches the intercept.
constexpr double kConstantTerm = 100;

struct NormalEquations {
  MatrixXd gram;  // Its lower triangle.
  MatrixXd moments;
};

// The rows of one point are one observation: their mean target, with their total weight.
class Observations {
 public:
  Observations(const Trend& trend, const RankSpace& space, const FitData& data,
               std::span<const std::int32_t> rows, const Run& run)
      : trend_(trend), space_(space), data_(data), run_(run) {
    for (const std::int32_t row : rows) {
      if (points_.add(data.point_of_row[row]) == std::ssize(firsts_)) firsts_.push_back(row);
    }
    wanted_.setZero(std::ssize(firsts_), static_cast<Eigen::Index>(data.outputs()));
    roots_.setZero(wanted_.rows());
    for (const std::int32_t row : rows) {
      wanted_(of(row), data.targets[row]) = data.weights[row] * data.value(row);
      roots_[of(row)] += data.weights[row];
    }
    roots_ = roots_.sqrt();
    wanted_.array().colwise() /= roots_;
  }

  using Some = std::span<const std::int32_t>;

  std::size_t size() const { return firsts_.size(); }
  std::int32_t of(std::int32_t row) const { return points_.find(data_.point_of_row[row]); }
  std::int8_t fold(std::int32_t at) const { return data_.split.folds[firsts_[at]]; }

  NormalEquations equations(Some some) const {
    const auto terms = static_cast<Eigen::Index>(trend_.terms());
    NormalEquations sums{MatrixXd::Zero(terms, terms), MatrixXd::Zero(terms, wanted_.cols())};
    for_each_block(some, [&](Some block, const MatrixXd& design) {
      sums.gram.selfadjointView<Eigen::Lower>().rankUpdate(design);
      sums.moments.noalias() += design * wanted_(block, Eigen::seqN(0, wanted_.cols()));
    });
    return sums;
  }

  // Given the `factor` of equations that hold them, it leaves each out exactly.
  void score(Some some, const MatrixXd& coefficients, const Eigen::LLT<MatrixXd>* factor,
             RowMajor& scores) const {
    for_each_block(some, [&](Some block, MatrixXd& design) {
      const MatrixXd fitted = design.transpose() * coefficients;
      if (factor != nullptr) factor->matrixL().solveInPlace(design);
      for (Eigen::Index i = 0; i < design.cols(); ++i) {
        const double leverage =
            factor != nullptr ? std::min(design.col(i).squaredNorm(), 1 - 1e-9) : 0;
        scores.row(block[i]) = (fitted.row(i) - leverage * wanted_.row(block[i])) /
                               (roots_[block[i]] * (1 - leverage));
      }
    });
  }

 private:
  template <class Visit>
  void for_each_block(Some some, const Visit& visit) const {
    const std::size_t width = data_.points.width;
    const std::size_t step = rows_per_step(width, 256);
    Matrix unweighted(step, width);
    Matrix ranks(step, width);
    Matrix placed(step, width);
    MatrixXd design;
    in_steps(run_, "fitting the trend", some.size(), step, [&](std::size_t begin, std::size_t end) {
      const Some block = some.subspan(begin, end - begin);
      for (std::size_t i = 0; i < block.size(); ++i) {
        std::copy_n(data_.points[firsts_[block[i]]], width, placed[i]);
      }
      space_.place(placed[0], block.size(), {ranks[0], unweighted[0], placed[0]});
      design.resize(static_cast<Eigen::Index>(trend_.terms()), std::ssize(block));
      for (Eigen::Index i = 0; i < design.cols(); ++i) {
        trend_.expand(unweighted[i], ranks[i], design.col(i).data());
        design.col(i) *= roots_[block[i]];
      }
      visit(block, design);
    });
  }

  const Trend& trend_;
  const RankSpace& space_;
  const FitData& data_;
  const Run& run_;
  Lookup<std::int32_t> points_;
  std::vector<std::int32_t> firsts_;
  MatrixXd wanted_;  // Times the root of its weight, as the design is.
  Eigen::ArrayXd roots_;
};

}  // namespace

Trend shape_trend(const RankSpace& space) {
  std::vector<std::int32_t> ranked = row_numbers(space.weights.size());
  std::ranges::sort(ranked, {}, [&](std::int32_t f) { return std::pair(-space.weights[f], f); });
  std::erase_if(ranked, [&](std::int32_t f) { return space.weights[f] == 0; });
  ranked.resize(std::min(ranked.size(), kMostTerms));
  const std::size_t ramped = std::min(kMostRamped, (kMostTerms - ranked.size()) / kRamps);
  Trend trend{.ramps = kRamps, .ramp_height = kRampHeight, .constant = kConstantTerm};
  for (const std::int32_t f : ranked) {
    // Any function of two values is a line. Without ranks, two knots stand for a whole range.
    const bool bends = space.knots[f].size() > 2 || space.ranks[f][0] == 0;
    (bends && trend.features.size() < ramped ? trend.features : trend.plain_features).push_back(f);
  }
  return trend;
}

std::size_t rows_that_help(const Trend& trend, std::size_t outputs) {
  constexpr std::size_t kRowsPerTerm = 60;
  constexpr std::size_t kMostTargets = 20'000'000;
  return std::min(kRowsPerTerm * trend.terms(), kMostTargets / outputs);
}

Matrix fit_trend(Trend& trend, const RankSpace& space, const FitData& data,
                 std::span<const std::int32_t> rows, std::size_t judged, const Run& run) {
  const Observations observations(trend, space, data, rows, run);
  NormalEquations all = observations.equations(row_numbers(observations.size()));
  all.gram.diagonal().array() += kRidge;
  const Eigen::LLT<MatrixXd> factor(all.gram);
  const MatrixXd coefficients = factor.solve(all.moments);
  trend.coefficients.reshape(trend.terms(), data.outputs());
  Eigen::Map<RowMajor>(trend.coefficients[0], coefficients.rows(), coefficients.cols()) =
      coefficients;

  // A far query's quantity stays near those that were seen.
  constexpr double kMostOverSeen = 1.5;
  for (const double value : data.values) {
    trend.limit = std::max(trend.limit, kMostOverSeen * std::abs(value));
  }

  std::int32_t count = 0;
  for (const std::int32_t row : rows.first(judged)) {
    count = std::max(count, observations.of(row) + 1);
  }
  RowMajor scores(count, coefficients.cols());
  if (!data.has_groups) observations.score(row_numbers(count), coefficients, &factor, scores);
  for (std::size_t fold = 0; fold < data.split.count && data.has_groups; ++fold) {
    std::vector<std::int32_t> held = row_numbers(observations.size());
    std::erase_if(held,
                  [&](std::int32_t at) { return std::cmp_not_equal(observations.fold(at), fold); });
    const NormalEquations own = observations.equations(held);
    std::erase_if(held, [&](std::int32_t at) { return at >= count; });
    const Eigen::LLT<MatrixXd> without(all.gram - own.gram);
    observations.score(held, without.solve(all.moments - own.moments), nullptr, scores);
  }
  Matrix left_out(judged, data.outputs());
  for (std::size_t i = 0; i < judged; ++i) {
    std::copy_n(scores.row(observations.of(rows[i])).data(), left_out.width, left_out[i]);
  }
  for (double& score : left_out.cells) score = trend.limited(score);
  return left_out;
}

}  // namespace lpdcs
