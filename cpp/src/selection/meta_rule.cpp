#include "selection/meta_rule.hpp"

#include "core/numeric.hpp"

namespace lpdcs {

void MetaRule::check_size(const SetShape& shape) const {
  constexpr std::size_t kMaxMetaFeatures = 2000;
  Rule::check_size(shape);
  const std::size_t features = shape_for(shape.rows).features();
  require(features <= kMaxMetaFeatures, "k and Kp give ", features, " meta-features; the limit is ",
          kMaxMetaFeatures);
}

void MetaRule::learn(const SelectionSet& set, const Run& run) {
  classifier_ = learn_meta_classifier(set, supports, options(), run);
}

Value MetaRule::learned() const { return to_value(classifier_); }

void MetaRule::restore_learned(const Value& learned) {
  classifier_ = from_value<MetaClassifier>("the meta-classifier", learned);
}

void MetaRule::check(const SelectionSet& set) const {
  Rule::check(set);
  const auto& [weights, gaussian] = classifier_;
  const std::size_t features = shape_for(set.size()).features();
  require((weights.empty() || (weights.size() == features + 1 && within_limits(weights))) &&
              (!gaussian || gaussian->fits(features)),
          "the meta-classifier does not fit the method");
}

void MetaRule::reserve(const SelectionSet& set, RuleMemory& memory) const {
  memory.meta_features.reshape(shape_for(set.size()).features(), set.members());
}

void MetaRule::score(const QueryContext& query, double* competences) const {
  Matrix& features = describe_members(query);
  const auto& [weights, gaussian] = classifier_;
  if (gaussian) {
    gaussian->log_odds(features, competences);
  } else {
    discretize(features.cells);
    kernels().combine_rows(features[0], features.width, weights.data(), features.count,
                           features.width, competences);
  }
  const double bias = gaussian ? 0 : weights.back();
  for (std::size_t m = 0; m < features.width; ++m) competences[m] = sigmoid(competences[m] + bias);
}

std::size_t MetaRule::values_for_host(const SelectionSet& set, std::size_t /*k*/) const {
  const bool is_own = !classifier_.binned_weights.empty() || classifier_.gaussian;
  return is_own ? 0 : shape_for(set.size()).features();
}

void MetaRule::score_in_host(std::span<const QueryContext> queries, const Host* host,
                             double* competences) const {
  require_host(host != nullptr && host->score_meta);
  const SelectionSet& set = queries[0].set;
  Matrix examples(queries.size() * set.members(), shape_for(set.size()).features());
  for (std::size_t at = 0; at < queries.size(); ++at) {
    write_examples(describe_members(queries[at]), examples[at * set.members()]);
  }
  host->score_meta({examples.count, examples.width, examples[0]}, competences);
}

}  // namespace lpdcs
