#pragma once

#include "selection/rule.hpp"

namespace lpdcs {

// Method::custom: the host scores each region. It sees the members' probabilities if all have them.
class CustomRule final : public Rule {
 public:
  using Rule::Rule;

  bool wants_probabilities(const Host* /*host*/) const override { return true; }
  bool reads_query_probabilities() const override { return supports.probabilities.count != 0; }
  std::size_t values_for_host(const SelectionSet& /*set*/, std::size_t k) const override {
    return k;
  }
  void score_in_host(std::span<const QueryContext> queries, const Host* host,
                     double* competences) const override;
};

}  // namespace lpdcs
