#include "classifiers/selector.hpp"

#include "core/fields.hpp"

namespace lpdcs {
namespace {

// The region that DFP, the hardness test and explanations use when a rule weighs the whole set.
constexpr std::int64_t kUsualRegion = 7;

SelectionSet checked(SelectionSet set, const Rule& rule, const PoolEngine& pool) {
  set.check();
  require(pool.class_count() == set.targets.classes &&
              set.predictions.has_shape(set.size(), pool.size()) &&
              all_below(set.predictions.cells, set.targets.classes),
          "the pool does not fit the selection set");
  check_pool_suits(pool, rule);
  rule.check_size({set.size(), pool.size(), pool.class_count()});
  rule.check(set);
  return set;
}

}  // namespace

void check_pool_suits(const PoolEngine& pool, const Rule& rule) {
  const std::optional<std::size_t> member = pool.first_without_probabilities();
  if (!member) return;
  require(!rule.needs_probabilities(), "method '", name_of(rule.options().method),
          "' needs probabilities, but member ", *member, " has no predict_proba");
  require(rule.options().voting == Voting::hard, "soft voting needs probabilities, but member ",
          *member, " has no predict_proba");
}

Selector::Selector(std::unique_ptr<const Rule> rule, const Pool& pool, SelectionSet set,
                   const Run& run)
    : rule_(std::move(rule)),
      pool_(pool),
      set_(checked(std::move(set), *rule_, pool.engine())),
      k_(at_most(rule_->options().k.value_or(rule_->reads(kPotential) ? kUsualRegion : kMaxRows),
                 set_.size())),
      host_scores_(rule_->values_for_host(set_, k_) != 0),
      regions_(set_.points, set_.targets, rule_->options().region, k_, run) {
  const SelectionOptions& options = rule_->options();
  needs_region_ = rule_->reads(kRegion) || (rule_->reads(kPotential) && options.k) || options.dfp ||
                  options.hardness_threshold;
  needs_probabilities_ = options.voting == Voting::soft || rule_->reads_query_probabilities();
  asks_first_ = needs_probabilities_ || rule_->reads(kQueryLabels) || pool.engine().is_all_linear();
  if (rule_->reads(kProfiles)) {
    profiles_ = output_profiles(rule_->supports.probabilities, set_.members(), classes());
    const auto [region, k] = rule_->profile_search(k_);
    profile_regions_.emplace(profiles_, set_.targets, region, at_most(k, set_.size()), run);
  }
}

Value Selector::state() const {
  return Value::Fields{{"rows", to_value(rows())},
                       {"votes", to_value(set_.predictions)},
                       {"rule", rule_->state()},
                       {"pool", pool_.state()}};
}

std::shared_ptr<Selector> Selector::restore(const SelectionOptions& options, const Value& state) {
  FieldReader reader("the state", state);
  SelectionSet set;
  reader("rows", static_cast<StoredRows&>(set));
  reader("votes", set.predictions);
  std::unique_ptr<Rule> rule = rule_for(options);
  rule->restore(reader.take("rule"));
  const Pool pool(reader.take("pool"));
  reader.finish();
  return std::make_shared<Selector>(std::move(rule), pool, std::move(set), Run{});
}

std::string Selector::hosted_part() const {
  if (const auto member = pool_.engine().first_hosted()) return "member " + std::to_string(*member);
  return host_scores_ ? "the competence rule" : "";
}

void Selector::check_reads(const Schema& schema) const {
  require(pool_.feature_count() == schema.width(), "the pool does not fit the columns");
}

std::vector<std::string> Selector::member_names() const {
  std::vector<std::string> names;
  names.reserve(member_count());
  for (const Member& member : pool_.members()) {
    const char* kind = std::holds_alternative<LinearMember>(member) ? "linear model "
                       : std::holds_alternative<TreeMember>(member) ? "tree "
                                                                    : "model ";
    names.push_back(kind + std::to_string(names.size()));
  }
  return names;
}

TilePlan Selector::plan() const {
  const PoolEngine& pool = pool_.engine();
  const std::size_t per_member = (needs_probabilities_ ? classes() : 1) +
                                 (host_scores_ ? rule_->values_for_host(set_, k_) : 0);
  const bool calls_host = host_scores_ || pool.first_hosted();
  const std::size_t cells = (2 * k_) + classes() + set_.points.width + (per_member * pool.size());
  // The host knows rows by a range of the batch.
  return {pool.rows_per_ask(cells, calls_host),
          calls_host || !needs_region_ ? 0 : set_.points.cells.size()};
}

}  // namespace lpdcs
