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
void weighted_ratio(const Evidence& evidence, const Weight& weight_of, const Term& term,
                    double* __restrict competences) {
  const std::size_t members = evidence.members();
  double* __restrict wholes = evidence.memory.per_member.data();
  std::fill_n(competences, members, 0.0);
  std::fill_n(wholes, members, 0.0);
  for (const Neighbor neighbor : evidence.region) {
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
  return neighbor.squared_distance > 0 ? 1 / std::sqrt(neighbor.squared_distance) : 1e10;
}

double one_if(bool condition) { return static_cast<int>(condition); }

bool count_if_tied(const Evidence& evidence, double* competences) {
  const std::span<const Neighbor> region = evidence.region;
  if (region.size() == 1 || region.front().squared_distance < region.back().squared_distance) {
    return false;
  }
  overall_accuracy(evidence.judged(region), competences);
  return true;
}

}  // namespace

void local_accuracy(const Evidence& evidence, double* competences) {
  const SelectionOptions& options = evidence.options;
  const ClassIndex* query = options.method == Method::ola ? nullptr : evidence.labels;
  accuracy_by(options.method, options.similarity_threshold, evidence.judged(evidence.region, query),
              competences);
}

void hits_on_profiles(const Evidence& evidence, double* competences) {
  hit_count(evidence.judged(evidence.similar_profiles), competences);
}

void a_priori(const Evidence& evidence, double* competences) {
  const auto term = [&sources = evidence.supports.sources](std::int32_t row, std::size_t m) {
    return Fraction{sources[row][m], 1};
  };
  weighted_ratio(evidence, inverse_distance, term, competences);
}

void a_posteriori(const Evidence& evidence, double* competences) {
  const auto term = [&set = evidence.set, &shares = evidence.supports.probabilities,
                     labels = evidence.labels](std::int32_t row, std::size_t m) {
    const double support = shares[row][(m * set.targets.classes) + labels[m]];
    return Fraction{support * one_if(set.targets[row] == labels[m]), support};
  };
  weighted_ratio(evidence, inverse_distance, term, competences);
}

void modified_local_accuracy(const Evidence& evidence, double* competences) {
  if (count_if_tied(evidence, competences)) return;
  const auto term = [&set = evidence.set, labels = evidence.labels](std::int32_t row,
                                                                    std::size_t m) {
    const double counts = one_if(set.targets[row] == labels[m]);
    return Fraction{counts * one_if(set.labels[row][m] == labels[m]), counts};
  };
  weighted_ratio(evidence, inverse_distance, term, competences);
}

void minority_weighted_accuracy(const Evidence& evidence, double* competences) {
  if (count_if_tied(evidence, competences)) return;
  const SelectionSet& set = evidence.set;
  double* sizes = evidence.memory.per_row.data();
  for (const Neighbor& neighbor : evidence.region) sizes[set.targets[neighbor.row]] = 0;
  for (const Neighbor& neighbor : evidence.region) ++sizes[set.targets[neighbor.row]];
  double fewest = kInfinity;
  for (const Neighbor& neighbor : evidence.region) {
    fewest = std::min(fewest, sizes[set.targets[neighbor.row]]);
  }
  // 1 / (1 + exp(alpha * size)), times a constant that keeps the largest weight from underflowing.
  const auto weight = [&, alpha = evidence.options.alpha](const Neighbor& neighbor) {
    const double size = sizes[set.targets[neighbor.row]];
    return std::exp(alpha * (fewest - size)) * sigmoid(alpha * size);
  };
  const auto term = [&](std::int32_t row, std::size_t m) {
    return Fraction{one_if(set.labels[row][m] == set.targets[row]), 1};
  };
  weighted_ratio(evidence, weight, term, competences);
}

void potential_mean(const Evidence& evidence, double* competences) {
  const SelectionSet& set = evidence.set;
  const Matrix& sources = evidence.supports.sources;
  // Both branches measure from the nearest row, so a far query's weights cannot all underflow.
  if (evidence.options.k) {
    const auto weight = [nearest = evidence.region[0].squared_distance](const Neighbor& neighbor) {
      return std::exp(nearest - neighbor.squared_distance);
    };
    const auto term = [&](std::int32_t row, std::size_t m) { return Fraction{sources[row][m], 1}; };
    weighted_ratio(evidence, weight, term, competences);
    return;
  }
  const std::span<double> weights(evidence.memory.per_row.data(), set.points.count);
  double nearest = kInfinity;
  for (std::size_t row = 0; row < weights.size(); ++row) {
    weights[row] = squared_distance(set.points[row], evidence.point, set.points.width);
    nearest = std::min(nearest, weights[row]);
  }
  for (double& weight : weights) weight -= nearest;
  kernels().decay(weights.data(), weights.size(), 1);
  normalize(weights);
  kernels().combine_rows(sources[0], set.members(), weights.data(), weights.size(), set.members(),
                         competences);
}

}  // namespace lpdcs
