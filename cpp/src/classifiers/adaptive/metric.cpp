#include "classifiers/adaptive/metric.hpp"

#include <cmath>

#include "classifiers/adaptive/metric_objective.hpp"
#include "core/parallel.hpp"

namespace lpdcs {
namespace {

using Eigen::ArrayXf;
using Eigen::Index;

// Its step shrinks to nothing. Returns the logarithms of the squared weights.
ArrayXf ascend_with_adam(const MetricCases& cases, const Run& run) {
  constexpr float kMeanMemory = 0.8F;
  constexpr float kSquareMemory = 0.95F;
  const Index count = cases.rows.rows();
  const Index width = cases.rows.cols();
  // More rows can bear more steps, longer ones, and a closer look.
  const Index steps = std::clamp<Index>(count / 80, 40, 200);
  const float rate = std::clamp(0.3F + (static_cast<float>(count) / 10'000), 0.4F, 0.6F);
  MetricObjective objective(cases, std::clamp<Index>(count / 8, 1000, 2000));
  // The rows of a group are less evidence than as many others.
  Lookup<std::int32_t> units;
  for (const int unit : cases.units) units.add(unit);
  constexpr Index kMostRowsOfAUnit = 20;
  const auto anchors = static_cast<float>(
      std::min<Index>({count, steps * MetricObjective::kAnchors,
                       std::max<Index>(std::ssize(units.keys()), count / kMostRowsOfAUnit)}));
  Job job(run, "learning the metric", steps);

  ArrayXf logs = ArrayXf::Constant(width, std::log(4 / static_cast<float>(width)));
  ArrayXf mean = ArrayXf::Zero(width);
  ArrayXf square = ArrayXf::Zero(width);
  for (Index step = 0; step < steps; ++step) {
    job.report(step);
    const ArrayXf weights = logs.exp();
    // The first term draws the weights toward each other.
    const ArrayXf slope = (logs - logs.mean()) / anchors - objective.gain(weights, step) * weights;
    mean = kMeanMemory * mean + (1 - kMeanMemory) * slope;
    square = kSquareMemory * square + (1 - kSquareMemory) * slope.square();
    const auto age = static_cast<float>(step + 1);
    logs -= rate * (1 - ((age - 1) / static_cast<float>(steps))) * mean /
            (1 - std::pow(kMeanMemory, age)) /
            ((square / (1 - std::pow(kSquareMemory, age))).sqrt() + 1e-7F);
  }
  return logs;
}

// Rows are drawn by weight. A point with several classes would be its own nearest rival, so only
// its first, which is its commonest, takes part.
std::vector<std::int32_t> drawn_from(std::span<const std::int32_t> rows, const FitData& data) {
  std::vector<std::int32_t> drawn;
  double credit = 0.5;
  for (const std::int32_t row : rows) {
    if (row > 0 && data.point_of_row[row] == data.point_of_row[row - 1]) continue;
    credit += std::min(2 * data.weights[row], 1.0);
    if (credit < 1) continue;
    credit -= 1;
    drawn.push_back(row);
  }
  return drawn;
}

}  // namespace

std::size_t rows_for_metric(std::size_t width) {
  constexpr std::size_t kMostCells = 8'000'000;
  return std::clamp<std::size_t>(kMostCells / width, 1000, 16'000);
}

void learn_metric(RankSpace& space, const FitData& data, std::span<const std::int32_t> rows,
                  const Run& run) {
  const std::vector<std::int32_t> drawn = drawn_from(rows, data);
  std::vector<std::int32_t> varying = row_numbers(space.weights.size());
  std::erase_if(varying, [&](std::int32_t f) { return space.weights[f] == 0; });
  if (drawn.size() < 2 || varying.empty()) return;

  const Index count = std::ssize(drawn);
  MetricCases cases{Eigen::MatrixXf(count, std::ssize(varying)), ArrayXf(count),
                    Eigen::ArrayXi(count)};
  const std::size_t width = data.points.width;
  const auto read = [&](std::size_t begin, std::size_t end) {
    Matrix points(end - begin, width);
    Matrix ranks(end - begin, width);
    gather_rows(data.points, std::span(drawn).subspan(begin, end - begin), points[0]);
    space.place(points[0], points.count, {ranks[0], points[0], points[0]});
    for (auto i = static_cast<Index>(begin); std::cmp_less(i, end); ++i) {
      const std::int32_t row = drawn[i];
      for (Index f = 0; f < cases.rows.cols(); ++f) {
        cases.rows(i, f) = static_cast<float>(points[i - begin][varying[f]]);
      }
      cases.targets[i] =
          static_cast<float>(data.values.empty() ? data.targets[row] : data.values[row]);
      cases.units[i] = data.split.units[row];
    }
  };
  parallel_for(run, "ranking", drawn.size(), rows_per_step(width, 256), read);
  const ArrayXf squares = ascend_with_adam(cases, run).exp();
  const ArrayXf factors = (squares / squares.mean()).sqrt();
  for (Index f = 0; f < factors.size(); ++f) space.weights[varying[f]] *= factors[f];
}

}  // namespace lpdcs
