#pragma once

#include "classifiers/adaptive/stacking.hpp"
#include "core/eigen.hpp"
#include "core/numeric.hpp"
#include "core/parallel.hpp"

namespace lpdcs {

// A penalized loss, as a function of the experts' weights followed by the offsets.
class StackObjective {
 public:
  using MatrixXd = Eigen::MatrixXd;
  using VectorXd = Eigen::VectorXd;

  explicit StackObjective(const HeldOutScores& rows)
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
    if (!rows_.values.empty()) return loss + add_squared_error(point);
    const std::size_t step = std::max<std::size_t>(kCachedScores / rows_.scores.width, 32);
    for (std::size_t first = 0; first < rows_.scores.count; first += step) {
      job.checkpoint();
      loss += add_log_loss(point, first, std::min(step, rows_.scores.count - first));
    }
    curvature.triangularView<Eigen::StrictlyUpper>() = curvature.transpose();
    return loss;
  }

  VectorXd slope;
  MatrixXd curvature;

 private:
  // The weights are drawn firmly toward each other, and weakly toward the usual one, as the
  // offsets are toward zero.
  static constexpr double kUsualWeight = 0.3;
  static constexpr double kSpreadPenalty = 5;
  static constexpr double kWeakPenalty = 0.3;
  static constexpr double kLeastVariance = 1e-8;

  // Normal errors, whose variance is the one found.
  double add_squared_error(const VectorXd& point) {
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

  // Adds to the lower triangle only.
  double add_log_loss(const VectorXd& point, std::size_t first, std::size_t count) {
    deviations_.resize(experts_, classes_ * static_cast<Eigen::Index>(count));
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
        auto deviation = deviations_.col((i * classes_) + other);
        deviation = std::sqrt(mass) * (scores.col(other) - mean_);
        curvature.row(experts_ + other).head(experts_) += std::sqrt(mass) * deviation;
        curvature(experts_ + other, experts_ + other) += mass;
        slope[experts_ + other] += mass;
      }
      share *= std::sqrt(weight);
    }
    curvature.topLeftCorner(experts_, experts_)
        .selfadjointView<Eigen::Lower>()
        .rankUpdate(deviations_);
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
  MatrixXd deviations_;
  MatrixXd shares_;
  VectorXd mean_;
  MatrixXd design_;
  MatrixXd gram_;
};

}  // namespace lpdcs
