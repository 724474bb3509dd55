#pragma once

#include "selection/rule.hpp"

namespace lpdcs {

struct Clusters {
  Matrix centers;
  Matrix competences;  // [cluster][member]
  Matrix weights;
};

template <class Visit>
void for_each_field(Clusters& clusters, Visit&& visit) {
  visit("centers", clusters.centers);
  visit("competences", clusters.competences);
  visit("weights", clusters.weights);
}

// A method that follows its recipe once per cluster, at fit. Static selection has one cluster.
class ClusterRule final : public Rule {
 public:
  using Rule::Rule;

  bool wants_probabilities(const Host* host) const override {
    return host != nullptr && host->score_cluster;
  }
  void learn(const SelectionSet& set, const Run& run) override;
  void check(const SelectionSet& set) const override;
  void score(const QueryContext& query, double* competences) const override;
  void choose(const QueryContext& query, const double* competences, double* weights) const override;

 private:
  Value learned() const override { return to_value(clusters_); }
  void restore_learned(const Value& learned) override {
    clusters_ = from_value<Clusters>("the clusters", learned);
  }

  Clusters clusters_;
};

}  // namespace lpdcs
