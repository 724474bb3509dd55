#include "lpdcs/model.hpp"

#include <charconv>

#include "classifiers/classifier.hpp"
#include "core/checks.hpp"
#include "core/numeric.hpp"

namespace lpdcs {
namespace {

struct Votes : Matrix {};

// Any of the three may be null. Each is indexed by the row's place in the batch.
struct Outputs {
  ClassIndex* indices = nullptr;
  double* probabilities = nullptr;
  Explanation* explanations = nullptr;
};

void classify_tile(const Classifier& classifier, const QueryTile& queries, const Outputs& out,
                   const Host* host) {
  const std::size_t classes = classifier.classes();
  const Scratch<Votes> votes;
  votes->reset(queries.rows.size(), classes, 0);
  std::vector<Explanation> explanations(out.explanations != nullptr ? votes->count : 0);
  classifier.classify({queries, *votes, out.indices != nullptr,
                       explanations.empty() ? nullptr : explanations.data(), host});

  for (std::size_t i = 0; i < votes->count; ++i) {
    const std::size_t row = queries.rows[i];
    const std::span<double> shares = votes->row(i);
    normalize(shares);
    const auto winner = static_cast<ClassIndex>(argmax(shares.data(), classes));
    if (out.indices != nullptr) out.indices[row] = winner;
    if (out.probabilities != nullptr) {
      std::copy(shares.begin(), shares.end(), out.probabilities + (row * classes));
    }
    if (out.explanations != nullptr) {
      explanations[i].label = winner;
      explanations[i].probabilities.assign(shares.begin(), shares.end());
      out.explanations[row] = std::move(explanations[i]);
    }
  }
}

void classify(const Classifier& classifier, const Rows& rows, const Outputs& out, const Run& run) {
  check_width(rows, classifier.scaler().mean.size());
  require(out.indices != nullptr || out.probabilities != nullptr || out.explanations != nullptr,
          "the output is a null pointer");
  const auto visit = [&](const QueryTile& tile) { classify_tile(classifier, tile, out, run.host); };
  for_each_tile(rows, classifier.plan(), run, "predicting", std::cref(visit));
}

}  // namespace

struct Model::Data {
  std::shared_ptr<const Classifier> classifier;
  Description description;
  std::vector<Label> labels;
};

Model::Model(std::shared_ptr<const Classifier> classifier, Description description) {
  require(classifier != nullptr, "the classifier is a null pointer");
  const auto data = std::make_shared<Data>(Data{std::move(classifier), std::move(description), {}});
  data_ = data;
  const Classes& classes = data->description.classes;
  const std::size_t names = data->description.feature_names.size();
  require(classes.names.size() == data->classifier->classes(), "there must be one name per class");
  require(names == 0 || names == feature_count(), "there must be one name per feature, or none");
  for (const std::string& name : classes.names) {
    const auto index = static_cast<ClassIndex>(data->labels.size());
    std::int64_t number = index;
    if (classes.are_integers) std::from_chars(name.data(), name.data() + name.size(), number);
    data->labels.push_back({index, number, name});
  }
}

Label Model::predict_one(const Row& row) const {
  ClassIndex index = 0;
  predict(row, &index);
  return data_->labels[index];
}

void Model::predict_proba_one(const Row& row, double* probabilities) const {
  predict_proba(row, probabilities);
}

void Model::predict(const Rows& rows, ClassIndex* indices, const Run& run) const {
  classify(classifier(), rows, {.indices = indices}, run);
}

void Model::predict_proba(const Rows& rows, double* probabilities, const Run& run) const {
  classify(classifier(), rows, {.probabilities = probabilities}, run);
}

std::vector<Label> Model::predict(const Rows& rows, const Run& run) const {
  std::vector<ClassIndex> indices(rows.count());
  predict(rows, indices.data(), run);
  std::vector<Label> labels;
  labels.reserve(indices.size());
  for (const ClassIndex index : indices) labels.push_back(data_->labels[index]);
  return labels;
}

std::vector<double> Model::predict_proba(const Rows& rows, const Run& run) const {
  std::vector<double> probabilities(rows.count() * class_count());
  predict_proba(rows, probabilities.data(), run);
  return probabilities;
}

std::vector<Explanation> Model::explain(const Rows& rows, const Run& run) const {
  std::vector<Explanation> explanations(rows.count());
  classify(classifier(), rows, {.explanations = explanations.data()}, run);
  return explanations;
}

std::size_t Model::feature_count() const { return classifier().scaler().mean.size(); }
std::size_t Model::class_count() const { return data_->labels.size(); }
const std::vector<Label>& Model::classes() const { return data_->labels; }
const Description& Model::description() const { return data_->description; }
std::vector<double> Model::hardness() const { return classifier().hardness(); }
std::vector<double> Model::feature_weights() const { return classifier().feature_weights(); }

const Classifier& Model::classifier() const { return *data_->classifier; }

Model Model::described(Description description) const {
  return {data_->classifier, std::move(description)};
}

}  // namespace lpdcs
