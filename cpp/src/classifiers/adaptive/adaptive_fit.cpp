#include <algorithm>
#include <cmath>
#include <numbers>

#include "classifiers/adaptive/adaptive_pool.hpp"
#include "classifiers/adaptive/metric.hpp"
#include "core/checks.hpp"
#include "core/numeric.hpp"
#include "core/random.hpp"
#include "lpdcs/fit.hpp"

namespace lpdcs {
namespace {

// Everything but the index is learned from this many rows, so fitting is near-linear.
constexpr std::size_t kSampleRows = 2000;
// The weights' curvature is a square matrix over the classes.
constexpr std::size_t kMaxAdaptiveClasses = 1000;

void check(const AdaptiveOptions& options, const std::vector<std::size_t>& sizes) {
  require(sizes.size() <= kMaxAdaptiveClasses, "y has ", sizes.size(),
          " classes; the limit for the adaptive local pool is ", kMaxAdaptiveClasses);
  require(std::count(sizes.begin(), sizes.end(), 0) == 0, "every class needs a row");
  require(options.class_weight.empty() || options.class_weight.size() == sizes.size(),
          "class_weight needs one weight per class");
  for (const double weight : options.class_weight) {
    require_between("class_weight", weight, 0, kMaxMagnitude);
  }
}

// The first rows of each class, up to one cap for all, so that rare classes stay whole.
std::vector<std::int32_t> choose_sample(const Targets& targets, Random& random) {
  std::vector<std::size_t> sizes = targets.class_sizes();
  std::sort(sizes.begin(), sizes.end());
  std::size_t cap = 0;
  for (std::size_t i = 0, left = kSampleRows; i < sizes.size(); left -= sizes[i++]) {
    cap = left / (sizes.size() - i);
    if (sizes[i] > cap) break;
  }
  std::vector<std::int32_t> sample;
  std::vector<std::size_t> taken(targets.classes);
  for (std::int32_t row = 0; row < std::ssize(targets.of_row); ++row) {
    if (taken[targets[row]]++ < cap) sample.push_back(row);
  }
  random.shuffle(sample);
  return sample;
}

Matrix gather(const Matrix& points, std::span<const std::int32_t> rows, const Run& run) {
  Matrix gathered(rows.size(), points.width);
  parallel_for(run, "reading rows", rows.size(), rows_per_step(points.width),
               [&](std::size_t begin, std::size_t end) {
                 for (std::size_t i = begin; i < end; ++i) {
                   std::copy_n(points[rows[i]], points.width, gathered[i]);
                 }
               });
  return gathered;
}

Targets gather(const Targets& targets, std::span<const std::int32_t> rows) {
  Targets gathered;
  gathered.classes = targets.classes;
  gathered.of_row.reserve(rows.size());
  for (const std::int32_t row : rows) gathered.of_row.push_back(targets[row]);
  return gathered;
}

// Zero for a constant column. Without scaling, the columns keep their relative sizes.
std::vector<double> starting_weights(const AdaptivePool::State& state) {
  const Matrix& points = state.points;
  std::vector<double> weights(points.width);
  for (std::size_t f = 0; f < points.width; ++f) {
    for (std::size_t row = 0; row < points.count && weights[f] == 0; ++row) {
      if (std::abs(points[row][f]) > 0.5) {
        weights[f] = state.options.scale ? 1 : state.scaler.deviation[f];
      }
    }
  }
  const double largest = *std::max_element(weights.begin(), weights.end());
  if (state.options.scale || largest == 0) return weights;
  for (double& weight : weights) weight /= largest;
  const double typical = std::sqrt(dot(weights.data(), weights.data(), weights.size()) /
                                   static_cast<double>(weights.size()));
  for (double& weight : weights) weight /= typical;
  return weights;
}

// Learns the space and the trend from the sample, and returns its leave-one-out trend scores.
Matrix learn_space(AdaptivePool::State& state, std::span<const std::int32_t> sample, Omit omitted,
                   const Run& run) {
  Matrix rows = gather(state.points, sample, run);
  const Targets targets = gather(state.targets, sample);
  AdaptiveSpace& space = state.space = AdaptiveSpace::from_sample(rows);
  space.weights = starting_weights(state);
  if (omitted == Omit::ranks) {
    space.knots.assign(rows.width, {-std::numbers::sqrt3, std::numbers::sqrt3});
    space.ranks.assign(rows.width, {0, 1});
  }
  Matrix ranks(rows.count, rows.width);
  Matrix blended(rows.count, rows.width);
  for (std::size_t row = 0; row < rows.count; ++row) {
    space.blend(rows[row], ranks[row], blended[row]);
    space.weigh(blended[row], rows[row]);
  }
  if (omitted != Omit::metric) {
    space.weigh(learn_feature_weights(rows, targets.of_row, run).data(), space.weights.data());
  }
  Matrix trend_scores;
  state.trend = Trend::fit(blended, ranks, targets, space.weights, trend_scores);
  return trend_scores;
}

void silence(Omit omitted, std::span<double> per_expert) {
  for (std::size_t i = 0; i < per_expert.size() && omitted != Omit::nothing; ++i) {
    const std::size_t expert = i % kExperts;
    Omit kind = Omit::centroids;
    if (expert >= kRidgeExpert) kind = expert == kRidgeExpert ? Omit::ridge : Omit::trend;
    if (omitted == kind) per_expert[i] = 0;
  }
}

void move_into_space(const AdaptiveSpace& space, Matrix& points, const Run& run) {
  parallel_for(run, "ranking", points.count, rows_per_step(points.width),
               [&](std::size_t begin, std::size_t end) {
                 std::vector<double> ranks(points.width);
                 for (std::size_t row = begin; row < end; ++row) {
                   space.blend(points[row], ranks.data(), points[row]);
                   space.weigh(points[row], points[row]);
                 }
               });
}

}  // namespace

AdaptivePool::AdaptivePool(State state, std::span<const std::int32_t> sample,
                           const Matrix& trend_scores, Omit omitted, const Run& run)
    : state_(std::move(state)), trees_(state_.points, state_.targets, run) {
  Matrix scores(sample.size(), classes() * kExperts);
  std::vector<double> reaches(sample.size());
  parallel_for(run, "consulting the experts", sample.size(), plan().tile_rows,
               [&](std::size_t begin, std::size_t end) {
                 const std::span<const std::int32_t> selves = sample.subspan(begin, end - begin);
                 std::vector<const double*> queries;
                 for (const std::int32_t row : selves) queries.push_back(state_.points[row]);
                 const Scratch<LocalExperts> experts;
                 experts->search(trees_, classes(), state_.points.width, queries, selves);
                 for (std::size_t i = begin; i < end; ++i) {
                   reaches[i] = experts->measure(state_.points, state_.targets, i - begin,
                                                 queries[i - begin], scores[i]);
                   for (std::size_t label = 0; label < classes(); ++label) {
                     scores[i][(label * kExperts) + kTrendExpert] = trend_scores[i][label];
                   }
                 }
               });

  Blend& blend = state_.blend;
  blend.learn_floor(reaches);
  Targets targets = gather(state_.targets, sample);
  const std::vector<std::size_t> sampled = targets.class_sizes();
  for (std::size_t i = 0; i < sample.size(); ++i) {
    blend.normalize(reaches[i], scores.row(i));
    // A class's only row cannot be left out of it.
    if (sampled[targets[i]] == 1) targets.of_row[i] = -1;
  }
  silence(omitted, scores.cells);
  blend.learn_weights(scores, targets.of_row, run);
  silence(omitted, blend.weights);

  // The offsets have learned the sample's class shares. Exchange them for the wanted ones.
  const AdaptiveOptions& options = state_.options;
  for (std::size_t label = 0; label < classes(); ++label) {
    double wanted = options.balanced ? 1 : static_cast<double>(trees_[label].size());
    if (!options.class_weight.empty()) wanted *= std::max(options.class_weight[label], 1e-300);
    blend.offsets[label] += std::log(wanted / static_cast<double>(sampled[label]));
  }
}

Model fit_adaptive(const Rows& rows, const Labels& labels, const AdaptiveOptions& options,
                   const Run& run) {
  return fit_adaptive_without(Omit::nothing, rows, labels, options, run);
}

Model fit_adaptive_without(Omit omitted, const Rows& rows, const Labels& labels,
                           const AdaptiveOptions& options, const Run& run) {
  const Targets targets(labels);
  check(options, targets.class_sizes());
  Random random(options.seed);
  AdaptivePool::State state{.options = options, .points = read_labelled(rows, labels, run)};
  state.row_numbers = row_numbers(rows.count());
  random.shuffle(state.row_numbers);
  state.points = gather(state.points, state.row_numbers, run);
  state.targets = gather(targets, state.row_numbers);
  state.scaler = Scaler::fit_transform(state.points, true, run);

  const std::vector<std::int32_t> sample = choose_sample(state.targets, random);
  const Matrix trend_scores = learn_space(state, sample, omitted, run);
  move_into_space(state.space, state.points, run);
  return {std::make_shared<AdaptivePool>(std::move(state), sample, trend_scores, omitted, run),
          {labels.classes(), {}, {}}};
}

}  // namespace lpdcs
