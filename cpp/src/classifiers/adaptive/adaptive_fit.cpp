#include <algorithm>
#include <cmath>

#include "classifiers/adaptive/adaptive_pool.hpp"
#include "classifiers/adaptive/metric.hpp"
#include "classifiers/adaptive/sample.hpp"
#include "core/fields.hpp"
#include "core/numeric.hpp"
#include "input/extent.hpp"
#include "lpdcs/fit.hpp"

namespace lpdcs {
namespace {

constexpr std::size_t kMetricRows = 1000;

void check(const AdaptiveOptions& options, const std::vector<std::size_t>& sizes) {
  // The weights' curvature is a square matrix over the classes.
  constexpr std::size_t kMostClasses = 1000;
  require(sizes.size() <= kMostClasses, "y has ", sizes.size(),
          " classes; the limit for the adaptive local pool is ", kMostClasses);
  require(std::count(sizes.begin(), sizes.end(), 0) == 0, "every class needs a row");
  require(options.class_weight.empty() || options.class_weight.size() == sizes.size(),
          "class_weight needs one weight per class");
  for (const double weight : options.class_weight) {
    require_between("class_weight", weight, 0, kMaxMagnitude);
  }
}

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
  Trainer(StoredRows rows, const AdaptiveOptions& options, const Run& run)
      : options_(options), run_(run) {
    state_->experts = Experts::of_kinds(options.experts);
    state_->rows = count_copies(std::move(rows), point_of_row_);
    sample_ = choose_sample(stored_.targets, options.seed);
    for (const std::int32_t row : sample_) {
      held_out_.labels.push_back(stored_.targets[row]);
      held_out_.weights.push_back(state_->rows.share(row));
    }
  }

  std::shared_ptr<AdaptivePool> train(const Scaler& scaler) && {
    const Matrix trend_scores = learn_space(scaler);
    move_into_space();
    ClassIndexes trees(stored_.points, stored_.targets, run_);
    consult_experts(trees, trend_scores);
    learn_blend();
    return std::make_shared<AdaptivePool>(options_, std::move(state_), std::move(trees));
  }

 private:
  std::size_t classes() const { return stored_.targets.classes; }

  // Learns the space and the trend from the sample, and returns its leave-one-out trend scores.
  Matrix learn_space(const Scaler& scaler) {
    Matrix points(sample_.size(), stored_.points.width);
    gather_rows(stored_.points, sample_, points[0]);
    RankSpace& space = state_->space = RankSpace::from_sample(points, options_.ranks, run_);
    space.weights = starting_weights(stored_.points, scaler, options_.scale, run_);
    Matrix ranks(points.count, points.width);
    Matrix blended(points.count, points.width);
    parallel_for(run_, "ranking", points.count, rows_per_step(points.width),
                 [&](std::size_t begin, std::size_t end) {
                   space.place(points[begin], end - begin,
                               {ranks[begin], blended[begin], points[begin]});
                 });
    if (options_.learn_metric) learn_metric(points);

    std::vector<std::int32_t> groups;
    groups.reserve(sample_.size());
    for (const std::int32_t row : sample_) groups.push_back(point_of_row_[row]);
    Matrix scores;
    state_->trend = Trend::fit({blended, ranks, held_out_.labels, held_out_.weights, groups},
                               classes(), space.weights, scores);
    return scores;
  }

  // A point with several classes would be its own nearest enemy, so only its commonest takes part.
  void learn_metric(const Matrix& points) {
    std::vector<double>& weights = state_->space.weights;
    std::vector<std::int32_t> varying = row_numbers(points.width);
    std::erase_if(varying, [&](std::int32_t f) { return weights[f] == 0; });
    Matrix used(std::min(points.count, kMetricRows), varying.size());
    std::vector<ClassIndex> labels;
    for (std::size_t i = 0; i < points.count && labels.size() < kMetricRows; ++i) {
      if (held_out_.weights[i] <= 0.5) continue;
      for (std::size_t f = 0; f < used.width; ++f) used[labels.size()][f] = points[i][varying[f]];
      labels.push_back(held_out_.labels[i]);
    }
    if (labels.size() < 2 || varying.empty()) return;
    const std::vector<double> factors = learn_feature_weights(used, labels, run_);
    for (std::size_t f = 0; f < used.width; ++f) weights[varying[f]] *= factors[f];
  }

  void move_into_space() {
    Matrix& points = stored_.points;
    parallel_for(run_, "ranking", points.count, rows_per_step(points.width, 256),
                 [&](std::size_t begin, std::size_t end) {
                   Matrix ranks(end - begin, points.width);
                   state_->space.place(points[begin], end - begin,
                                       {ranks[0], points[begin], points[begin]});
                 });
  }

  void consult_experts(const ClassIndexes& trees, const Matrix& trend_scores) {
    const Experts& experts = state_->experts;
    const LocalExperts::Sources sources{experts, state_->rows, trees};
    Matrix& scores = held_out_.scores;
    scores.reshape(sample_.size(), classes() * experts.size());
    std::vector<double> reaches(sample_.size());
    const auto step = [&](std::size_t begin, std::size_t end) {
      std::vector<const double*> queries;
      for (std::size_t i = begin; i < end; ++i) queries.push_back(stored_.points[sample_[i]]);
      const Scratch<LocalExperts> local;
      local->search(sources, queries, true);
      for (std::size_t i = begin; i < end; ++i) {
        reaches[i] = local->measure(sources, i - begin, queries[i - begin], scores[i]);
        place_trend(experts, trend_scores.row(i), scores[i]);
      }
    };
    parallel_for(run_, "consulting the experts", sample_.size(),
                 trees[0].queries_per_step(classes() * experts.class_rows), step);
    state_->blend.learn_floor(reaches);
    for (std::size_t i = 0; i < sample_.size(); ++i) {
      state_->blend.normalize(experts, reaches[i], scores.row(i));
    }
  }

  void learn_blend() {
    const std::vector<std::size_t> sizes = stored_.targets.class_sizes();
    std::vector<double> sampled(classes());
    for (std::size_t i = 0; i < sample_.size(); ++i) {
      sampled[held_out_.labels[i]] += held_out_.weights[i];
      // A class's only row cannot be left out of it.
      if (sizes[held_out_.labels[i]] == 1) held_out_.weights[i] = 0;
    }
    Blend& blend = state_->blend;
    blend.offsets = learn_weights(held_out_, state_->experts, run_);

    // The offsets have learned the sample's class shares. Exchange them for the true ones.
    const std::vector<double> masses = class_masses(state_->rows);
    for (std::size_t label = 0; label < classes(); ++label) {
      blend.offsets[label] += std::log(masses[label] / sampled[label]);
    }
    if (!state_->rows.counts.empty()) blend.experts_rows = learn_experts_rows(sizes);
    if (!options_.balanced && options_.class_weight.empty()) return;
    for (std::size_t label = 0; label < classes(); ++label) {
      const double weight = options_.class_weight.empty() ? 1 : options_.class_weight[label];
      blend.class_factors.push_back(std::max(weight, 1 / kMaxMagnitude) /
                                    (options_.balanced ? masses[label] : 1));
    }
  }

  // The amount that best predicts each copy of a point from the others and from the experts.
  double learn_experts_rows(const std::vector<std::size_t>& sizes) const {
    constexpr int kUsualPower = 1;
    constexpr int kPowers = 8;
    const CountedRows& rows = state_->rows;
    std::vector<double> sampled(classes());
    for (const ClassIndex label : held_out_.labels) ++sampled[label];
    std::array<double, (2 * kPowers) + 1> evidence{};
    const auto amount = [](int at) { return std::ldexp(1.0, kUsualPower + at - kPowers); };
    std::vector<double> said(classes());
    for (std::size_t i = 0; i < sample_.size(); ++i) {
      const std::int32_t row = sample_[i];
      const ClassIndex label = held_out_.labels[i];
      state_->blend.probabilities(state_->experts, held_out_.scores[i], said);
      const double copies = rows.counts[row] * static_cast<double>(sizes[label]) / sampled[label];
      for (int at = 0; at < std::ssize(evidence); ++at) {
        const double own = (amount(at) * std::max(said[label], 1e-9)) + rows.counts[row] - 1;
        evidence[at] += copies * std::log(own / (amount(at) + rows.totals[row] - 1));
      }
    }
    // A few repeated rows should not decide it alone.
    for (int at = 0; at < std::ssize(evidence); ++at) evidence[at] -= std::abs(at - kPowers);
    return amount(static_cast<int>(argmax(evidence.data(), evidence.size())));
  }

  const AdaptiveOptions& options_;
  const Run& run_;
  std::unique_ptr<AdaptivePool::State> state_ = std::make_unique<AdaptivePool::State>();
  StoredRows& stored_ = state_->rows.stored;
  std::vector<std::int32_t> point_of_row_;
  std::vector<std::int32_t> sample_;
  HeldOutScores held_out_;  // Of the sample.
};

}  // namespace

Model fit_adaptive(const Rows& rows, const Labels& labels, const AdaptiveOptions& options,
                   const Run& run) {
  check(options, Targets(labels).class_sizes());
  TrainingSet set = read_training_set(rows, labels, true, run);
  auto classifier = Trainer(std::move(set.rows), options, run).train(set.input.space.scaler);
  return Model({std::move(set.input), std::move(classifier), labels.classes()});
}

}  // namespace lpdcs
