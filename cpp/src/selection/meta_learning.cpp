#include "selection/meta_learning.hpp"

#include <algorithm>
#include <cmath>

#include "core/eigen.hpp"
#include "core/random.hpp"
#include "selection/meta_features.hpp"
#include "selection/regions.hpp"
#include "selection/swarm.hpp"

namespace lpdcs {
namespace {

// Larger selection sets are sampled, which keeps training linear in their size.
constexpr std::size_t kMostRows = 10'000;
constexpr std::size_t kMostSwarmRows = 400;
constexpr std::size_t kMostStoredValues = 50'000'000;

using RowList = std::vector<std::int32_t>;

// Multinomial naive Bayes with add-one smoothing, as a linear function of the counts.
class BinnedBayes {
 public:
  explicit BinnedBayes(std::size_t features) : totals_(Eigen::ArrayXXd::Ones(features, 2)) {}

  void add(const Matrix& features, const double* is_right) {
    const Eigen::Map<const RowMajor> counts(features[0], totals_.rows(), features.width);
    const Eigen::Map<const Eigen::VectorXd> right(is_right, counts.cols());
    const Eigen::ArrayXd when_right = counts * right;
    totals_.col(1) += when_right;
    totals_.col(0) += counts.rowwise().sum().array() - when_right;
    examples_ += Eigen::Array2d(static_cast<double>(right.size()) - right.sum(), right.sum());
  }

  // The log odds of being right: a weight per feature, zero outside the mask, then a bias.
  std::vector<double> weights(const Mask& mask) const {
    std::vector<double> weights(mask.size() + 1);
    if (examples_.minCoeff() == 0) {
      // Nothing tells members apart, so all get the same competence.
      weights.back() = std::log((examples_[1] + 1) / (examples_[0] + 1));
      return weights;
    }
    Eigen::Array2d sums(0, 0);
    for (Eigen::Index f = 0; f < totals_.rows(); ++f) {
      if (mask[f]) sums += totals_.row(f).transpose();
    }
    for (Eigen::Index f = 0; f < totals_.rows(); ++f) {
      if (mask[f]) weights[f] = std::log(totals_(f, 1) / sums[1] / (totals_(f, 0) / sums[0]));
    }
    weights.back() = std::log(examples_[1] / examples_[0]);
    return weights;
  }

 private:
  Eigen::ArrayXXd totals_;
  Eigen::Array2d examples_{0, 0};
};

// Treats rows of the selection set as queries, each left out of its own regions.
class MetaExamples {
 public:
  MetaExamples(const SelectionSet& set, const Supports& supports, const SelectionOptions& options,
               const Run& run)
      : set_(set),
        supports_(supports),
        options_(options),
        run_(run),
        shape_(set, supports, options),
        profiles_(output_profiles(supports.probabilities, set.members(), set.targets.classes)),
        by_features_(set.points, run),
        by_profile_(profiles_, run) {}

  // Calls visit(meta-features, each member's hit as 0 or 1) for each row, in order.
  template <class Visit>
  void for_each(std::span<const std::int32_t> rows, const Visit& visit) const {
    RuleMemory memory;
    Table<Neighbor> regions;
    Table<Neighbor> similar;
    in_steps(run_, "meta-training", rows.size(), kMaxQueries,
             [&](std::size_t begin, std::size_t end) {
               const auto some = rows.subspan(begin, end - begin);
               by_features_.search_others(some, shape_.neighbors, regions);
               by_profile_.search_others(some, shape_.profiles, similar);
               for (std::size_t i = 0; i < some.size(); ++i) {
                 const std::int32_t row = some[i];
                 visit(describe_members({set_, supports_, options_, set_.points[row],
                                         regions.row(i), similar.row(i), set_.predictions[row],
                                         supports_.probabilities[row], memory}),
                       supports_.sources[row]);
               }
             });
  }

  std::size_t features() const { return shape_.features(); }

 private:
  const SelectionSet& set_;
  const Supports& supports_;
  const SelectionOptions& options_;
  const Run& run_;
  MetaShape shape_;
  Matrix profiles_;
  Index by_features_;
  Index by_profile_;
};

BinnedBayes train_binned(const MetaExamples& examples, std::span<const std::int32_t> rows) {
  BinnedBayes model(examples.features());
  examples.for_each(rows, [&](Matrix& features, const double* is_right) {
    discretize(features.cells);
    model.add(features, is_right);
  });
  return model;
}

GaussianBayes train_gaussian(const MetaExamples& examples, std::span<const std::int32_t> rows) {
  GaussianLearner learner(examples.features());
  examples.for_each(rows, [&](const Matrix& features, const double* is_right) {
    learner.add(features, is_right);
  });
  return learner.model();
}

// Held-out examples, on which a meta-classifier is compared with the Oracle.
class OracleDistance {
 public:
  OracleDistance(const MetaExamples& examples, std::span<const std::int32_t> rows) {
    const Eigen::Index count = std::ssize(rows);
    Eigen::Index next = 0;
    examples.for_each(rows, [&](Matrix& features, const double* is_right) {
      const auto members = static_cast<Eigen::Index>(features.width);
      examples_.resize(count * members, static_cast<Eigen::Index>(features.count));
      oracle_.resize(examples_.rows());
      discretize(features.cells);
      examples_.middleRows(next, members) =
          Eigen::Map<const Eigen::MatrixXd>(features[0], members, examples_.cols()).cast<float>();
      oracle_.segment(next, members) =
          Eigen::Map<const Eigen::ArrayXd>(is_right, members).cast<float>();
      next += members;
    });
  }

  double operator()(const std::vector<double>& weights) const {
    Eigen::ArrayXf odds =
        Eigen::ArrayXf::Constant(oracle_.size(), static_cast<float>(weights.back()));
    for (Eigen::Index f = 0; f < examples_.cols(); ++f) {
      if (weights[f] != 0) odds += static_cast<float>(weights[f]) * examples_.col(f).array();
    }
    return std::sqrt((odds.logistic() - oracle_).square().mean());
  }

 private:
  Eigen::MatrixXf examples_;
  Eigen::ArrayXf oracle_;
};

// The rows on which the largest share of votes is below Hc. If they hold only hits or only
// misses, all rows.
RowList contested_rows(const SelectionSet& set, const RowList& rows, double consensus) {
  RowList contested;
  std::size_t hits = 0;
  std::vector<std::size_t> votes(set.targets.classes);
  for (const std::int32_t row : rows) {
    std::size_t most = 0;
    for (const ClassIndex label : set.predictions.row(row)) most = std::max(most, ++votes[label]);
    if (static_cast<double>(most) / static_cast<double>(set.members()) < consensus) {
      contested.push_back(row);
      hits += votes[set.targets[row]];
    }
    for (const ClassIndex label : set.predictions.row(row)) votes[label] = 0;
  }
  return hits == 0 || hits == contested.size() * set.members() ? rows : contested;
}

// A limit of `most` leaves at least two, so that they can be halved.
std::span<const std::int32_t> first_rows(const RowList& rows, std::size_t most) {
  return std::span(rows).first(std::min(rows.size(), std::max<std::size_t>(most, 2)));
}

void train_host(const MetaExamples& examples, std::span<const std::int32_t> rows,
                std::size_t members, const Host& host) {
  Matrix table(rows.size() * members, examples.features());
  std::vector<std::uint8_t> correct;
  examples.for_each(rows, [&](const Matrix& described, const double* is_right) {
    write_examples(described, table[correct.size()]);
    for (std::size_t m = 0; m < members; ++m) correct.push_back(is_right[m] != 0 ? 1 : 0);
  });
  host.train_meta({table.count, table.width, table[0]}, correct.data());
}

}  // namespace

void write_examples(const Matrix& features, double* examples) {
  for (std::size_t m = 0; m < features.width; ++m) {
    for (std::size_t f = 0; f < features.count; ++f) *examples++ = features[f][m];
  }
}

MetaClassifier learn_meta_classifier(const SelectionSet& set, const Supports& supports,
                                     const SelectionOptions& options, const Run& run) {
  const MetaShape shape(set, supports, options);
  if (set.size() == 1) return {std::vector<double>(shape.features() + 1)};
  Random random(shape.is_oracle ? options.seed : 0);
  RowList rows = row_numbers(set.points.count);
  if (shape.is_oracle || rows.size() > kMostRows) random.shuffle(rows);
  const RowList contested = contested_rows(set, rows, options.Hc);
  const std::size_t storable = kMostStoredValues / (shape.features() * set.members());

  const MetaExamples examples(set, supports, options, run);
  if (run.host != nullptr && run.host->train_meta) {
    const auto used = first_rows(contested, std::min(kMostRows, storable));
    train_host(examples, set.as_given({used.begin(), used.end()}), set.members(), *run.host);
    return {};
  }
  if (options.meta_classifier == NaiveBayes::gaussian && !shape.is_oracle) {
    return {{}, train_gaussian(examples, first_rows(contested, kMostRows))};
  }
  Mask mask(shape.features(), true);
  if (shape.is_oracle && contested.size() >= 2) {
    const std::size_t most = std::min(kMostSwarmRows, storable);
    const auto used = first_rows(contested, most);
    const BinnedBayes model = train_binned(examples, used.first(used.size() / 2));
    const OracleDistance fitness(examples, used.subspan(used.size() / 2));
    const OracleDistance validation(examples, first_rows(rows, most));
    mask = search_masks(
        mask.size(), [&](const Mask& tried) { return fitness(model.weights(tried)); },
        [&](const Mask& tried) { return validation(model.weights(tried)); }, random, run);
  }
  return {train_binned(examples, first_rows(contested, kMostRows)).weights(mask)};
}

}  // namespace lpdcs
