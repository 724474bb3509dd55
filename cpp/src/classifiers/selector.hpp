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
  Selector(std::unique_ptr<const Rule> rule, const Pool& pool, SelectionSet set, const Run& run);

  // From what state() gave.
  static std::shared_ptr<Selector> restore(const SelectionOptions& options, const Value& state);

  ModelKind kind() const override { return ModelKind::selection; }
  Parameters parameters() const override { return parameters_of(rule_->options()); }
  Value state() const override;
  const StoredRows& rows() const override { return set_; }
  std::string hosted_part() const override;
  void check_reads(const Schema& schema) const override;
  std::size_t member_count() const override { return set_.members(); }
  std::vector<std::string> member_names() const override;
  TilePlan plan() const override;
  void classify(const Tile& tile) const override;

 private:
  class Pass;

  std::unique_ptr<const Rule> rule_;
  Pool pool_;
  SelectionSet set_;
  std::size_t k_;
  bool host_scores_;
  bool needs_region_;
  bool needs_probabilities_;  // Of the query.
  bool asks_first_;           // Whether all members answer before any is selected.
  Regions regions_;
  Matrix profiles_;
  std::optional<Regions> profile_regions_;
};

// Throws if the rule needs probabilities that a member lacks.
void check_pool_suits(const PoolEngine& pool, const Rule& rule);

}  // namespace lpdcs
