// Every parameter, under its Python name (`seed` is `random_state`). docs/methods.md explains them.
#pragma once

#include <cstdint>
#include <optional>
#include <vector>

#include "lpdcs/value.hpp"

namespace lpdcs {

enum class Method : std::uint8_t {
  ola,
  lca,
  mcb,
  a_priori,
  a_posteriori,
  mla,
  rank,
  knora_e,
  knora_u,
  des_knn,
  des_p,
  knop,
  des_mi,
  des_clustering,
  rrc,
  des_kl,
  exponential,
  logarithmic,
  minimum_difference,
  meta_des,
  meta_des_oracle,
  static_selection,
  custom,
};

enum class Region : std::uint8_t { knn, knne, automatic };
enum class Pair : std::uint8_t { nearest, farthest };
enum class Filter : std::uint8_t { none, enn, rng };
enum class EnnRule : std::uint8_t { unanimous, majority };
enum class Sampling : std::uint8_t { bootstrap, balanced, random_balance };
enum class Voting : std::uint8_t { hard, soft };
enum class Pick : std::uint8_t { best, diff, random, all };
enum class Mode : std::uint8_t { selection, weighting, hybrid };
enum class Diversity : std::uint8_t { double_fault, q_statistic, error_ratio };
enum class NaiveBayes : std::uint8_t { multinomial, gaussian };
enum class ExpertKind : std::uint8_t { centroid, ridge, trend, boosted, member, smooth };

struct LocalPoolOptions {
  std::int64_t k = 7;
  std::int64_t pool_size = 7;
  Method method = Method::lca;  ///< ola, lca or mcb.
  Region region = Region::automatic;
  Pair pair = Pair::nearest;
  std::optional<std::int64_t> hardness_k;  ///< Defaults to k.
  double hardness_threshold = 0.0;
  bool scale = true;
};

struct AdaptiveOptions {
  bool balanced = false;             ///< Treat all classes as equally common.
  std::vector<double> class_weight;  ///< A factor on each class's odds, or none.
  bool scale = true;
  std::int64_t seed = 0;

  // The rest leave a part of the method out, to measure what it adds.
  std::vector<ExpertKind> experts{ExpertKind::centroid, ExpertKind::ridge, ExpertKind::trend,
                                  ExpertKind::smooth};
  bool ranks = true;
  bool learn_metric = true;
};

struct FilterOptions {
  Filter filter = Filter::enn;
  std::int64_t k = 3;                 ///< ENN only.
  EnnRule rule = EnnRule::unanimous;  ///< ENN only.
};

struct PerceptronOptions {
  std::int64_t n_estimators = 100;
  Sampling sampling = Sampling::bootstrap;
  std::int64_t seed = 0;
};

struct SelectionOptions {
  /// The defaults of one method, the same as its Python class has.
  explicit SelectionOptions(Method chosen = Method::knora_e);

  /// FIRE-DES++: ENN, the K-NNE region and DFP.
  static SelectionOptions fire_des(Method chosen = Method::knora_e);

  Method method;
  std::optional<std::int64_t> k = 7;  ///< Empty for the whole selection set.
  Region region = Region::knn;
  bool dfp = false;
  FilterOptions dsel_filter{Filter::none};
  std::optional<double> hardness_threshold;
  std::optional<std::int64_t> hardness_k;
  Voting voting = Voting::hard;
  bool scale = true;
  std::int64_t seed = 0;

  // Each of the rest is read by a few methods only.
  Pick selection_method = Pick::best;
  double diff_thresh = 0.1;
  double similarity_threshold = 0.7;
  Mode mode = Mode::selection;
  std::optional<double> selection_threshold;
  double pct_accuracy = 0.5;
  double pct_diversity = 0.3;
  bool more_diverse = true;
  Diversity metric = Diversity::double_fault;
  double alpha = 0.9;
  std::int64_t Kp = 5;
  double Hc = 1.0;
  /// Method::meta_des defaults to gaussian. META-DES.Oracle is always multinomial.
  NaiveBayes meta_classifier = NaiveBayes::multinomial;
};

/// Any of the five kinds of options above: the defaults, with `given` in their place. An unknown
/// name or a value of the wrong type throws std::invalid_argument.
template <class Options>
Options options_from(const Parameters& given);

/// Every option, by name.
template <class Options>
Parameters parameters_of(const Options& options);

}  // namespace lpdcs
