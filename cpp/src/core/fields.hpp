// The names of every option and of every choice, which Python and the model file both use.
#pragma once

#include <array>
#include <string>
#include <string_view>

#include "core/checks.hpp"
#include "lpdcs/explanation.hpp"
#include "lpdcs/options.hpp"
#include "lpdcs/pool.hpp"

namespace lpdcs {

// In the order of each enum.
constexpr auto names_of(Method /*tag*/) {
  return std::array{"ola",
                    "lca",
                    "mcb",
                    "a-priori",
                    "a-posteriori",
                    "mla",
                    "rank",
                    "knora-e",
                    "knora-u",
                    "des-knn",
                    "des-p",
                    "knop",
                    "des-mi",
                    "des-clustering",
                    "rrc",
                    "des-kl",
                    "exponential",
                    "logarithmic",
                    "minimum-difference",
                    "meta-des",
                    "meta-des-oracle",
                    "static-selection",
                    "custom"};
}
constexpr auto names_of(Region /*tag*/) { return std::array{"knn", "knne", "auto"}; }
constexpr auto names_of(Pair /*tag*/) { return std::array{"nearest", "farthest"}; }
constexpr auto names_of(Filter /*tag*/) { return std::array{"none", "enn", "rng"}; }
constexpr auto names_of(EnnRule /*tag*/) { return std::array{"unanimous", "majority"}; }
constexpr auto names_of(Sampling /*tag*/) {
  return std::array{"bootstrap", "balanced", "random-balance"};
}
constexpr auto names_of(Voting /*tag*/) { return std::array{"hard", "soft"}; }
constexpr auto names_of(Pick /*tag*/) { return std::array{"best", "diff", "random", "all"}; }
constexpr auto names_of(Mode /*tag*/) { return std::array{"selection", "weighting", "hybrid"}; }
constexpr auto names_of(Diversity /*tag*/) { return std::array{"DF", "Q", "ratio"}; }
constexpr auto names_of(Link /*tag*/) {
  return std::array{"none", "logistic", "one-vs-rest", "modified-huber"};
}
constexpr auto names_of(Route /*tag*/) {
  return std::array{"neighbors", "local-pool", "unanimous", "selection", "experts"};
}

template <class Choice>
const char* name_of(Choice choice) {
  return names_of(choice).at(static_cast<std::size_t>(choice));
}

template <class Choice>
Choice parse_choice(std::string_view field, std::string_view name) {
  std::string known;
  std::size_t position = 0;
  for (const char* candidate : names_of(Choice{})) {
    if (name == candidate) return static_cast<Choice>(position);
    known.append(position++ == 0 ? "'" : ", '").append(candidate).append("'");
  }
  refuse(field, " must be one of ", known, ", got '", name, "'");
}

template <class Visit>
void for_each_field(LocalPoolOptions& options, Visit&& visit) {
  visit("k", options.k);
  visit("pool_size", options.pool_size);
  visit("method", options.method);
  visit("region", options.region);
  visit("pair", options.pair);
  visit("hardness_k", options.hardness_k);
  visit("hardness_threshold", options.hardness_threshold);
  visit("scale", options.scale);
}

template <class Visit>
void for_each_field(AdaptiveOptions& options, Visit&& visit) {
  visit("balanced", options.balanced);
  visit("class_weight", options.class_weight);
  visit("scale", options.scale);
  visit("seed", options.seed);
}

template <class Visit>
void for_each_field(FilterOptions& options, Visit&& visit) {
  visit("filter", options.filter);
  visit("k", options.k);
  visit("rule", options.rule);
}

template <class Visit>
void for_each_field(PerceptronOptions& options, Visit&& visit) {
  visit("n_estimators", options.n_estimators);
  visit("sampling", options.sampling);
  visit("seed", options.seed);
}

template <class Visit>
void for_each_field(SelectionOptions& options, Visit&& visit) {
  visit("method", options.method);
  visit("k", options.k);
  visit("region", options.region);
  visit("dfp", options.dfp);
  visit("dsel_filter", options.dsel_filter.filter);
  visit("filter_k", options.dsel_filter.k);
  visit("filter_rule", options.dsel_filter.rule);
  visit("hardness_threshold", options.hardness_threshold);
  visit("hardness_k", options.hardness_k);
  visit("voting", options.voting);
  visit("scale", options.scale);
  visit("seed", options.seed);
  visit("selection_method", options.selection_method);
  visit("diff_thresh", options.diff_thresh);
  visit("similarity_threshold", options.similarity_threshold);
  visit("mode", options.mode);
  visit("selection_threshold", options.selection_threshold);
  visit("pct_accuracy", options.pct_accuracy);
  visit("pct_diversity", options.pct_diversity);
  visit("more_diverse", options.more_diverse);
  visit("metric", options.metric);
  visit("alpha", options.alpha);
  visit("Kp", options.Kp);
  visit("Hc", options.Hc);
}

// A C++ caller can cast any number to an enum.
template <class Options>
void check_choices(Options options) {
  for_each_field(options, []<class Value>(const char* field, const Value& value) {
    if constexpr (std::is_enum_v<Value>) {
      require(static_cast<std::size_t>(value) < names_of(value).size(), field, " is out of range");
    }
  });
}

}  // namespace lpdcs
