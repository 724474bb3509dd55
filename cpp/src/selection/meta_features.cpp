#include "selection/meta_features.hpp"

#include <algorithm>
#include <array>

#include "core/checks.hpp"

namespace lpdcs {
namespace {

// Rounded as numpy.linspace(0.1, 1, 10) rounds them, since shares like 3/10 fall on an edge.
constexpr std::array<double, 11> kEdges = [] {
  std::array<double, 11> edges{};
  for (int i = 1; i < 10; ++i) edges[i] = ((i - 1) * 0.1) + 0.1;
  edges[10] = 1;
  return edges;
}();

// K-NNE can return fewer rows than asked for; the last then stands in for the rest.
std::int32_t row_at(std::span<const Neighbor> rows, std::size_t place) {
  return rows[std::min(place, rows.size() - 1)].row;
}

void leading_share(const QueryContext& query, std::span<const Neighbor> rows, double* out) {
  leading_hits(query.judged(rows), out);
  for (std::size_t m = 0; m < query.members(); ++m) out[m] /= static_cast<double>(rows.size());
}

}  // namespace

MetaShape::MetaShape(std::size_t rows, std::size_t sources, const SelectionOptions& options)
    : neighbors(at_most(options.k.value_or(kMaxRows), rows - 1)),
      profiles(at_most(options.Kp, rows - 1)),
      sources(sources),
      is_oracle(options.method == Method::meta_des_oracle) {}

Matrix& describe_members(const QueryContext& query) {
  const SelectionSet& set = query.set;
  const Matrix& sources = query.supports.sources;
  const MetaShape shape(set, query.supports, query.options);
  const std::size_t members = set.members();
  const std::size_t classes = set.targets.classes;
  Matrix& features = query.memory.meta_features;
  features.reshape(shape.features(), members);

  std::size_t next = 0;
  for (std::size_t source = 0; source < shape.sources; ++source) {
    for (std::size_t j = 0; j < shape.neighbors; ++j) {
      const double* values = sources[row_at(query.region, j)] + (source * members);
      std::copy_n(values, members, features[next++]);
    }
  }
  overall_accuracy(query.judged(query.region), features[next++]);
  for (std::size_t j = 0; j < shape.profiles; ++j) {
    std::copy_n(sources[row_at(query.similar_profiles, j)], members, features[next++]);
  }
  double* confidence = features[next++];
  for (std::size_t m = 0; m < members; ++m) {
    const double* shares = query.probabilities + (m * classes);
    confidence[m] = *std::max_element(shares, shares + classes);
  }
  if (!shape.is_oracle) return features;

  double* margin = features[next++];
  for (std::size_t m = 0; m < members; ++m) {
    double first = 0;
    double second = 0;
    for (const double share : std::span(query.probabilities + (m * classes), classes)) {
      second = std::max(second, std::min(first, share));
      first = std::max(first, share);
    }
    margin[m] = first - second;
  }
  class_accuracy(query.judged(query.region, query.labels), features[next++]);
  leading_share(query, query.region, features[next++]);
  leading_share(query, query.similar_profiles, features[next++]);
  return features;
}

void discretize(std::span<double> values) {
  for (double& value : values) {
    const double share = std::min(std::max(value, 0.0), 1.0);
    const auto nearest = static_cast<int>((share * 10) + 0.5);  // NOLINT(*-incorrect-roundings)
    value = nearest - (share < kEdges[nearest] ? 1 : 0);
  }
}

}  // namespace lpdcs
