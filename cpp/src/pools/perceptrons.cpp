#include <algorithm>
#include <cmath>

#include "core/eigen.hpp"
#include "core/fields.hpp"
#include "core/numeric.hpp"
#include "core/parallel.hpp"
#include "core/random.hpp"
#include "input/training_set.hpp"
#include "pools/pool_engine.hpp"

namespace lpdcs {
namespace {

constexpr int kMaxEpochs = 100;
// Training ends after this many epochs that fail to lower the number of mistakes.
constexpr int kPatience = 2;
// A Perceptron is set by its last mistakes, so a larger sample would only take longer.
constexpr std::size_t kMostDraws = 100'000;
// One number is fitted, so this many rows are plenty.
constexpr std::size_t kCalibrationRows = 512;
constexpr int kMostNewtonSteps = 30;
// The calibrated slope stays within these, in units of the scores' spread.
constexpr double kLeastSlope = 1e-3;
constexpr double kGreatestSlope = 1e3;
constexpr double kSlopeTolerance = 1e-2;
// Enough that the threads finish at about the same time.
constexpr std::size_t kSharesPerThread = 5;

using RowsByClass = std::vector<std::vector<std::int32_t>>;

// One member's training rows. `label` counts only the classes that have rows.
struct Draw {
  std::int32_t row;
  ClassIndex label;
};

std::vector<Draw> draw_sample(const RowsByClass& by_class, const std::vector<Draw>& all,
                              Sampling sampling, Random& random) {
  std::vector<Draw> sample;
  const std::size_t size = std::min(all.size(), kMostDraws);
  sample.reserve(size + by_class.size());
  const auto draw_from = [&](std::size_t label) {
    const std::vector<std::int32_t>& rows = by_class[label];
    sample.push_back({rows[random.below(rows.size())], static_cast<ClassIndex>(label)});
  };
  for (std::size_t label = 0; label < by_class.size(); ++label) draw_from(label);

  if (sampling == Sampling::bootstrap) {
    while (sample.size() < size) sample.push_back(all[random.below(all.size())]);
  } else {
    // Normalized exponential draws are uniform over all possible class shares.
    std::vector<double> shares(by_class.size(), 1.0);
    if (sampling == Sampling::random_balance) {
      for (double& share : shares) share = 1e-12 - std::log(1 - random.uniform());
    }
    normalize(shares);
    const auto free_rows = static_cast<double>(size - by_class.size());
    for (std::size_t label = 0; label < by_class.size(); ++label) {
      for (long left = std::lround(shares[label] * free_rows); left > 0; --left) draw_from(label);
    }
  }
  random.shuffle(sample);
  return sample;
}

// Copies the drawn rows side by side, so that every epoch reads memory in order.
void gather(const Matrix& points, std::vector<Draw>& sample, Matrix& drawn) {
  drawn.reshape(sample.size(), points.width);
  for (std::int32_t i = 0; i < std::ssize(sample); ++i) {
    __builtin_prefetch(points[sample[std::min<std::size_t>(i + 16, sample.size() - 1)].row]);
    const double* row = points[std::exchange(sample[i].row, i)];
    for (std::size_t f = 0; f < points.width; ++f) drawn[i][f] = row[f];
  }
}

class Perceptron {
 public:
  Perceptron(const Matrix& points, std::size_t classes)
      : points_(points),
        weights_(RowMajor::Zero(classes == 2 ? 1 : classes, points.width)),
        biases_(Eigen::VectorXd::Zero(weights_.rows())),
        scores_(weights_.rows()) {}

  void train(std::span<const Draw> sample, const Job& job) {
    constexpr std::size_t kProductsPerStep = 1 << 24;
    const std::size_t step = divide_up(kProductsPerStep, weights_.size());
    std::size_t fewest = sample.size() + 1;
    for (int epoch = 0, stale = 0; epoch < kMaxEpochs && stale < kPatience && fewest > 0; ++epoch) {
      std::size_t mistakes = 0;
      for (std::size_t first = 0; first < sample.size(); first += step) {
        job.checkpoint();
        for (const Draw& draw : sample.subspan(first, std::min(step, sample.size() - first))) {
          mistakes += is_binary() ? learn_binary(draw) : learn_multiclass(draw);
        }
      }
      stale = mistakes < fewest ? 0 : stale + 1;
      fewest = std::min(fewest, mistakes);
    }
  }

  // Platt scaling with no intercept: the positive factor on the scores that minimizes log loss.
  void calibrate(std::span<const Draw> sample) {
    const Eigen::Index classes = is_binary() ? 2 : scores_.size();
    const Eigen::Index count = std::ssize(sample);
    Eigen::ArrayXXd scores = Eigen::ArrayXXd::Zero(count, classes);
    // Platt's softened targets keep the slope finite on separable data.
    Eigen::ArrayXd sizes = Eigen::ArrayXd::Zero(classes);
    for (const Draw& draw : sample) ++sizes[draw.label];
    double expected = 0;
    for (Eigen::Index i = 0; i < count; ++i) {
      score(sample[i]);
      scores.row(i).tail(scores_.size()) = scores_.transpose();
      scores.row(i) -= scores.row(i).maxCoeff();
      const double doubt = 1 / (sizes[sample[i].label] + static_cast<double>(classes));
      expected += (doubt * scores.row(i).sum()) +
                  ((1 - (doubt * static_cast<double>(classes))) * scores(i, sample[i].label));
    }
    const double spread = -scores.mean();
    if (spread <= 0) return;

    // Newton's method from zero rises to the optimum.
    double slope = 0;
    for (int step = 0; step < kMostNewtonSteps; ++step) {
      const Eigen::ArrayXXd odds = (slope * scores).exp();
      const Eigen::ArrayXd total = odds.rowwise().sum();
      const Eigen::ArrayXd mean = (odds * scores).rowwise().sum() / total;
      const double curvature =
          ((odds * scores.square()).rowwise().sum() / total - mean.square()).sum();
      const double change = (expected - mean.sum()) / (curvature + 1e-300);
      slope = std::clamp(slope + change, kLeastSlope / spread, kGreatestSlope / spread);
      if (change < kSlopeTolerance * slope) break;
    }
    weights_ *= slope;
    biases_ *= slope;
  }

  LinearMember member(const Scaler& scaler, const std::vector<ClassIndex>& classes) const {
    LinearMember raw{classes,
                     {weights_.data(), weights_.data() + weights_.size()},
                     {biases_.begin(), biases_.end()},
                     Link::logistic};
    for (std::size_t i = 0; i < raw.biases.size(); ++i) {
      scaler.unscale(&raw.weights[i * points_.width], raw.biases[i]);
    }
    return raw;
  }

  bool is_binary() const { return weights_.rows() == 1; }

 private:
  Eigen::Map<const Eigen::RowVectorXd> point(const Draw& draw) const {
    return {points_[draw.row], weights_.cols()};
  }

  void score(const Draw& draw) {
    for (Eigen::Index i = 0; i < scores_.size(); ++i) {
      scores_[i] = weights_.row(i).dot(point(draw)) + biases_[i];
    }
  }

  void push(Eigen::Index score, double step, const Draw& draw) {
    weights_.row(score) += step * point(draw);
    biases_[score] += step;
  }

  // Each returns 1 after a mistake.
  int learn_binary(const Draw& draw) {
    const double sign = (2 * draw.label) - 1;
    if (sign * (weights_.row(0).dot(point(draw)) + biases_[0]) > 0) return 0;
    push(0, sign, draw);
    return 1;
  }

  int learn_multiclass(const Draw& draw) {
    score(draw);
    const double own = std::exchange(scores_[draw.label], -kInfinity);
    Eigen::Index rival = 0;
    if (own > scores_.maxCoeff(&rival)) return 0;
    push(draw.label, 1, draw);
    push(rival, -1, draw);
    return 1;
  }

  const Matrix& points_;
  RowMajor weights_;
  Eigen::VectorXd biases_;
  Eigen::VectorXd scores_;
};

}  // namespace

Pool train_perceptrons(const Rows& rows, const Labels& labels, const PerceptronOptions& options,
                       const Run& run) {
  check_choices(options);
  require_between("n_estimators", options.n_estimators, 1, kMaxMembers);
  check_pool_size(options.n_estimators, labels.classes().names.size());
  TrainingSet set = read_training_set(rows, labels, true, run);
  const Matrix& points = set.rows.points;
  const Scaler& scaler = set.input.space.scaler;

  RowsByClass by_class;
  std::vector<ClassIndex> classes;
  std::vector<Draw> all(points.count);
  for (const std::vector<std::int32_t>& of_class : set.rows.targets.rows_by_class()) {
    if (of_class.empty()) continue;
    for (const std::int32_t row : of_class) {
      all[row] = {row, static_cast<ClassIndex>(classes.size())};
    }
    classes.push_back(set.rows.targets[of_class[0]]);
    by_class.push_back(of_class);
  }

  std::vector<Member> members(options.n_estimators);
  Job job(run, "training Perceptrons", members.size());
  const auto train = [&](std::size_t member, Matrix& drawn) {
    Random random(options.seed);
    std::vector<Draw> sample = draw_sample(by_class, all, options.sampling, random.mix(member));
    gather(points, sample, drawn);
    Perceptron perceptron(drawn, classes.size());
    if (classes.size() > 1) {
      perceptron.train(sample, job);
      perceptron.calibrate(std::span(sample).first(std::min(sample.size(), kCalibrationRows)));
    }
    return perceptron.member(scaler, classes);
  };
  // Several members share one buffer, since fresh pages can cost more than the training does.
  const std::size_t together =
      divide_up(members.size(), kSharesPerThread * static_cast<std::size_t>(run.threads));
  job.execute(together, [&](std::size_t begin, std::size_t end) {
    Matrix drawn;
    for (std::size_t member = begin; member < end; ++member) members[member] = train(member, drawn);
  });
  return pool_behind(set.input.schema, std::move(set.input.space.encoding), std::move(members),
                     labels.classes());
}

}  // namespace lpdcs
