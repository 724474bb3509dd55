#include "selection/custom_rule.hpp"

#include <cmath>

namespace lpdcs {

void CustomRule::score_in_host(std::span<const QueryContext> queries, const Host* host,
                               double* competences) const {
  require_host(host != nullptr && host->score_regions);
  const SelectionSet& set = queries[0].set;
  Table<ClassIndex> labels(queries.size(), set.members());
  Matrix probabilities(queries.size(), supports.probabilities.width);
  std::vector<std::int32_t> neighbors;
  std::vector<double> distances;
  for (std::size_t at = 0; at < queries.size(); ++at) {
    std::copy_n(queries[at].labels, labels.width, labels[at]);
    std::copy_n(queries[at].probabilities, probabilities.width, probabilities[at]);
    for (const Neighbor& neighbor : queries[at].region) {
      neighbors.push_back(neighbor.row);
      distances.push_back(std::sqrt(neighbor.squared_distance));
    }
  }
  host->score_regions({queries.size(), set.members(), set.targets.classes, labels[0],
                       probabilities.width != 0 ? probabilities[0] : nullptr},
                      queries[0].region.size(), neighbors.data(), distances.data(),
                      set.record(supports.probabilities), competences);
}

}  // namespace lpdcs
