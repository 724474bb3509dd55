// Every method's recipe.
#include <array>

#include "core/fields.hpp"
#include "selection/choosers.hpp"
#include "selection/cluster_rule.hpp"
#include "selection/competence.hpp"
#include "selection/custom_rule.hpp"
#include "selection/meta_rule.hpp"

namespace lpdcs {
namespace {

template <Source... Sources>
constexpr std::array<Source, sizeof...(Sources)> kSources{Sources...};

template <Source Chosen>
Recipe probabilistic(decltype(Recipe::choose) choose) {
  return {kPotential, potential_mean, choose, kSources<Chosen>};
}

Recipe recipe_for(Method method) {
  constexpr unsigned kRegionAndLabels = kRegion | kQueryLabels;
  switch (method) {
    case Method::ola:
      return {kRegion, local_accuracy, pick_one};
    case Method::lca:
    case Method::mcb:
      return {kRegionAndLabels, local_accuracy, pick_one};
    case Method::a_priori:
      return {kRegion, a_priori, pick_one, kSources<true_class_support>};
    case Method::a_posteriori:
      return {kRegionAndLabels | kSetProbabilities, a_posteriori, pick_one};
    case Method::mla:
      return {kRegionAndLabels, modified_local_accuracy, pick_one};
    case Method::rank:
      return {kRegion, on_region<leading_hits>, pick_one};
    case Method::knora_e:
      return {kRegion, on_region<leading_hits>, all_of_the_best};
    case Method::knora_u:
      return {kRegion, on_region<hit_count>, weigh_by_competence};
    case Method::des_knn:
      return {kRegion, on_region<overall_accuracy>, accurate_and_diverse};
    case Method::des_p:
      return {kRegion, on_region<overall_accuracy>, above_chance};
    case Method::knop:
      return {kProfiles, hits_on_profiles, weigh_by_competence};
    case Method::des_mi:
      return {kRegion, minority_weighted_accuracy, most_competent};
    case Method::des_clustering:
      return {0, on_region<overall_accuracy>, accurate_and_diverse};
    case Method::static_selection:
      return {0, on_region<overall_accuracy>, most_competent};
    case Method::rrc:
      return probabilistic<randomized_reference>(above_chance);
    case Method::des_kl:
      return probabilistic<signed_divergence>(above_zero);
    case Method::exponential:
      return probabilistic<exponential_support>(above_zero);
    case Method::logarithmic:
      return probabilistic<logarithmic_support>(above_zero);
    case Method::minimum_difference:
      return probabilistic<minimum_difference>(above_zero);
    case Method::meta_des:
      return {kRegion | kProfiles, nullptr, above_half, kSources<hit, true_class_support>};
    case Method::meta_des_oracle:
      return {kRegion | kProfiles, nullptr, above_half,
              kSources<hit, true_class_support, as_share<logarithmic_support>, randomized_reference,
                       as_share<minimum_difference>, certainty, as_share<exponential_support>,
                       as_share<signed_divergence>>};
    case Method::custom:
      return {kRegionAndLabels, nullptr, pick_or_threshold};
  }
  refuse("method is out of range");
}

void check_options(const SelectionOptions& options) {
  check_choices(options);
  require(options.region != Region::automatic, "region must be 'knn' or 'knne', got 'auto'");
  require_positive("k", options.k.value_or(1));
  require_positive("hardness_k", options.hardness_k.value_or(1));
  require_positive("the filter's k", options.dsel_filter.k);
  require_between("hardness_threshold", options.hardness_threshold.value_or(0), 0, 1);
  require_between("diff_thresh", options.diff_thresh, 0, 1);
  require_between("similarity_threshold", options.similarity_threshold, 0, 1);
  require_between("selection_threshold", options.selection_threshold.value_or(0), -kMaxMagnitude,
                  kMaxMagnitude);
  require_between(options.method == Method::static_selection ? "pct_classifiers" : "pct_accuracy",
                  options.pct_accuracy, 0, 1);
  require_between("pct_diversity", options.pct_diversity, 0, 1);
  require_between("alpha", options.alpha, 0, 100);
  require_between("Hc", options.Hc, 0, 1);
  require_positive("Kp", options.Kp);
}

}  // namespace

std::unique_ptr<Rule> rule_for(const SelectionOptions& options) {
  check_options(options);
  const Recipe recipe = recipe_for(options.method);
  switch (options.method) {
    case Method::des_clustering:
    case Method::static_selection:
      return std::make_unique<ClusterRule>(options, recipe);
    case Method::meta_des:
    case Method::meta_des_oracle:
      return std::make_unique<MetaRule>(options, recipe);
    case Method::custom:
      return std::make_unique<CustomRule>(options, recipe);
    default:
      return std::make_unique<Rule>(options, recipe);
  }
}

}  // namespace lpdcs
