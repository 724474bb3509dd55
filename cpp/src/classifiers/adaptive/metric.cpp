#include "classifiers/adaptive/metric.hpp"

#include <cmath>

#include "core/eigen.hpp"
#include "core/parallel.hpp"

namespace lpdcs {
namespace {

constexpr int kSteps = 40;
constexpr Eigen::Index kAnchors = 32;
constexpr float kRate = 0.4F;
// Keeps a row with no friend nearby from dominating the gradient.
constexpr float kHopeless = 0.01F;

// Each anchor picks another row with odds exp(-distance), and should pick its own class.
class Objective {
 public:
  Objective(const Matrix& points, std::span<const ClassIndex> labels)
      : rows_(
            Eigen::Map<const RowMajor>(points[0], std::ssize(labels), points.width).cast<float>()),
        squares_(rows_.array().square()),
        labels_(Eigen::Map<const Eigen::Array<ClassIndex, Eigen::Dynamic, 1>>(labels.data(),
                                                                              std::ssize(labels))
                    .cast<float>()),
        anchors_(kAnchors, rows_.cols()) {}

  // The gradient of the mean log chance of a right pick, over one batch of anchors.
  Eigen::ArrayXf gain(const Eigen::VectorXf& weights, Eigen::Index batch) {
    const auto anchor_row = [&](Eigen::Index a) { return ((batch * kAnchors) + a) % rows_.rows(); };
    for (Eigen::Index a = 0; a < kAnchors; ++a) anchors_.row(a) = rows_.row(anchor_row(a));
    // Less each anchor's own norm, which the softmax ignores.
    slopes_.noalias() = rows_ * (2 * anchors_ * weights.asDiagonal()).transpose();
    slopes_.colwise() -= squares_ * weights;
    for (Eigen::Index a = 0; a < kAnchors; ++a) {
      auto pick = slopes_.col(a).array();
      pick[anchor_row(a)] = -HUGE_VALF;
      pick = (pick - pick.maxCoeff()).max(-40.0F).exp();
      pick /= pick.sum();
      same_ = 1 - (labels_ - labels_[anchor_row(a)]).abs().min(1.0F);
      const float right = (pick * same_).sum();
      pick *= (right - same_) / (right + kHopeless);
    }
    pulls_.noalias() = rows_.transpose() * slopes_;
    // Each column of slopes sums to zero, so the anchors' own squares drop out here too.
    return ((squares_.transpose() * slopes_.rowwise().sum()).array() -
            2 * (pulls_.array() * anchors_.transpose().array()).rowwise().sum()) /
           kAnchors;
  }

 private:
  Eigen::MatrixXf rows_;
  Eigen::MatrixXf squares_;
  Eigen::ArrayXf labels_;
  Eigen::MatrixXf anchors_;
  Eigen::MatrixXf slopes_;
  Eigen::MatrixXf pulls_;
  Eigen::ArrayXf same_;
};

}  // namespace

std::vector<double> learn_feature_weights(const Matrix& points, std::span<const ClassIndex> labels,
                                          const Run& run) {
  const auto width = static_cast<Eigen::Index>(points.width);
  Eigen::ArrayXf logs = Eigen::ArrayXf::Constant(width, std::log(4 / static_cast<float>(width)));
  Objective objective(points, labels);
  Job job(run, "learning the metric", kSteps);

  // Adam, with a step that shrinks to nothing.
  constexpr float kMeanMemory = 0.8F;
  constexpr float kSquareMemory = 0.95F;
  Eigen::ArrayXf mean = Eigen::ArrayXf::Zero(width);
  Eigen::ArrayXf square = Eigen::ArrayXf::Zero(width);
  for (int step = 0; step < kSteps; ++step) {
    job.report(step);
    const Eigen::ArrayXf weights = logs.exp();
    const Eigen::ArrayXf slope = (logs - logs.mean()) / static_cast<float>(labels.size()) -
                                 objective.gain(weights, step) * weights;
    mean = kMeanMemory * mean + (1 - kMeanMemory) * slope;
    square = kSquareMemory * square + (1 - kSquareMemory) * slope.square();
    const auto age = static_cast<float>(step + 1);
    logs -= kRate * (1 - (age - 1) / kSteps) * mean / (1 - std::pow(kMeanMemory, age)) /
            ((square / (1 - std::pow(kSquareMemory, age))).sqrt() + 1e-7F);
  }
  const Eigen::ArrayXd factors = (logs.exp() / logs.exp().mean()).sqrt().cast<double>();
  return {factors.begin(), factors.end()};
}

}  // namespace lpdcs
