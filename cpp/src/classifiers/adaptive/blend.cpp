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
constexpr double kUsualWeight = 0.3;
constexpr double kSpreadPenalty = 5;
constexpr double kWeakPenalty = 0.3;

// The penalized log loss, as a function of the experts' weights followed by the offsets.
class LogLoss {
 public:
  LogLoss(const HeldOutScores& rows, std::size_t experts)
      : rows_(rows),
        experts_(static_cast<Eigen::Index>(experts)),
        classes_(static_cast<Eigen::Index>(rows.scores.width / experts)),
        prior_(VectorXd::Zero(size())),
        penalty_(kWeakPenalty * MatrixXd::Identity(size(), size())) {
    prior_.head(experts_).setConstant(kUsualWeight);
    auto spread = penalty_.topLeftCorner(experts_, experts_);
    spread.diagonal().array() += kSpreadPenalty - kWeakPenalty;
    spread.array() -= (kSpreadPenalty - kWeakPenalty) / static_cast<double>(experts);
  }

  Eigen::Index size() const { return experts_ + classes_; }

  // Also computes `slope` and `curvature` there.
  double at(const VectorXd& point, const Job& job) {
    constexpr std::size_t kCachedScores = 4096;
    slope = penalty_ * (point - prior_);
    curvature = penalty_;
    double loss = (point - prior_).dot(slope) / 2;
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
  // Adds to the lower triangle only.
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

}  // namespace

void Blend::learn_floor(std::span<const double> reaches) {
  const double total = std::accumulate(reaches.begin(), reaches.end(), 0.0);
  floor = kLowestFloor + (kFloorShare * total / static_cast<double>(reaches.size()));
}

void Blend::normalize(const Experts& experts, double reach, std::span<double> scores) const {
  const double unit = -1 / (reach + floor);
  for (std::size_t at = 0; at < experts.size(); ++at) {
    const Expert& expert = experts.list[at];
    const double factor = expert.kind == ExpertKind::centroid ? expert.gain * unit : expert.gain;
    for (std::size_t i = at; i < scores.size(); i += experts.size()) scores[i] *= factor;
  }
}

void Blend::probabilities(const Experts& experts, const double* scores,
                          std::span<double> out) const {
  for (std::size_t label = 0; label < out.size(); ++label) {
    double sum = 0;
    for (const Expert& expert : experts.list) sum += *scores++ * expert.weight;
    out[label] = sum + offsets[label];
  }
  softmax(out);
}

void Blend::check(std::size_t classes) const {
  constexpr double kLargest = 1e50;
  const auto is_positive = [](double factor) { return factor > 0 && factor <= kMaxMagnitude; };
  require(floor >= kLowestFloor && offsets.size() == classes && within_limits(offsets, kLargest) &&
              experts_rows >= 0 && experts_rows <= kLargest &&
              (class_factors.empty() || class_factors.size() == classes) &&
              std::all_of(class_factors.begin(), class_factors.end(), is_positive),
          "the blend does not fit the classes");
}

std::vector<double> learn_weights(const HeldOutScores& rows, Experts& experts, const Run& run) {
  constexpr int kRounds = 20;
  const auto count = static_cast<Eigen::Index>(experts.size());
  Job job(run, "weighing the experts", kRounds);
  LogLoss objective(rows, experts.size());
  VectorXd point = VectorXd::Zero(objective.size());
  double loss = objective.at(point, job);
  for (int round = 0; round < kRounds; ++round) {
    VectorXd step = bounded_step(point, objective.slope, objective.curvature, count);
    const double before = loss;
    for (int halving = 0; halving < 20 && loss >= before; ++halving, step /= 2) {
      job.report(round);
      const double tried = objective.at(point + step, job);
      if (tried >= before) continue;
      point += step;
      loss = tried;
    }
    if (before - loss < 0.05) break;
  }
  job.report(kRounds);
  for (Eigen::Index i = 0; i < count; ++i) experts.list[i].weight = std::max(point[i], 0.0);
  return {point.begin() + count, point.end()};
}

}  // namespace lpdcs
