#pragma once

#include "selection/meta_features.hpp"
#include "selection/meta_learning.hpp"
#include "selection/rule.hpp"

namespace lpdcs {

// META-DES: a member's competence is a meta-classifier's probability that it is right.
class MetaRule final : public Rule {
 public:
  using Rule::Rule;

  void check_size(const SetShape& shape) const override;
  void learn(const SelectionSet& set, const Run& run) override;
  void check(const SelectionSet& set) const override;
  std::pair<Region, std::int64_t> profile_search(std::size_t /*k*/) const override {
    return {Region::knn, options().Kp};
  }
  void reserve(const SelectionSet& set, RuleMemory& memory) const override;
  void score(const QueryContext& query, double* competences) const override;
  std::size_t values_for_host(const SelectionSet& set, std::size_t k) const override;
  void score_in_host(std::span<const QueryContext> queries, const Host* host,
                     double* competences) const override;

 private:
  MetaShape shape_for(std::size_t rows) const { return {rows, sources().size(), options()}; }
  Value learned() const override;
  void restore_learned(const Value& learned) override;

  MetaClassifier classifier_;
};

}  // namespace lpdcs
