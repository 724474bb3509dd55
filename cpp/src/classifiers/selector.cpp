#include "classifiers/selector.hpp"

#include "core/fields.hpp"
#include "selection/meta_features.hpp"

namespace lpdcs {
namespace {

// The region that DFP, the hardness test and explanations use when a rule weighs the whole set.
constexpr std::int64_t kUsualRegion = 7;

bool is_meta(const Rule& rule) { return rule.score == meta_competence; }

void check_tables(const Selector::State& state, const Rule& rule) {
  const SelectionSet& set = state.set;
  const PoolEngine& pool = state.pool.engine();
  const std::size_t rows = set.points.count;
  const std::size_t members = pool.size();
  const auto fits = [](const Matrix& table, bool used, std::size_t count, std::size_t width) {
    return used ? table.has_shape(count, width) && within_limits(table.cells) : table.count == 0;
  };
  require(pool.features() == set.points.width &&
              pool.classes().names.size() == set.targets.classes &&
              set.row_numbers.size() == rows && set.labels.has_shape(rows, members) &&
              all_below(set.labels.cells, set.targets.classes),
          "the pool does not fit the selection set");
  require(fits(set.probabilities, keeps_probabilities(rule, state.options.method, pool), rows,
               members * set.targets.classes) &&
              are_probabilities(set.probabilities.cells) &&
              fits(set.sources, !rule.sources.empty(), rows, rule.sources.size() * members),
          "the members' probabilities do not fit the method");
  const bool clustered = rule.has(kClusters);
  const std::size_t clusters = std::max<std::size_t>(set.centers.count, 1);
  require(fits(set.centers, clustered, clusters, set.points.width) &&
              fits(set.cluster_competences, clustered, clusters, members) &&
              fits(set.cluster_weights, clustered, clusters, members) &&
              are_probabilities(set.cluster_weights.cells),
          "the clusters do not fit the method");
  const std::size_t weights = is_meta(rule) ? MetaShape(set, state.options).features() + 1 : 0;
  require(set.meta_weights.empty() ||
              (set.meta_weights.size() == weights && within_limits(set.meta_weights)),
          "the meta-classifier does not fit the method");
}

Selector::State checked(Selector::State state) {
  check_options(state.options);
  check_training_set(state.set.points, state.set.targets);
  state.scaler.check(state.set.points.width);
  check_pool_suits(state.pool.engine(), state.options);
  check_tables(state, rule_for(state.options.method));
  return state;
}

}  // namespace

bool keeps_probabilities(const Rule& rule, Method method, const PoolEngine& pool) {
  return rule.has(kSetProbabilities) || rule.has(kProfiles) ||
         (method == Method::custom && !pool.first_without_probabilities());
}

void check_pool_suits(const PoolEngine& pool, const SelectionOptions& options) {
  const Rule rule = rule_for(options.method);
  if (const auto member = pool.first_without_probabilities()) {
    require(!rule.needs_probabilities(), "method '", name_of(options.method),
            "' needs probabilities, but member ", *member, " has no predict_proba");
    require(options.voting == Voting::hard, "soft voting needs probabilities, but member ", *member,
            " has no predict_proba");
  }
  const std::size_t width = profile_width(pool.size(), pool.classes().names.size());
  require(!rule.has(kProfiles) || width <= kMaxFeatures, "the output profiles have ", width,
          " values; the limit is ", kMaxFeatures);
}

Selector::Selector(State state, const Run& run)
    : state_(checked(std::move(state))),
      rule_(rule_for(state_.options.method)),
      host_scores_(rule_.score == nullptr || (is_meta(rule_) && state_.set.meta_weights.empty())),
      k_(at_most(state_.options.k.value_or(rule_.has(kPotential) ? kUsualRegion : kMaxRows),
                 state_.set.points.count)),
      regions_(state_.set.points, state_.set.targets, state_.options.region, k_, run) {
  const SelectionOptions& options = state_.options;
  const SelectionSet& set = state_.set;
  needs_region_ = rule_.has(kRegion) || (rule_.has(kPotential) && options.k) || options.dfp ||
                  options.hardness_threshold;
  needs_probabilities_ = options.voting == Voting::soft || rule_.has(kProfiles) ||
                         (options.method == Method::custom && set.probabilities.count != 0);
  asks_first_ =
      needs_probabilities_ || rule_.has(kQueryLabels) || state_.pool.engine().is_all_linear();
  if (rule_.has(kProfiles)) {
    profiles_ = output_profiles(set.probabilities, set.members(), classes());
    profile_regions_.emplace(profiles_, set.targets, is_meta(rule_) ? Region::knn : options.region,
                             is_meta(rule_) ? at_most(options.Kp, profiles_.count) : k_, run);
  }
}

TilePlan Selector::plan() const {
  const PoolEngine& pool = state_.pool.engine();
  std::size_t per_member = needs_probabilities_ ? classes() : 1;
  if (host_scores_) {
    per_member += is_meta(rule_) ? MetaShape(state_.set, state_.options).features() : k_;
  }
  const bool calls_host = host_scores_ || pool.first_hosted();
  const std::size_t cells = (2 * k_) + classes() + (per_member * pool.size());
  // The host knows rows by a range of the batch.
  return {pool.rows_per_ask(cells, calls_host), &state_.scaler,
          calls_host || !needs_region_ ? 0 : state_.set.points.cells.size()};
}

}  // namespace lpdcs
