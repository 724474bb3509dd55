#pragma once

#include "classifiers/adaptive/blend.hpp"
#include "classifiers/adaptive/space.hpp"
#include "classifiers/adaptive/trend.hpp"
#include "classifiers/classifier.hpp"
#include "lpdcs/model.hpp"

namespace lpdcs {

// What a fit can leave out, so that the benchmark can measure what each part adds.
enum class Omit : std::uint8_t { nothing, ranks, metric, centroids, ridge, trend };

constexpr auto names_of(Omit /*tag*/) {
  return std::array{"nothing", "ranks", "metric", "centroids", "ridge", "trend"};
}

Model fit_adaptive_without(Omit omitted, const Rows& rows, const Labels& labels,
                           const AdaptiveOptions& options, const Run& run);

// The adaptive local pool: a softmax over weighted experts, all but one of them local.
class AdaptivePool final : public Classifier {
 public:
  struct State {
    AdaptiveOptions options;
    Scaler scaler;
    Matrix points;  // In the adaptive space, and shuffled so that ties favor no part of the data.
    Targets targets;
    std::vector<std::int32_t> row_numbers;
    AdaptiveSpace space;
    Trend trend;
    Blend blend;
  };

  // From a saved state.
  AdaptivePool(State state, const Run& run);

  // Learns the blend from the `sample` rows, whose leave-one-out trend scores are given.
  AdaptivePool(State state, std::span<const std::int32_t> sample, const Matrix& trend_scores,
               Omit omitted, const Run& run);

  const State& state() const { return state_; }
  const Scaler& scaler() const override { return state_.scaler; }
  std::size_t classes() const override { return state_.targets.classes; }
  TilePlan plan() const override;
  void classify(const Tile& tile) const override;
  std::vector<double> feature_weights() const override { return state_.space.weights; }

 private:
  void report(const LocalExperts& experts, std::size_t query, const double* scores,
              Explanation& explanation) const;

  State state_;
  ClassIndexes trees_;
};

}  // namespace lpdcs
