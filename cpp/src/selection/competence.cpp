#include "selection/competence.hpp"

#include <algorithm>
#include <cmath>

#include "core/numeric.hpp"

namespace lpdcs {
namespace {

struct Fraction {
  double part;
  double whole;
};

// For each member, the weighted sum of term(row, member).part over that of .whole; 0 if empty.
template <class Weight, class Term>
void weighted_ratio(const QueryContext& query, const Weight& weight_of, const Term& term,
                    double* __restrict competences) {
  const std::size_t members = query.members();
  double* __restrict wholes = query.memory.per_member.data();
  std::fill_n(competences, members, 0.0);
  std::fill_n(wholes, members, 0.0);
  for (const Neighbor neighbor : query.region) {
    const double weight = weight_of(neighbor);
    for (std::size_t m = 0; m < members; ++m) {
      const Fraction fraction = term(neighbor.row, m);
      competences[m] += weight * fraction.part;
      wholes[m] += weight * fraction.whole;
    }
  }
  for (std::size_t m = 0; m < members; ++m) competences[m] /= wholes[m] > 0 ? wholes[m] : 1;
}

double inverse_distance(const Neighbor& neighbor) {
  constexpr double kOfAnEqualRow = 1e10;
  return neighbor.squared_distance > 0 ? 1 / std::sqrt(neighbor.squared_distance) : kOfAnEqualRow;
}

double one_if(bool condition) { return static_cast<int>(condition); }

// Writes plain accuracy if all of several rows are equally near, and returns whether it did.
bool score_tied_region(const QueryContext& query, double* competences) {
  const std::span<const Neighbor> region = query.region;
  if (region.size() == 1 || region.front().squared_distance < region.back().squared_distance) {
    return false;
  }
  overall_accuracy(query.judged(region), competences);
  return true;
}

}  // namespace

void local_accuracy(const QueryContext& query, double* competences) {
  const SelectionOptions& options = query.options;
  const ClassIndex* query_labels = options.method == Method::ola ? nullptr : query.labels;
  accuracy_by(options.method, options.similarity_threshold,
              query.judged(query.region, query_labels), competences);
}

void hits_on_profiles(const QueryContext& query, double* competences) {
  hit_count(query.judged(query.similar_profiles), competences);
}

void a_priori(const QueryContext& query, double* competences) {
  const auto term = [&sources = query.supports.sources](std::int32_t row, std::size_t m) {
    return Fraction{sources[row][m], 1};
  };
  weighted_ratio(query, inverse_distance, term, competences);
}

void a_posteriori(const QueryContext& query, double* competences) {
  const auto term = [&set = query.set, &shares = query.supports.probabilities,
                     labels = query.labels](std::int32_t row, std::size_t m) {
    const double support = shares[row][(m * set.targets.classes) + labels[m]];
    return Fraction{support * one_if(set.targets[row] == labels[m]), support};
  };
  weighted_ratio(query, inverse_distance, term, competences);
}

void modified_local_accuracy(const QueryContext& query, double* competences) {
  if (score_tied_region(query, competences)) return;
  const auto term = [&set = query.set, labels = query.labels](std::int32_t row, std::size_t m) {
    const double counts = one_if(set.targets[row] == labels[m]);
    return Fraction{counts * one_if(set.predictions[row][m] == labels[m]), counts};
  };
  weighted_ratio(query, inverse_distance, term, competences);
}

void minority_weighted_accuracy(const QueryContext& query, double* competences) {
  if (score_tied_region(query, competences)) return;
  const SelectionSet& set = query.set;
  double* sizes = query.memory.per_row.data();
  for (const Neighbor& neighbor : query.region) sizes[set.targets[neighbor.row]] = 0;
  for (const Neighbor& neighbor : query.region) ++sizes[set.targets[neighbor.row]];
  double fewest = kInfinity;
  for (const Neighbor& neighbor : query.region) {
    fewest = std::min(fewest, sizes[set.targets[neighbor.row]]);
  }
  // 1 / (1 + exp(alpha * size)), times a constant that keeps the largest weight from underflowing.
  const auto weight = [&, alpha = query.options.alpha](const Neighbor& neighbor) {
    const double size = sizes[set.targets[neighbor.row]];
    return std::exp(alpha * (fewest - size)) * sigmoid(alpha * size);
  };
  const auto term = [&](std::int32_t row, std::size_t m) {
    return Fraction{one_if(set.predictions[row][m] == set.targets[row]), 1};
  };
  weighted_ratio(query, weight, term, competences);
}

void potential_mean(const QueryContext& query, double* competences) {
  const SelectionSet& set = query.set;
  const Matrix& sources = query.supports.sources;
  // Both branches measure from the nearest row, so a far query's weights cannot all underflow.
  if (query.options.k) {
    const auto weight = [nearest = query.region[0].squared_distance](const Neighbor& neighbor) {
      return std::exp(nearest - neighbor.squared_distance);
    };
    const auto term = [&](std::int32_t row, std::size_t m) { return Fraction{sources[row][m], 1}; };
    weighted_ratio(query, weight, term, competences);
    return;
  }
  const std::span<double> weights(query.memory.per_row.data(), set.points.count);
  double nearest = kInfinity;
  for (std::size_t row = 0; row < weights.size(); ++row) {
    weights[row] = squared_distance(set.points[row], query.point, set.points.width);
    nearest = std::min(nearest, weights[row]);
  }
  for (double& weight : weights) weight -= nearest;
  kernels().decay(weights.data(), weights.size(), 1);
  normalize(weights);
  kernels().combine_rows(sources[0], set.members(), weights.data(), weights.size(), set.members(),
                         competences);
}

}  // namespace lpdcs
