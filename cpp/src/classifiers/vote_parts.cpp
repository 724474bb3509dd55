#include "classifiers/vote_parts.hpp"

#include "core/numeric.hpp"

namespace lpdcs {

std::string name_nearest_rows(std::size_t count) {
  return count == 1 ? "nearest row" : "nearest " + std::to_string(count) + " rows";
}

void credit_nearest_rows(std::span<const double> votes, Explanation& explanation) {
  const auto rows = std::llround(std::accumulate(votes.begin(), votes.end(), 0.0));
  explanation.prior.assign(votes.size(), 0);
  explanation.parts = {{name_nearest_rows(rows), {votes.begin(), votes.end()}}};
  normalize(explanation.parts[0].shares);
}

void credit_members(std::size_t classes, const double* probabilities, Explanation& explanation) {
  explanation.parts.assign(explanation.members.size(), {"", std::vector<double>(classes)});
  double total = 0;
  for (std::size_t m = 0; m < explanation.members.size(); ++m) {
    const MemberReport& member = explanation.members[m];
    std::vector<double>& shares = explanation.parts[m].shares;
    if (probabilities == nullptr) {
      shares[member.vote] = 1;
    } else {
      std::copy_n(probabilities + (m * classes), classes, shares.begin());
    }
    for (double& share : shares) {
      share *= member.weight;
      total += share;
    }
  }
  // A member's probabilities need not add up to 1. If all are 0, the classes are equally likely.
  explanation.prior.assign(classes, total == 0 ? 1 / static_cast<double>(classes) : 0);
  if (total == 0) return;
  for (Part& part : explanation.parts) {
    for (double& share : part.shares) share /= total;
  }
}

}  // namespace lpdcs
