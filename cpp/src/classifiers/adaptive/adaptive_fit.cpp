#include "classifiers/adaptive/trainer.hpp"

namespace lpdcs {
namespace {

void check(const AdaptiveOptions& options, std::size_t classes) {
  // The weights' curvature is a square matrix over the classes.
  constexpr std::size_t kMostClasses = 1000;
  require(classes <= kMostClasses, "y has ", classes,
          " classes; the limit for the adaptive local pool is ", kMostClasses);
  require(options.class_weight.empty() || options.class_weight.size() == classes,
          "class_weight needs one weight per class");
  for (const double weight : options.class_weight) {
    require_between("class_weight", weight, 0, kMaxMagnitude);
  }
}

DistinctSet read_set(const Rows& rows, const Targets& targets, std::span<const double> class_values,
                     const AdaptiveExtras& extras, const Run& run) {
  const std::vector<std::int64_t>& groups = extras.groups;
  require(groups.empty() || std::ranges::min(groups) != std::ranges::max(groups),
          "groups has only one group, so no row could be judged by another");
  const Schema known = extras.pool ? extras.pool->engine().state().schema : Schema();
  return read_distinct_set(rows, targets, {extras.weights, groups, class_values}, run, known);
}

}  // namespace

Boosted Boosted::from_record(const Value& record) {
  Boosted boosted;
  FieldReader reader("the boosted trees", record);
  reader("folds", boosted.folds);
  reader("gains", boosted.gains);
  reader.finish();
  return boosted;
}

Model fit_adaptive(const Rows& rows, const Labels& labels, const AdaptiveOptions& options,
                   const Run& run, const AdaptiveExtras& extras) {
  check(options, labels.classes().names.size());
  check_lengths(rows, labels);
  require(!extras.pool || extras.pool->classes().names == labels.classes().names,
          "the pool's classes are not those of y");
  DistinctSet set = read_set(rows, Targets(labels), {}, extras, run);
  require(std::ranges::count(set.rows.targets.class_sizes(), 0) == 0,
          "every class needs a row whose weight is above zero");
  auto classifier = train_adaptive(set, nullptr, options, extras, run);
  return Model({std::move(set.input), std::move(classifier), labels.classes()});
}

Model fit_adaptive_regressor(const Rows& rows, const std::vector<double>& targets,
                             const AdaptiveOptions& options, const Run& run,
                             const AdaptiveExtras& extras) {
  require(!options.balanced && options.class_weight.empty(), "a quantity has no classes to weigh");
  check_shape(rows.count(), rows.width());
  require(rows.count() == targets.size(), "X has ", rows.count(), " rows, but y has ",
          targets.size(), " values");
  require(!extras.pool || extras.pool->classes().names.size() == 1,
          "the members of a regressor's pool must have one output");
  const StandardTargets standard(targets, extras.weights);
  DistinctSet set = read_set(rows, standard.bins, standard.bin_values, extras, run);
  auto regressor = train_adaptive(set, &standard, options, extras, run);
  return Model({std::move(set.input), std::move(regressor), {}});
}

}  // namespace lpdcs
