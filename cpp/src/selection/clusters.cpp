#include "selection/clusters.hpp"

#include "core/checks.hpp"
#include "core/numeric.hpp"
#include "core/parallel.hpp"
#include "selection/choosers.hpp"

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

Matrix find_centers(const Matrix& points, Method method, const Host* host) {
  if (method == Method::static_selection) return {1, points.width, 0};
  require(host != nullptr && host->find_centers, "DES-Clustering needs Host::find_centers");
  const std::vector<double> found = host->find_centers({points.count, points.width, points[0]});
  require(!found.empty() && found.size() % points.width == 0 && within_limits(found),
          "the cluster centers must be finite rows as wide as X");
  Matrix centers(found.size() / points.width, points.width);
  std::copy(found.begin(), found.end(), centers[0]);
  return centers;
}

void score_by_host(const SelectionSet& set, std::span<const Neighbor> rows, const Host& host,
                   std::span<double> competences) {
  SelectionSet part;
  part.points.reshape(rows.size(), 0);
  part.targets.classes = set.targets.classes;
  part.labels.reshape(rows.size(), set.members());
  part.probabilities.reshape(set.probabilities.count != 0 ? rows.size() : 0,
                             set.probabilities.width);
  for (std::size_t i = 0; i < rows.size(); ++i) {
    const std::int32_t row = rows[i].row;
    part.row_numbers.push_back(set.row_numbers[row]);
    part.targets.of_row.push_back(set.targets[row]);
    std::copy_n(set.labels[row], set.members(), part.labels[i]);
    if (part.probabilities.count != 0) {
      std::copy_n(set.probabilities[row], set.probabilities.width, part.probabilities[i]);
    }
  }
  host.score_cluster(part.record(), competences.data());
  require(within_limits(competences), "scoring gave NaN or infinity");
}

}  // namespace

void learn_clusters(SelectionSet& set, const SelectionOptions& options, const Run& run) {
  set.centers = find_centers(set.points, options.method, run.host);
  std::vector<std::vector<Neighbor>> clusters(set.centers.count);
  for (std::size_t row = 0; row < set.points.count; ++row) {
    clusters[nearest_center(set.centers, set.points[row])].push_back(
        {0, static_cast<std::int32_t>(row)});
  }

  set.cluster_competences.reset(clusters.size(), set.members(), 0);
  set.cluster_weights.reset(clusters.size(), set.members(), 0);
  const auto choose =
      options.method == Method::static_selection ? most_competent : accurate_and_diverse;
  parallel_for(run, "scoring clusters", clusters.size(), 1, [&](std::size_t at, std::size_t) {
    if (clusters[at].empty()) return;
    RuleMemory memory;
    memory.per_row.resize(clusters[at].size());
    const Evidence evidence{set, options, nullptr, clusters[at], {}, nullptr, nullptr, memory};
    if (run.host != nullptr && run.host->score_cluster) {
      score_by_host(set, clusters[at], *run.host, set.cluster_competences.row(at));
    } else {
      overall_accuracy(evidence.judged(evidence.region), set.cluster_competences[at]);
    }
    choose(evidence, set.cluster_competences[at], set.cluster_weights[at]);
  });
  set.probabilities = {};
}

void cluster_competence(const Evidence& evidence, double* competences) {
  const SelectionSet& set = evidence.set;
  const std::size_t cluster = nearest_center(set.centers, evidence.point);
  std::copy_n(set.cluster_competences[cluster], set.members(), competences);
}

void cluster_choice(const Evidence& evidence, const double* competences, double* weights) {
  const SelectionSet& set = evidence.set;
  const double* chosen = set.cluster_weights[nearest_center(set.centers, evidence.point)];
  for (std::size_t m = 0; m < set.members(); ++m) {
    const double weight = chosen[m];
    weights[m] = competences[m] == kPruned ? 0 : weight;
  }
}

}  // namespace lpdcs
