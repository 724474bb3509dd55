#include "classifiers/adaptive/stacking.hpp"

#include "core/eigen.hpp"
#include "core/numeric.hpp"
#include "core/parallel.hpp"

namespace lpdcs {
namespace {

using Eigen::MatrixXd;
using Eigen::VectorXd;

constexpr double kUsualWeight = 0.3;
constexpr double kSpreadPenalty = 5;
constexpr double kWeakPenalty = 0.3;
constexpr double kLeastVariance = 1e-8;

// A penalized loss, as a function of the experts' weights followed by the offsets.
class Objective {
 public:
  explicit Objective(const HeldOutScores& rows)
      : rows_(rows),
        experts_(static_cast<Eigen::Index>(rows.experts)),
        classes_(static_cast<Eigen::Index>(rows.outputs())),
        prior_(VectorXd::Zero(size())),
        penalty_(kWeakPenalty * MatrixXd::Identity(size(), size())) {
    prior_.head(experts_).setConstant(kUsualWeight);
    auto spread = penalty_.topLeftCorner(experts_, experts_);
    spread.diagonal().array() += kSpreadPenalty - kWeakPenalty;
    spread.array() -= (kSpreadPenalty - kWeakPenalty) / static_cast<double>(experts_);
  }

  Eigen::Index size() const { return experts_ + classes_; }

  double penalty_at(const VectorXd& point) const {
    return (point - prior_).dot(penalty_ * (point - prior_)) / 2;
  }

  // Also computes `slope` and `curvature` there.
  double at(const VectorXd& point, const Job& job) {
    constexpr std::size_t kCachedScores = 4096;
    slope = penalty_ * (point - prior_);
    curvature = penalty_;
    double loss = penalty_at(point);
    if (!rows_.values.empty()) return loss + add_errors(point);
    const std::size_t step = std::max<std::size_t>(kCachedScores / rows_.scores.width, 32);
    for (std::size_t first = 0; first < rows_.scores.count; first += step) {
      job.checkpoint();
      loss += add_rows(point, first, std::min(step, rows_.scores.count - first));
    }
    curvature.triangularView<Eigen::StrictlyUpper>() = curvature.transpose();
    return loss;
  }

  VectorXd slope;
  MatrixXd curvature;

 private:
  // Normal errors, whose variance is the one found.
  double add_errors(const VectorXd& point) {
    const Eigen::Index count = std::ssize(rows_.values);
    const VectorXd roots = Eigen::Map<const VectorXd>(rows_.weights.data(), count).cwiseSqrt();
    if (design_.size() == 0) {
      design_.setOnes(size(), count);
      design_.topRows(experts_) = Eigen::Map<const MatrixXd>(rows_.scores[0], experts_, count);
      design_.array().rowwise() *= roots.transpose().array();
      gram_.noalias() = design_ * design_.transpose();
    }
    const VectorXd errors =
        design_.transpose() * point -
        roots.cwiseProduct(Eigen::Map<const VectorXd>(rows_.values.data(), count));
    const double variance = (errors.squaredNorm() / roots.squaredNorm()) + kLeastVariance;
    slope += design_ * errors / variance;
    curvature += gram_ / variance;
    return roots.squaredNorm() * std::log(variance) / 2;
  }

  // Log loss. Adds to the lower triangle only.
  double add_rows(const VectorXd& point, std::size_t first, std::size_t count) {
    gaps_.resize(experts_, classes_ * static_cast<Eigen::Index>(count));
    shares_.resize(classes_, static_cast<Eigen::Index>(count));
    mean_.resize(experts_);
    double loss = 0;
    for (Eigen::Index i = 0; i < shares_.cols(); ++i) {
      const ClassIndex label = rows_.labels[first + i];
      const double weight = rows_.weights[first + i];
      const Eigen::Map<const MatrixXd> scores(rows_.scores[first + i], experts_, classes_);
      auto share = shares_.col(i);
      share = scores.transpose().lazyProduct(point.head(experts_)) + point.tail(classes_);
      softmax({share.data(), static_cast<std::size_t>(classes_)});
      loss -= weight * std::log(std::max(share[label], 1e-300));
      mean_ = scores.lazyProduct(share);
      slope.head(experts_) += weight * (mean_ - scores.col(label));
      slope[experts_ + label] -= weight;
      for (Eigen::Index other = 0; other < classes_; ++other) {
        const double mass = weight * share[other];
        auto gap = gaps_.col((i * classes_) + other);
        gap = std::sqrt(mass) * (scores.col(other) - mean_);
        curvature.row(experts_ + other).head(experts_) += std::sqrt(mass) * gap;
        curvature(experts_ + other, experts_ + other) += mass;
        slope[experts_ + other] += mass;
      }
      share *= std::sqrt(weight);
    }
    curvature.topLeftCorner(experts_, experts_).selfadjointView<Eigen::Lower>().rankUpdate(gaps_);
    curvature.bottomRightCorner(classes_, classes_)
        .selfadjointView<Eigen::Lower>()
        .rankUpdate(shares_, -1);
    return loss;
  }

  const HeldOutScores& rows_;
  Eigen::Index experts_;
  Eigen::Index classes_;
  VectorXd prior_;
  MatrixXd penalty_;
  MatrixXd gaps_;
  MatrixXd shares_;
  VectorXd mean_;
  MatrixXd design_;
  MatrixXd gram_;
};

// The Newton step that keeps the first `bounded` coordinates non-negative, by coordinate descent.
VectorXd bounded_step(const VectorXd& point, VectorXd slope, const MatrixXd& curvature,
                      Eigen::Index bounded) {
  VectorXd step = VectorXd::Zero(point.size());
  double largest = kInfinity;
  for (int sweep = 0; sweep < 1000 && largest > 1e-5; ++sweep) {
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
double minimize(Objective& objective, VectorXd& point, Eigen::Index bounded, const Run& run) {
  constexpr int kRounds = 20;
  constexpr double kNegligible = 0.05;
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
    for (int halving = 0; halving < 20 && loss >= before; ++halving, step /= 2) {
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
  for (std::size_t output = 0; output < out.size(); ++output, scores += weights.size()) {
    out[output] = dot(scores, weights.data(), weights.size()) + offsets[output];
  }
}

Stack learn_stack(const HeldOutScores& held_out, std::span<const std::int32_t> experts,
                  const Stack* start, const Run& run) {
  const HeldOutScores part = part_of(held_out, experts);
  const Eigen::Index count = std::ssize(experts);
  Objective objective(part);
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
