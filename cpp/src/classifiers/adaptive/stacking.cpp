#include "classifiers/adaptive/stacking.hpp"

#include "classifiers/adaptive/experts.hpp"
#include "classifiers/adaptive/stack_objective.hpp"
#include "core/parallel.hpp"

namespace lpdcs {
namespace {

using Eigen::MatrixXd;
using Eigen::VectorXd;

// The Newton step that keeps the first `bounded` coordinates non-negative, by coordinate descent.
VectorXd bounded_step(const VectorXd& point, VectorXd slope, const MatrixXd& curvature,
                      Eigen::Index bounded) {
  constexpr int kMostSweeps = 1000;
  constexpr double kSettled = 1e-5;
  VectorXd step = VectorXd::Zero(point.size());
  double largest = kInfinity;
  for (int sweep = 0; sweep < kMostSweeps && largest > kSettled; ++sweep) {
    largest = 0;
    for (Eigen::Index i = 0; i < point.size(); ++i) {
      double change = -slope[i] / curvature(i, i);
      if (i < bounded) change = std::max(change, -(point[i] + step[i]));
      step[i] += change;
      slope += change * curvature.col(i);
      largest = std::max(largest, std::abs(change));
    }
  }
  return step;
}

HeldOutScores part_of(const HeldOutScores& all, std::span<const std::int32_t> experts) {
  HeldOutScores part{Matrix(all.scores.count, all.outputs() * experts.size()), experts.size(),
                     all.labels, all.values, all.weights};
  double* out = part.scores[0];
  for (std::size_t row = 0; row < all.scores.count; ++row) {
    for (std::size_t first = 0; first < all.scores.width; first += all.experts) {
      for (const std::int32_t expert : experts) *out++ = all.scores[row][first + expert];
    }
  }
  return part;
}

// Newton's method. Returns the loss at the `point` that it ends at.
double minimize(StackObjective& objective, VectorXd& point, Eigen::Index bounded, const Run& run) {
  constexpr int kRounds = 20;
  constexpr int kMostHalvings = 20;
  constexpr double kNegligible = 0.05;  // In nats, over all rows.
  Job job(run, "weighing the experts", kRounds);
  double loss = objective.at(point, job);
  for (int round = 0; round < kRounds; ++round) {
    VectorXd step = bounded_step(point, objective.slope, objective.curvature, bounded);
    const double foreseen = step.dot(objective.slope + objective.curvature * step / 2);
    if (foreseen > -kNegligible) {
      point += step;
      loss += foreseen;
      break;
    }
    const double before = loss;
    for (int halving = 0; halving < kMostHalvings && loss >= before; ++halving, step /= 2) {
      job.report(round);
      const double tried = objective.at(point + step, job);
      if (tried >= before) continue;
      point += step;
      loss = tried;
    }
    if (loss >= before) break;
  }
  job.report(kRounds);
  return loss;
}

}  // namespace

void Stack::sum(const double* scores, std::span<double> out) const {
  sum_scores(scores, weights, offsets, out);
}

Stack learn_stack(const HeldOutScores& held_out, std::span<const std::int32_t> experts,
                  const Stack* start, const Run& run) {
  const HeldOutScores part = part_of(held_out, experts);
  const Eigen::Index count = std::ssize(experts);
  StackObjective objective(part);
  VectorXd point = VectorXd::Zero(objective.size());
  if (start != nullptr) {
    for (Eigen::Index i = 0; i < count; ++i) point[i] = start->weights[experts[i]];
    std::ranges::copy(start->offsets, point.begin() + count);
  }
  Stack stack{std::vector<double>(held_out.experts)};
  stack.loss = minimize(objective, point, count, run);
  stack.mean_loss = (stack.loss - objective.penalty_at(point)) /
                    std::accumulate(part.weights.begin(), part.weights.end(), 1e-300);
  for (Eigen::Index i = 0; i < count; ++i) stack.weights[experts[i]] = std::max(point[i], 0.0);
  stack.offsets.assign(point.begin() + count, point.end());
  return stack;
}

}  // namespace lpdcs
