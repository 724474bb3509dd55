#include "classifiers/adaptive/trainer.hpp"

#include <algorithm>
#include <cmath>

#include "classifiers/adaptive/calibration.hpp"
#include "classifiers/adaptive/equal_rows.hpp"
#include "classifiers/adaptive/importances.hpp"
#include "classifiers/adaptive/metric.hpp"
#include "classifiers/adaptive/search_plan.hpp"
#include "classifiers/adaptive/trend_fit.hpp"
#include "core/numeric.hpp"

namespace lpdcs {
namespace {

// A search among this few rows is too cheap to be worth avoiding, or the rows to be worth dropping.
constexpr std::size_t kFewRows = 2000;
constexpr std::size_t kMostScores = 16'000;  // Judged rows times classes.

// Zero for a constant feature. Without scaling, the others keep their relative sizes.
std::vector<double> starting_weights(const Matrix& points, const Scaler& scaler, bool scale,
                                     const Run& run) {
  std::vector<double> weights;
  for (const Extent& extent : extents_of(points, run)) {
    const double size = scale ? 1 : scaler.deviation[weights.size()];
    weights.push_back(extent.range() > 0 ? size : 0);
  }
  const double largest = *std::max_element(weights.begin(), weights.end());
  if (scale || largest == 0) return weights;
  for (double& weight : weights) weight /= largest;
  const double typical = std::sqrt(dot(weights.data(), weights.data(), weights.size()) /
                                   static_cast<double>(weights.size()));
  for (double& weight : weights) weight /= typical;
  return weights;
}

class Trainer {
 public:
  Trainer(DistinctSet& set, const AdaptiveOptions& options, const Run& run)
      : set_(set), options_(options), run_(run), split_(set, options.seed) {
    state_->rows = count_rows(set, weights_);
    data_.weights = weights_;
    state_->experts = Experts::for_classes(options.experts);
    // Each judged row costs a search of every class.
    const std::size_t most = std::clamp(kMostScores / data_.outputs(), kFewRows, kMostScores / 2);
    judged_ = sample_of(split_.held_out(), most);
  }

  void set_quantity(const StandardTargets& targets, std::span<const double> weights) {
    given_ = {targets.values, {weights}, set_.place_of_row};
    quantity_ = &state_->quantity.emplace(
        Quantity{targets.center, targets.unit, {}, mean_values(given_, stored_.size())});
    quantity_->targets.reserve(stored_.size());
    for (const std::int32_t row : stored_.row_numbers) {
      quantity_->targets.push_back(targets.given[row]);
    }
    data_.values = quantity_->values;
    state_->experts = Experts::for_quantity(options_.experts);
  }

  void add_members(const Pool& pool, std::span<const std::string> names) {
    require(names.size() == pool.members().size(), "there must be one name per member");
    for (std::size_t member = 0; member < names.size(); ++member) {
      state_->experts.list.push_back({.kind = ExpertKind::member,
                                      .member = member,
                                      .name = names[member],
                                      .gain = global_gain()});
    }
    pool.engine().check_reads(set_.input.schema);
    pool_ = &pool.engine();
    state_->pool.emplace(pool_->state()).schema = Schema();
  }

  std::shared_ptr<AdaptivePool> train() && {
    Experts& experts = state_->experts;
    if (may_boost()) {
      experts.list.push_back(
          {.kind = ExpertKind::boosted, .corrects = quantity_ != nullptr, .gain = global_gain()});
    }
    experts.check();
    CrossValidation validation(data_, judged_, experts, run_);
    if (pool_ != nullptr) validation.score_members(*pool_, stored_, set_.place_of_row, quantity_);
    learn_space();
    validation.score_trend(learn_trend(), state_->trend, state_->space);
    // For a quantity, the trees correct the trend, and local experts correct both. Trees for
    // classes cost more, so they come last, when it is known what they have to beat.
    if (quantity_ != nullptr) {
      boost(stored_.points, kInfinity, validation);
      quantity_->residuals = validation.mean_residuals();
    }
    const Matrix standardized = stored_.points;
    if (stored_.size() > kFewRows && options_.learn_metric) temper_metric(standardized, validation);
    move_into_space(standardized);
    std::optional<ClassIndexes> indexes(std::in_place, stored_.points, stored_.targets, run_);
    validation.score_local_experts(state_->rows, *indexes, state_->blend);
    Stack stack = learn_stack(validation.scores, candidates(), nullptr, run_);
    if (quantity_ == nullptr && boost(standardized, stack.mean_loss, validation)) {
      stack = learn_stack(validation.scores, candidates(), &stack, run_);
    }

    learn_blend(validation, std::move(stack));
    if (quantity_ != nullptr) calibrate(*state_, *quantity_, validation, judged_, given_, run_);
    state_->blend.usual_scores = usual_scores(validation.scores);
    state_->importances =
        column_importances(*state_, validation.scores, split_gains_, set_.input.space.encoding);
    drop_idle_experts();
    if (state_->blend.never_searches() && quantity_ == nullptr) {
      indexes.reset();
      keep_rows_for_explanations();
    }
    return std::make_shared<AdaptivePool>(options_, std::move(state_), std::move(indexes));
  }

 private:
  // The Expert::gain of trees and members.
  double global_gain() const { return quantity_ != nullptr ? 1.5 : 2; }

  // The experts that have held-out scores.
  std::vector<std::int32_t> candidates() const {
    std::vector<std::int32_t> scored = row_numbers(state_->experts.size());
    std::erase_if(scored, [&](std::int32_t at) {
      return state_->boosted.empty() && state_->experts.list[at].kind == ExpertKind::boosted;
    });
    return scored;
  }

  std::vector<std::int32_t> sample_of(std::vector<std::int32_t> rows, std::size_t most) const {
    return choose_sample(std::move(rows), stored_.targets, most, options_.seed);
  }

  // Each fold's trees need rows to stop by.
  bool may_boost() const {
    std::vector<bool> is_judged(split_.count);
    for (const std::int32_t row : judged_) is_judged[split_.folds[row]] = true;
    return run_.host != nullptr && run_.host->boost && std::ranges::count(is_judged, false) == 0;
  }

  // Returns whether the host gave any trees.
  bool boost(const Matrix& points, double loss, CrossValidation& validation) {
    if (!may_boost()) return false;
    const std::vector<ClassIndex>& labels = stored_.targets.of_row;
    const std::vector<double> targets = quantity_ != nullptr
                                            ? validation.mean_residuals()
                                            : std::vector<double>(labels.begin(), labels.end());
    Boosted boosted = run_.host->boost({{points.count, points.width, points[0]},
                                        data_.outputs(),
                                        targets.data(),
                                        weights_.data(),
                                        {split_.count, points.count, split_.folds.data()},
                                        loss});
    if (boosted.folds.empty()) return false;
    require(boosted.folds.size() == split_.count && within_limits(boosted.gains),
            "the host must boost one model for each fold, with finite gains");
    validation.score_trees(boosted.folds, points);
    spread_unseen_categories(boosted.folds, set_.input.space.encoding);
    state_->boosted.emplace_back(mean_of(std::move(boosted.folds)));
    split_gains_ = std::move(boosted.gains);
    return true;
  }

  void learn_space() {
    const std::vector<std::int32_t> sample =
        sample_of(row_numbers(stored_.size()), rows_for_metric(stored_.points.width));
    Matrix points(std::min(sample.size(), kFewRows), stored_.points.width);
    gather_rows(stored_.points, std::span(sample).first(points.count), points[0]);
    RankSpace& space = state_->space = RankSpace::from_sample(points, options_.ranks, run_);
    space.weights = first_weights_ =
        starting_weights(stored_.points, set_.input.space.scaler, options_.scale, run_);
    if (options_.learn_metric) learn_metric(space, data_, sample, run_);
  }

  // Returns its held-out scores.
  Matrix learn_trend() {
    Trend& trend = state_->trend = shape_trend(state_->space);
    std::vector<std::int32_t> others = row_numbers(stored_.size());
    for (const std::int32_t row : judged_) others[row] = -1;
    std::erase(others, -1);
    const std::size_t wanted =
        std::max(rows_that_help(trend, data_.outputs()), judged_.size() + kFewRows);
    std::vector<std::int32_t> rows = sample_of(std::move(others), wanted - judged_.size());
    rows.insert(rows.begin(), judged_.begin(), judged_.end());
    return fit_trend(trend, state_->space, data_, rows, judged_.size(), run_);
  }

  // The metric was learned among a sample, where neighbors are farther apart than among all rows.
  // Close up, other features may matter, so it is halved while held-out rows gain by that.
  void temper_metric(const Matrix& standardized, const CrossValidation& validation) {
    constexpr std::size_t kTrialScores = 3000;
    constexpr double kLeastGain = 1;  // In nats, over all trial rows.
    CrossValidation trial =
        validation.shortened(std::clamp<std::size_t>(kTrialScores / data_.outputs(), 500, 1500));
    std::vector<double>& weights = state_->space.weights;
    const std::vector<double> learned = weights;
    std::vector<double> best;
    double lowest = kInfinity;
    for (const double power : {1.0, 0.5, 0.0}) {
      for (std::size_t f = 0; f < weights.size(); ++f) {
        weights[f] = std::pow(learned[f], power) * std::pow(first_weights_[f], 1 - power);
      }
      move_into_space(standardized);
      trial.score_local_experts(state_->rows, {stored_.points, stored_.targets, run_},
                                state_->blend);
      const double loss = learn_stack(trial.scores, candidates(), nullptr, run_).loss;
      if (!best.empty() && loss > lowest - kLeastGain) break;
      lowest = loss;
      best = weights;
    }
    weights = std::move(best);
  }

  void move_into_space(const Matrix& standardized) {
    Matrix& points = stored_.points;
    parallel_for(run_, "ranking", points.count, rows_per_step(points.width, 256),
                 [&](std::size_t begin, std::size_t end) {
                   Matrix ranks(end - begin, points.width);
                   state_->space.place(standardized[begin], end - begin,
                                       {ranks[0], points[begin], points[begin]});
                 });
  }

  void learn_blend(const CrossValidation& validation, Stack stack) {
    const HeldOutScores& held_out = validation.scores;
    Experts& experts = state_->experts;
    SearchPlan plan{std::move(stack)};
    CountFit counts;
    if (!state_->rows.counts.empty() && quantity_ == nullptr) {
      counts = learn_from_counts(state_->rows, judged_, validation.stands_for, held_out, plan.full);
    }
    if ((stored_.size() > kFewRows || !state_->boosted.empty()) && !judged_.empty()) {
      plan =
          plan_searches(std::move(plan.full), held_out, experts, candidates(), counts.gains, run_);
    }
    for (std::size_t at = 0; at < experts.size(); ++at) {
      experts.list[at].weight = plan.full.weights[at];
      experts.list[at].quick_weight = plan.quick.weights.empty() ? 0 : plan.quick.weights[at];
    }
    Blend& blend = state_->blend;
    blend.offsets = std::move(plan.full.offsets);
    blend.quick_offsets = std::move(plan.quick.offsets);
    // Only a search finds the rows that equal a query.
    blend.easy_doubt = quantity_ != nullptr && !state_->rows.counts.empty() ? 0 : plan.easy_doubt;
    blend.experts_rows = counts.experts_rows;
    blend.prior.resize(data_.outputs());
    const double total = std::accumulate(weights_.begin(), weights_.end(), 0.0);
    for (std::size_t row = 0; row < stored_.size(); ++row) {
      blend.prior[stored_.targets[row]] += weights_[row] * data_.value(row);
    }
    for (double& mean : blend.prior) mean /= total;
    weigh_classes(blend.prior);
  }

  void weigh_classes(std::span<const double> shares) {
    if (!options_.balanced && options_.class_weight.empty()) return;
    for (std::size_t label = 0; label < shares.size(); ++label) {
      const double weight = options_.class_weight.empty() ? 1 : options_.class_weight[label];
      const double factor = weight / (options_.balanced ? shares[label] : 1);
      state_->blend.class_factors.push_back(std::clamp(factor, 1 / kMaxMagnitude, kMaxMagnitude));
    }
  }

  void keep_rows_for_explanations() {
    std::vector<std::int32_t> kept = sample_of(row_numbers(stored_.size()), kFewRows);
    std::ranges::sort(kept);
    state_->rows.keep(kept);
  }

  // Where none has any weight, one stays.
  void drop_idle_experts() {
    const std::vector<Expert> all = std::exchange(state_->experts.list, {});
    const std::vector<double> usual = std::exchange(state_->blend.usual_scores, {});
    std::vector<std::int32_t> kept = row_numbers(all.size());
    std::erase_if(kept,
                  [&](std::int32_t at) { return all[at].weight + all[at].quick_weight == 0; });
    if (kept.empty()) kept.push_back(0);
    for (const std::int32_t at : kept) state_->experts.list.push_back(all[at]);
    for (std::size_t first = 0; first < usual.size(); first += all.size()) {
      for (const std::int32_t at : kept) state_->blend.usual_scores.push_back(usual[first + at]);
    }
    if (quantity_ == nullptr) state_->experts.search_no_more_than_needed();
    if (!state_->experts.has(ExpertKind::boosted)) state_->boosted = {};
    if (!state_->experts.has(ExpertKind::trend)) state_->trend = {};
  }

  DistinctSet& set_;
  const AdaptiveOptions& options_;
  const Run& run_;
  Split split_;
  std::unique_ptr<AdaptivePool::State> state_ = std::make_unique<AdaptivePool::State>();
  StoredRows& stored_ = state_->rows.stored;
  std::vector<double> weights_;
  FitData data_{stored_.points, stored_.targets, {}, {}, set_.points, split_, !set_.groups.empty()};
  std::vector<std::int32_t> judged_;   // The held-out rows that the blend is learned from.
  std::vector<double> first_weights_;  // Of each feature, before the metric was learned.
  std::vector<double> split_gains_;    // Of each feature, in the boosted trees.
  Quantity* quantity_ = nullptr;
  GivenRows given_;
  const PoolEngine* pool_ = nullptr;
};

}  // namespace

std::shared_ptr<AdaptivePool> train_adaptive(DistinctSet& set, const StandardTargets* targets,
                                             const AdaptiveOptions& options,
                                             const AdaptiveExtras& extras, const Run& run) {
  Trainer trainer(set, options, run);
  if (targets != nullptr) trainer.set_quantity(*targets, extras.weights);
  if (extras.pool) trainer.add_members(*extras.pool, extras.member_names);
  return std::move(trainer).train();
}

}  // namespace lpdcs
