#include "selection/cluster_rule.hpp"

#include "core/checks.hpp"
#include "core/numeric.hpp"
#include "core/parallel.hpp"

namespace lpdcs {
namespace {

std::size_t nearest_center(const Matrix& centers, const double* point) {
  std::pair<double, std::size_t> nearest{kInfinity, 0};
  for (std::size_t cluster = 0; cluster < centers.count && centers.count > 1; ++cluster) {
    nearest =
        std::min(nearest, {squared_distance(centers[cluster], point, centers.width), cluster});
  }
  return nearest.second;
}

Matrix find_centers(const SelectionSet& set, Method method, const Host* host) {
  if (method == Method::static_selection) return {1, set.points.width, 0};
  require(host != nullptr && host->find_centers, "DES-Clustering needs Host::find_centers");
  Matrix points(set.size(), set.points.width);
  gather_rows(set.points, set.as_given(row_numbers(set.size())), points[0]);
  const std::vector<double> found = host->find_centers({points.count, points.width, points[0]});
  require(!found.empty() && found.size() % points.width == 0 && within_limits(found),
          "the cluster centers must be finite rows as wide as X");
  Matrix centers(found.size() / points.width, points.width);
  std::copy(found.begin(), found.end(), centers[0]);
  return centers;
}

void score_by_host(const QueryContext& cluster, const Host& host, std::span<double> competences) {
  const SelectionSet& set = cluster.set;
  const Matrix& all = cluster.supports.probabilities;
  std::vector<std::int32_t> rows;
  SelectionSet part;
  for (const Neighbor& neighbor : cluster.region) {
    rows.push_back(neighbor.row);
    part.row_numbers.push_back(set.row_numbers[neighbor.row]);
    part.targets.of_row.push_back(set.targets[neighbor.row]);
  }
  part.targets.classes = set.targets.classes;
  part.points.reshape(rows.size(), 0);
  part.predictions.reshape(rows.size(), set.members());
  gather_rows(set.predictions, rows, part.predictions[0]);
  Matrix probabilities(all.count != 0 ? rows.size() : 0, all.width);
  if (all.count != 0) gather_rows(all, rows, probabilities[0]);
  host.score_cluster(part.record(probabilities), competences.data());
  require(within_limits(competences), "scoring gave NaN or infinity");
}

}  // namespace

void ClusterRule::learn(const SelectionSet& set, const Run& run) {
  clusters_.centers = find_centers(set, options().method, run.host);
  std::vector<std::vector<Neighbor>> rows(clusters_.centers.count);
  in_steps(run, "scoring clusters", set.size(), rows_per_step(clusters_.centers.cells.size()),
           [&](std::size_t begin, std::size_t end) {
             for (std::size_t row = begin; row < end; ++row) {
               rows[nearest_center(clusters_.centers, set.points[row])].push_back(
                   {0, static_cast<std::int32_t>(row)});
             }
           });

  clusters_.competences.reset(rows.size(), set.members(), 0);
  clusters_.weights.reset(rows.size(), set.members(), 0);
  parallel_for(run, "scoring clusters", rows.size(), 1, [&](std::size_t at, std::size_t /*end*/) {
    if (rows[at].empty()) return;
    RuleMemory memory;
    memory.per_row.resize(rows[at].size());
    const QueryContext cluster{set, supports, options(), nullptr, rows[at],
                               {},  nullptr,  nullptr,   memory};
    if (run.host != nullptr && run.host->score_cluster) {
      score_by_host(cluster, *run.host, clusters_.competences.row(at));
    } else {
      Rule::score(cluster, clusters_.competences[at]);
    }
    Rule::choose(cluster, clusters_.competences[at], clusters_.weights[at]);
  });
  supports = {};
}

void ClusterRule::check(const SelectionSet& set) const {
  Rule::check(set);
  const auto& [centers, competences, weights] = clusters_;
  require(centers.count != 0 && centers.width == set.points.width && within_limits(centers.cells) &&
              competences.has_shape(centers.count, set.members()) &&
              within_limits(competences.cells) && weights.has_shape(centers.count, set.members()) &&
              are_probabilities(weights.cells),
          "the clusters do not fit the method");
}

void ClusterRule::score(const QueryContext& query, double* competences) const {
  const std::size_t cluster = nearest_center(clusters_.centers, query.point);
  std::copy_n(clusters_.competences[cluster], query.members(), competences);
}

void ClusterRule::choose(const QueryContext& query, const double* competences,
                         double* weights) const {
  const double* chosen = clusters_.weights[nearest_center(clusters_.centers, query.point)];
  for (std::size_t m = 0, members = query.members(); m < members; ++m) {
    const double weight = chosen[m];
    weights[m] = competences[m] == kPruned ? 0 : weight;
  }
}

}  // namespace lpdcs
