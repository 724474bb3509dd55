#pragma once

#include <optional>

#include "classifiers/classifier.hpp"
#include "pools/pool_engine.hpp"
#include "selection/regions.hpp"
#include "selection/rule.hpp"

namespace lpdcs {

// Dynamic selection from a fixed pool. All methods share this flow: find the region, prune, score
// competence, choose, vote.
class Selector final : public Classifier {
 public:
  struct State {
    SelectionOptions options;
    Scaler scaler;
    Pool pool;
    SelectionSet set;
  };

  Selector(State state, const Run& run);

  const State& state() const { return state_; }
  const Scaler& scaler() const override { return state_.scaler; }
  std::size_t classes() const override { return state_.set.targets.classes; }
  TilePlan plan() const override;
  void classify(const Tile& tile) const override;

  bool host_scores() const { return host_scores_; }

 private:
  class Pass;

  State state_;
  Rule rule_;
  bool host_scores_;
  bool needs_region_;
  bool needs_probabilities_;  // Of the query.
  bool asks_first_;           // Whether all members answer before any is selected.
  std::size_t k_;
  Regions regions_;
  Matrix profiles_;
  std::optional<Regions> profile_regions_;
};

// Whether the selection set keeps the members' probabilities.
bool keeps_probabilities(const Rule& rule, Method method, const PoolEngine& pool);

// Throws if the method needs probabilities that a member lacks.
void check_pool_suits(const PoolEngine& pool, const SelectionOptions& options);

}  // namespace lpdcs
