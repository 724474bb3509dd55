#pragma once

#include "classifiers/adaptive/blend.hpp"
#include "classifiers/adaptive/rank_space.hpp"
#include "classifiers/adaptive/trend.hpp"
#include "classifiers/classifier.hpp"

namespace lpdcs {

// The adaptive local pool: a softmax over a list of weighted experts.
class AdaptivePool final : public Classifier {
 public:
  struct State {
    CountedRows rows;  // In the rank space.
    RankSpace space;
    Experts experts;
    Trend trend;
    Blend blend;
  };

  // Fitting has built the `trees` already, over the points of this very state.
  AdaptivePool(AdaptiveOptions options, std::unique_ptr<const State> state,
               std::optional<ClassIndexes> trees = std::nullopt);

  ModelKind kind() const override { return ModelKind::adaptive; }
  Parameters parameters() const override { return parameters_of(options_); }
  Value state() const override;
  const StoredRows& rows() const override { return state_->rows.stored; }
  TilePlan plan() const override;
  void classify(const Tile& tile) const override;
  std::vector<double> feature_weights() const override { return state_->space.weights; }

 private:
  void report(const LocalExperts& local, std::size_t query, const double* scores,
              Explanation& explanation) const;

  AdaptiveOptions options_;
  std::unique_ptr<const State> state_;
  ClassIndexes trees_;
};

template <class Visit>
void for_each_field(AdaptivePool::State& state, Visit&& visit) {
  visit("rows", state.rows);
  visit("space", state.space);
  visit("experts", state.experts);
  visit("trend", state.trend);
  visit("blend", state.blend);
}

}  // namespace lpdcs
