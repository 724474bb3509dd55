#pragma once

#include "classifiers/adaptive/blend.hpp"
#include "classifiers/adaptive/global_experts.hpp"
#include "classifiers/adaptive/local_experts.hpp"
#include "classifiers/adaptive/rank_space.hpp"
#include "classifiers/adaptive/trend.hpp"
#include "classifiers/classifier.hpp"

namespace lpdcs {

// The adaptive local pool: a weighted sum of experts, which gives log odds or a quantity.
class AdaptivePool final : public Classifier {
 public:
  struct State {
    CountedRows rows;  // In the rank space. With no local experts, a sample for explanations.
    RankSpace space;   // It follows the input stage's Space.
    Experts experts;
    Trend trend;
    form::Chain boosted;  // It reads the input stage's points.
    std::optional<PoolState> pool;
    Blend blend;
    std::optional<Quantity> quantity;  // Then the rows are all of one class.
    std::vector<double> importances;   // Per column.
  };

  // Fitting may have built the `indexes` already, over the points of this very state.
  AdaptivePool(AdaptiveOptions options, std::unique_ptr<const State> state,
               std::optional<ClassIndexes> indexes = std::nullopt);

  ModelKind kind() const override {
    return state_->quantity ? ModelKind::regression : ModelKind::adaptive;
  }
  Parameters parameters() const override { return parameters_of(options_); }
  Value state() const override;
  const StoredRows& rows() const override { return state_->rows.stored; }
  std::string hosted_part() const override;
  void check_reads(const Schema& schema) const override;
  TilePlan plan() const override;
  void classify(const Tile& tile) const override;
  void bound(const Tile& tile, double coverage) const override;
  std::vector<double> feature_weights() const override { return state_->space.weights; }
  std::vector<double> column_importances() const override;

 private:
  class Pass;

  AdaptiveOptions options_;
  std::unique_ptr<const State> state_;
  ClassIndexes indexes_;
  std::optional<Program> boosted_;
  std::optional<PoolEngine> pool_;
  bool quick_needs_trend_ = false;
  std::uint64_t serial_;
};

template <class Visit>
void for_each_field(AdaptivePool::State& state, Visit&& visit) {
  visit("rows", state.rows);
  visit("space", state.space);
  visit("experts", state.experts);
  visit("trend", state.trend);
  visit("boosted", state.boosted);
  visit("pool", state.pool);
  visit("blend", state.blend);
  visit("quantity", state.quantity);
  visit("importances", state.importances);
}

}  // namespace lpdcs
