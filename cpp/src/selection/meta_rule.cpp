#include "selection/meta_rule.hpp"

#include "core/numeric.hpp"
#include "selection/meta_learning.hpp"

namespace lpdcs {

void MetaRule::check_size(const SetShape& shape) const {
  constexpr std::size_t kMaxMetaFeatures = 2000;
  Rule::check_size(shape);
  const std::size_t features = shape_for(shape.rows).features();
  require(features <= kMaxMetaFeatures, "k and Kp give ", features, " meta-features; the limit is ",
          kMaxMetaFeatures);
}

void MetaRule::learn(const SelectionSet& set, const Run& run) {
  weights_ = learn_meta_classifier(set, supports, options(), run);
}

Value MetaRule::learned() const { return Value::Fields{{"binned_weights", to_value(weights_)}}; }

void MetaRule::restore_learned(const Value& learned) {
  FieldReader reader("the meta-classifier", learned);
  reader("binned_weights", weights_);
  reader.finish();
}

void MetaRule::check(const SelectionSet& set) const {
  Rule::check(set);
  require(weights_.empty() ||
              (weights_.size() == shape_for(set.size()).features() + 1 && within_limits(weights_)),
          "the meta-classifier does not fit the method");
}

void MetaRule::reserve(const SelectionSet& set, RuleMemory& memory) const {
  memory.meta_features.reshape(shape_for(set.size()).features(), set.members());
}

void MetaRule::score(const Evidence& evidence, double* competences) const {
  Matrix& features = describe_members(evidence);
  discretize(features.cells);
  kernels().combine_rows(features[0], features.width, weights_.data(), features.count,
                         features.width, competences);
  for (std::size_t m = 0; m < features.width; ++m) {
    competences[m] = sigmoid(competences[m] + weights_.back());
  }
}

std::size_t MetaRule::values_for_host(const SelectionSet& set, std::size_t /*k*/) const {
  return weights_.empty() ? shape_for(set.size()).features() : 0;
}

void MetaRule::score_in_host(std::span<const Evidence> queries, const Host* host,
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
