#include "classifiers/adaptive/blend.hpp"

#include "core/checks.hpp"
#include "core/eigen.hpp"
#include "core/numeric.hpp"

namespace lpdcs {
namespace {

using Eigen::MatrixXd;
using Eigen::VectorXd;

constexpr double kFloorShare = 0.15;
constexpr double kLowestFloor = 1e-6;
// These make one weight suit all experts, which is what small data is shrunk toward.
constexpr double kRidgeGain = 2;
constexpr double kTrendGain = 4;
constexpr double kUsualWeight = 0.3;
constexpr double kSpreadPenalty = 5;
constexpr double kWeakPenalty = 0.3;
constexpr int kWeights = kExperts;

// The penalized log loss, as a function of the weights followed by the offsets.
class LogLoss {
 public:
  LogLoss(const Matrix& scores, std::span<const ClassIndex> labels)
      : scores_(scores),
        labels_(labels),
        classes_(static_cast<Eigen::Index>(scores.width / kExperts)),
        prior_(VectorXd::Zero(size())),
        penalty_(kWeakPenalty * MatrixXd::Identity(size(), size())) {
    prior_.head<kWeights>().setConstant(kUsualWeight);
    auto spread = penalty_.topLeftCorner<kWeights, kWeights>();
    spread.diagonal().array() += kSpreadPenalty - kWeakPenalty;
    spread.array() -= (kSpreadPenalty - kWeakPenalty) / kWeights;
  }

  Eigen::Index size() const { return kWeights + classes_; }

  // Also computes `slope` and `curvature` there.
  double at(const VectorXd& point) {
    slope = penalty_ * (point - prior_);
    curvature = penalty_;
    double loss = (point - prior_).dot(slope) / 2;
    const Eigen::Matrix<double, kWeights, 1> weights = point.head<kWeights>();
    Eigen::Matrix<double, kWeights, kWeights> among_experts = decltype(among_experts)::Zero();
    MatrixXd shares = MatrixXd::Zero(classes_, std::ssize(labels_));
    for (Eigen::Index row = 0; row < shares.cols(); ++row) {
      const ClassIndex label = labels_[row];
      if (label < 0) continue;
      const Eigen::Map<const Eigen::Matrix<double, kWeights, Eigen::Dynamic>> scores(
          scores_[row], kWeights, classes_);
      auto share = shares.col(row);
      share = scores.transpose().lazyProduct(weights) + point.tail(classes_);
      softmax({share.data(), static_cast<std::size_t>(classes_)});
      loss -= std::log(std::max(share[label], 1e-300));
      const Eigen::Matrix<double, kWeights, 1> mean = scores.lazyProduct(share);
      slope.head<kWeights>() += mean - scores.col(label);
      slope[kWeights + label] -= 1;
      for (Eigen::Index other = 0; other < classes_; ++other) {
        const Eigen::Matrix<double, kWeights, 1> gap = scores.col(other) - mean;
        among_experts += (share[other] * gap).lazyProduct(gap.transpose());
        curvature.col(kWeights + other).head<kWeights>() += share[other] * gap;
      }
    }
    slope.tail(classes_) += shares.rowwise().sum();
    curvature.topLeftCorner<kWeights, kWeights>() += among_experts;
    curvature.bottomLeftCorner(classes_, kWeights) =
        curvature.topRightCorner(kWeights, classes_).transpose();
    curvature.diagonal().tail(classes_) += shares.rowwise().sum();
    curvature.bottomRightCorner(classes_, classes_) -= shares * shares.transpose();
    return loss;
  }

  VectorXd slope;
  MatrixXd curvature;

 private:
  const Matrix& scores_;
  std::span<const ClassIndex> labels_;
  Eigen::Index classes_;
  VectorXd prior_;
  MatrixXd penalty_;
};

// The Newton step that keeps the weights non-negative, by coordinate descent.
VectorXd bounded_step(const VectorXd& point, VectorXd slope, const MatrixXd& curvature) {
  VectorXd step = VectorXd::Zero(point.size());
  double largest = kInfinity;
  for (int sweep = 0; sweep < 1000 && largest > 1e-5; ++sweep) {
    largest = 0;
    for (Eigen::Index i = 0; i < point.size(); ++i) {
      double change = -slope[i] / curvature(i, i);
      if (i < kWeights) change = std::max(change, -(point[i] + step[i]));
      step[i] += change;
      slope += change * curvature.col(i);
      largest = std::max(largest, std::abs(change));
    }
  }
  return step;
}

}  // namespace

void Blend::learn_floor(std::span<const double> reaches) {
  const double total = std::accumulate(reaches.begin(), reaches.end(), 0.0);
  floor = kLowestFloor + (kFloorShare * total / static_cast<double>(reaches.size()));
}

void Blend::normalize(double reach, std::span<double> scores) const {
  const double unit = -1 / (reach + floor);
  for (std::size_t first = 0; first < scores.size(); first += kExperts) {
    for (std::size_t scale = 0; scale < kScales.size(); ++scale) scores[first + scale] *= unit;
    scores[first + kRidgeExpert] *= kRidgeGain;
    scores[first + kTrendExpert] *= kTrendGain;
  }
}

void Blend::learn_weights(const Matrix& scores, std::span<const ClassIndex> labels,
                          const Run& run) {
  constexpr int kRounds = 20;
  Job job(run, "weighing the experts", kRounds);
  LogLoss objective(scores, labels);
  VectorXd point = VectorXd::Zero(objective.size());
  double loss = objective.at(point);
  for (int round = 0; round < kRounds; ++round) {
    VectorXd step = bounded_step(point, objective.slope, objective.curvature);
    const double before = loss;
    for (int halving = 0; halving < 20 && loss >= before; ++halving, step /= 2) {
      job.report(round);
      const double tried = objective.at(point + step);
      if (tried >= before) continue;
      point += step;
      loss = tried;
    }
    if (before - loss < 0.05) break;
  }
  job.report(kRounds);
  point.head<kWeights>() = point.head<kWeights>().cwiseMax(0.0);
  weights.assign(point.begin(), point.begin() + kWeights);
  offsets.assign(point.begin() + kWeights, point.end());
}

void Blend::log_odds(const double* scores, double* out) const {
  for (std::size_t label = 0; label < offsets.size(); ++label) {
    out[label] = dot(scores + (label * kExperts), weights.data(), kExperts) + offsets[label];
  }
}

void Blend::check(std::size_t classes) const {
  constexpr double kLargest = 1e50;
  require(floor >= kLowestFloor && weights.size() == kExperts && offsets.size() == classes &&

              within_limits(weights, kLargest) && within_limits(offsets, kLargest),
          "the experts' weights do not fit the classes");
}

}  // namespace lpdcs
