#pragma once

#include <algorithm>

#include "core/eigen.hpp"

namespace lpdcs {

struct MetricCases {
  Eigen::MatrixXf rows;
  Eigen::ArrayXf targets;
  Eigen::ArrayXi units;  // As in Split.
};

// Each anchor picks a row of another unit with odds exp(-distance), and should pick its own class,
// or a target like its own. It picks within a window of the rows, which moves with each batch.
class MetricObjective {
 public:
  using Index = Eigen::Index;

  static constexpr Index kAnchors = 32;
  // Keeps a row with none of its class nearby from dominating the gradient.
  static constexpr float kHopeless = 0.01F;

  MetricObjective(const MetricCases& cases, Index window)
      : cases_(cases),
        squares_(cases.rows.array().square()),
        window_(std::min(window, cases.rows.rows())),
        anchors_(kAnchors, cases.rows.cols()) {}

  // The gradient of the mean log chance of a right pick, over one batch of anchors.
  Eigen::ArrayXf gain(const Eigen::VectorXf& weights, Index batch) {
    const Index count = cases_.rows.rows();
    const Index first = (batch * window_) % (count - window_ + 1);
    const auto rows = cases_.rows.middleRows(first, window_);
    const auto squares = squares_.middleRows(first, window_);
    const auto anchor_row = [&](Index a) { return ((batch * kAnchors) + a) % count; };
    for (Index a = 0; a < kAnchors; ++a) anchors_.row(a) = cases_.rows.row(anchor_row(a));
    // Less each anchor's own norm, which the softmax ignores.
    slopes_.noalias() = rows * (2 * anchors_ * weights.asDiagonal()).transpose();
    slopes_.colwise() -= squares * weights;
    for (Index a = 0; a < kAnchors; ++a) {
      auto pick = slopes_.col(a).array();
      const int* units = &cases_.units[first];
      const int own = cases_.units[anchor_row(a)];
      float* logits = slopes_.col(a).data();
      for (Index i = 0, end = window_; i < end; ++i) {
        logits[i] = units[i] == own ? -1e30F : logits[i];
      }
      pick = (pick - pick.maxCoeff()).max(-40.0F).exp();
      pick /= pick.sum();
      same_ =
          1 -
          (cases_.targets.segment(first, window_) - cases_.targets[anchor_row(a)]).abs().min(1.0F);
      const float right = (pick * same_).sum();
      pick *= (right - same_) / (right + kHopeless);
    }
    pulls_.noalias() = rows.transpose() * slopes_;
    // Each column of slopes sums to zero, so the anchors' own squares drop out here too.
    return ((squares.transpose() * slopes_.rowwise().sum()).array() -
            2 * (pulls_.array() * anchors_.transpose().array()).rowwise().sum()) /
           kAnchors;
  }

 private:
  const MetricCases& cases_;
  Eigen::MatrixXf squares_;
  Index window_;
  Eigen::MatrixXf anchors_;
  Eigen::MatrixXf slopes_;
  Eigen::MatrixXf pulls_;
  Eigen::ArrayXf same_;
};

}  // namespace lpdcs
