// The derivatives that adaptive fitting follows, against central differences.
#include <cmath>

#include "check.hpp"
#include "classifiers/adaptive/metric_objective.hpp"
#include "classifiers/adaptive/stack_objective.hpp"
#include "core/random.hpp"

using namespace lpdcs;
using Eigen::Index;
using Eigen::VectorXd;

namespace {

template <class Function>
VectorXd numeric_gradient(const Function& function, const VectorXd& point) {
  constexpr double kStep = 1e-5;
  VectorXd gradient(point.size());
  for (Index i = 0; i < point.size(); ++i) {
    const VectorXd step = kStep * VectorXd::Unit(point.size(), i);
    gradient[i] = (function(point + step) - function(point - step)) / (2 * kStep);
  }
  return gradient;
}

double relative_error(const VectorXd& found, const VectorXd& expected) {
  return (found - expected).norm() / expected.norm();
}

MetricCases metric_cases(Index count, bool has_classes, int rows_per_unit) {
  Random random(0);
  MetricCases cases{Eigen::MatrixXf(count, 4), Eigen::ArrayXf(count), Eigen::ArrayXi(count)};
  for (Index row = 0; row < count; ++row) {
    for (float& value : cases.rows.row(row)) value = static_cast<float>((2 * random.uniform()) - 1);
    const float target = (1.5F * cases.rows(row, 0)) + (0.5F * cases.rows(row, 1));
    cases.targets[row] = has_classes ? std::round(target) : target;
    cases.units[row] = static_cast<int>(row) / rows_per_unit;
  }
  return cases;
}

// What MetricObjective climbs, from its definition and in float64.
double mean_log_chance(const MetricCases& cases, const VectorXd& weights, Index window,
                       Index batch) {
  const Index count = cases.rows.rows();
  const Index first = (batch * window) % (count - window + 1);
  double sum = 0;
  for (Index a = 0; a < MetricObjective::kAnchors; ++a) {
    const Index anchor = ((batch * MetricObjective::kAnchors) + a) % count;
    double right = 0;
    double all = 0;
    for (Index row = first; row < first + window; ++row) {
      if (cases.units[row] == cases.units[anchor]) continue;
      double distance = 0;
      for (Index f = 0; f < weights.size(); ++f) {
        distance += weights[f] * std::pow(cases.rows(row, f) - cases.rows(anchor, f), 2);
      }
      const double miss = std::abs(cases.targets[row] - cases.targets[anchor]);
      right += std::exp(-distance) * std::max(1 - miss, 0.0);
      all += std::exp(-distance);
    }
    sum += std::log((right / all) + MetricObjective::kHopeless);
  }
  return sum / MetricObjective::kAnchors;
}

// One output means a quantity. There are enough rows for the log loss to take several steps.
HeldOutScores held_out_scores(std::size_t outputs) {
  constexpr std::size_t kRows = 900;
  constexpr std::size_t kExperts = 3;
  Random random(1);
  HeldOutScores rows{Matrix(kRows, outputs * kExperts), kExperts};
  for (double& score : rows.scores.cells) score = (4 * random.uniform()) - 2;
  for (std::size_t row = 0; row < kRows; ++row) {
    rows.weights.push_back(row % 10 == 0 ? 0 : 2 * random.uniform());
    rows.labels.push_back(static_cast<ClassIndex>(random.below(outputs)));
    if (outputs == 1) rows.values.push_back(rows.scores[row][0] + random.uniform());
  }
  return rows;
}

}  // namespace

TEST_CASE("the metric's gain is the gradient of the chance of a right pick") {
  constexpr Index kRows = 90;
  const VectorXd weights{{2, 0.5, 1, 0.25}};
  for (const bool has_classes : {true, false}) {
    for (const int rows_per_unit : {1, 6}) {
      const MetricCases cases = metric_cases(kRows, has_classes, rows_per_unit);
      for (const auto& [window, batch] : {std::pair<Index, Index>(kRows, 0), {40, 1}, {40, 5}}) {
        const VectorXd expected = numeric_gradient(
            [&, window = window, batch = batch](const VectorXd& at) {
              return mean_log_chance(cases, at, window, batch);
            },
            weights);
        const VectorXd found =
            MetricObjective(cases, window).gain(weights.cast<float>(), batch).cast<double>();
        CHECK(relative_error(found, expected) < 1e-4);
      }
    }
  }
}

TEST_CASE("the blend's slope and curvature are the derivatives of its loss") {
  const Run run;
  const Job job(run, "checking", 1);
  for (const std::size_t outputs : {1, 2, 5}) {
    CAPTURE(outputs);
    const HeldOutScores rows = held_out_scores(outputs);
    StackObjective objective(rows);
    const VectorXd point = VectorXd::LinSpaced(objective.size(), 0.8, -0.4);
    objective.at(point, job);
    const VectorXd slope = objective.slope;
    const Eigen::MatrixXd curvature = objective.curvature;
    const auto loss = [&](const VectorXd& at) { return objective.at(at, job); };
    CHECK(relative_error(slope, numeric_gradient(loss, point)) < 1e-7);

    if (outputs == 1) continue;  // A quantity's curvature holds the variance fixed.
    for (Index i = 0; i < point.size(); ++i) {
      const auto one_slope = [&](const VectorXd& at) {
        objective.at(at, job);
        return objective.slope[i];
      };
      CHECK(relative_error(curvature.col(i), numeric_gradient(one_slope, point)) < 1e-7);
    }
  }
}
