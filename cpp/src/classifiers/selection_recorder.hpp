#pragma once

#include "classifiers/classifier.hpp"
#include "classifiers/vote_parts.hpp"
#include "core/numeric.hpp"
#include "selection/query_context.hpp"

namespace lpdcs {

// Writes down how a selector came to one row's answer. With no explanation it does nothing.
class SelectionRecorder {
 public:
  explicit SelectionRecorder(Explanation* explanation) : explanation_(explanation) {}

  void region(const QueryContext& query, double hardness) const {
    if (explanation_ == nullptr) return;
    explanation_->hardness = hardness;
    report_neighbors(query.region, query.set, *explanation_);
    if (query.similar_profiles.empty()) return;
    std::vector<std::int32_t>& similar = explanation_->neighborhoods.emplace_back();
    for (const Neighbor& neighbor : query.similar_profiles) {
      similar.push_back(query.set.row_numbers[neighbor.row]);
    }
  }

  // `pruned` is null if no member is.
  void members(const QueryContext& query, const double* competences,
               const std::uint8_t* pruned) const {
    for (std::size_t m = 0; m < query.members() && explanation_ != nullptr; ++m) {
      explanation_->members.push_back(
          {query.labels[m], competences[m], 0, pruned != nullptr && pruned[m] != 0});
    }
  }

  // `probabilities` are the members', and null unless the vote is soft.
  void vote(Route route, std::span<const double> votes, std::span<double> weights,
            const double* probabilities) const {
    if (explanation_ == nullptr) return;
    explanation_->route = route;
    if (route == Route::neighbors) {
      credit_nearest_rows(votes, *explanation_);
      return;
    }
    // A unanimous pool answers before anything is pruned or selected.
    const bool is_unanimous = route == Route::unanimous;
    if (is_unanimous) std::fill(weights.begin(), weights.end(), 1.0);
    normalize(weights);
    for (std::size_t m = 0; m < weights.size(); ++m) {
      MemberReport& member = explanation_->members[m];
      member.weight = weights[m];
      member.pruned = member.pruned && !is_unanimous;
    }
    credit_members(votes.size(), probabilities, *explanation_);
  }

 private:
  Explanation* explanation_;
};

}  // namespace lpdcs
