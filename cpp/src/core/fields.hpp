// The names of the fields of the public structs, which parameters and the model file both use.
#pragma once

#include "core/records.hpp"

namespace lpdcs {

template <class Visit>
void for_each_field(Classes& classes, Visit&& visit) {
  visit("names", classes.names);
  visit("are_integers", classes.are_integers);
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
  visit("experts", options.experts);
  visit("ranks", options.ranks);
  visit("learn_metric", options.learn_metric);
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
  visit("meta_classifier", options.meta_classifier);
}

// A C++ caller can cast any number to an enum.
template <class Options>
void check_choices(Options options) {
  for_each_field(options, []<class Field>(const char* field, const Field& value) {
    if constexpr (std::is_enum_v<Field>) {
      require(static_cast<std::size_t>(value) < names_of(value).size(), field, " is out of range");
    }
  });
}

}  // namespace lpdcs
