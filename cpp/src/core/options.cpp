// Options as named parameters, and the defaults of each selection method.
#include "core/fields.hpp"

namespace lpdcs {
namespace {

bool weighs_all_rows_by_distance(Method method) {
  using enum Method;
  return method == rrc || method == des_kl || method == exponential || method == logarithmic ||
         method == minimum_difference;
}

}  // namespace

template <class Options>
Options options_from(const Parameters& given) {
  const Value record = given;
  FieldReader reader("the parameters", record, Absent::unchanged);
  Options options;
  if constexpr (std::is_same_v<Options, SelectionOptions>) {
    reader("method", options.method);
    options = SelectionOptions(options.method);
  }
  for_each_field(options, reader);
  reader.finish();
  return options;
}

template <class Options>
Parameters parameters_of(const Options& options) {
  check_choices(options);
  return std::get<Parameters>(to_value(options).held);
}

template LocalPoolOptions options_from(const Parameters&);
template AdaptiveOptions options_from(const Parameters&);
template FilterOptions options_from(const Parameters&);
template PerceptronOptions options_from(const Parameters&);
template SelectionOptions options_from(const Parameters&);
template Parameters parameters_of(const LocalPoolOptions&);
template Parameters parameters_of(const AdaptiveOptions&);
template Parameters parameters_of(const FilterOptions&);
template Parameters parameters_of(const PerceptronOptions&);
template Parameters parameters_of(const SelectionOptions&);

SelectionOptions::SelectionOptions(Method chosen) : method(chosen) {
  if (method == Method::a_priori || method == Method::a_posteriori || method == Method::mcb) {
    selection_method = Pick::diff;
  }
  if (weighs_all_rows_by_distance(method)) k.reset();
  if (method == Method::des_mi) pct_accuracy = 0.4;
  if (method == Method::des_clustering) pct_diversity = 0.33;
  if (method == Method::meta_des) meta_classifier = NaiveBayes::gaussian;
  if (method == Method::meta_des_oracle) mode = Mode::hybrid;
}

SelectionOptions SelectionOptions::fire_des(Method chosen) {
  SelectionOptions options(chosen);
  options.k = 7;
  options.dsel_filter.filter = Filter::enn;
  options.region = Region::knne;
  options.dfp = true;
  return options;
}

}  // namespace lpdcs
