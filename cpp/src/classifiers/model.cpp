#include "classifiers/model.hpp"

#include <charconv>

#include "classifiers/shapley.hpp"
#include "core/checks.hpp"
#include "core/numeric.hpp"
#include "input/background.hpp"

namespace lpdcs {
namespace {

struct Votes : Matrix {};

// Any of the three may be null. Each is indexed by the row's place in the batch.
struct Outputs {
  ClassIndex* indices = nullptr;
  double* probabilities = nullptr;
  Explanation* explanations = nullptr;
};

void classify_tile(const InputStage& input, const Classifier& classifier, const QueryTile& queries,
                   const Outputs& out, const Host* host) {
  const std::size_t classes = classifier.classes();
  const bool has_classes = classifier.kind() != ModelKind::regression;
  const Scratch<Votes> votes;
  votes->cells.reserve(2);  // For an interval, so that any first query warms the thread.
  votes->reset(queries.rows.size(), classes, 0);
  std::vector<Explanation> explanations(out.explanations != nullptr ? votes->count : 0);
  classifier.classify({queries, input.schema, *votes, out.indices != nullptr,
                       explanations.empty() ? nullptr : explanations.data(), host});

  for (std::size_t i = 0; i < votes->count; ++i) {
    const std::size_t row = queries.rows[i];
    const std::span<double> shares = votes->row(i);
    if (has_classes) normalize(shares);
    const auto winner = static_cast<ClassIndex>(argmax(shares.data(), classes));
    if (out.indices != nullptr) out.indices[row] = winner;
    if (out.probabilities != nullptr) {
      std::copy(shares.begin(), shares.end(), out.probabilities + (row * classes));
    }
    if (out.explanations != nullptr) {
      explanations[i].label = winner;
      explanations[i].probabilities.assign(shares.begin(), shares.end());
      for (Hyperplane& plane : explanations[i].hyperplanes) {
        input.space.scaler.unscale(plane.weights.data(), plane.bias);
      }
      out.explanations[row] = std::move(explanations[i]);
    }
  }
}

void classify(const InputStage& input, const Classifier& classifier, const Rows& rows,
              const Outputs& out, const Run& run) {
  check_width(rows, input.schema.width());
  require(out.indices != nullptr || out.probabilities != nullptr || out.explanations != nullptr,
          "the output is a null pointer");
  const auto visit = [&](const QueryTile& tile) {
    classify_tile(input, classifier, tile, out, run.host);
  };
  for_each_tile(rows, &input, classifier.plan(), run, "predicting", std::cref(visit));
}

void require_classifier(ModelKind kind) {
  require(kind != ModelKind::regression,
          "this model predicts a number, and has no classes: use predict_values");
}

void require_regressor(ModelKind kind) {
  require(kind == ModelKind::regression, "this model predicts a class, and no number: use predict");
}

// For rows that are codes already, and belong to no batch.
void predict_codes(const InputStage& input, const Classifier& classifier, const Matrix& codes,
                   const Job& job, const Host* host, double* probabilities) {
  struct Memory {
    Matrix placed;
    std::vector<std::size_t> rows;
    std::vector<const double*> points;
  };
  const Scratch<Memory> memory;
  input.space.place(codes, memory->placed);
  memory->rows.resize(codes.count);
  memory->points.resize(codes.count);
  for (std::size_t row = 0; row < codes.count; ++row) {
    memory->rows[row] = row;
    memory->points[row] = memory->placed[row];
  }
  classify_tile(input, classifier, {memory->rows, codes, memory->points, &job},
                {.probabilities = probabilities}, host);
}

}  // namespace

Model::Model(Parts parts) {
  const StoredRows& stored = parts.classifier->rows();
  parts.input.check(stored.points.width);
  const bool has_classes = parts.classifier->kind() != ModelKind::regression;
  require(parts.classes.names.size() == (has_classes ? stored.targets.classes : 0),
          "there must be one name per class");
  parts.classifier->check_reads(parts.input.schema);
  check_background(parts.input.schema, parts.input.background);
  std::vector<std::string> members = parts.classifier->member_names();
  require(parts.member_names.empty() || parts.member_names.size() == members.size(),
          "there must be one name per member, or none");
  if (!parts.member_names.empty()) members = parts.member_names;
  Description description{std::move(parts.classes), parts.input.schema.names(),
                          std::move(parts.notes), std::move(parts.member_names)};
  const auto data = std::make_shared<Data>(Data{std::move(parts.input),
                                                std::move(parts.classifier),
                                                std::move(description),
                                                {},
                                                std::move(members)});
  data_ = data;
  const Classes& classes = data->description.classes;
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
  require_classifier(kind());
  classify(data_->input, *data_->classifier, rows, {.indices = indices}, run);
}

void Model::predict_proba(const Rows& rows, double* probabilities, const Run& run) const {
  require_classifier(kind());
  classify(data_->input, *data_->classifier, rows, {.probabilities = probabilities}, run);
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

double Model::predict_value(const Row& row) const {
  double value = 0;
  predict_values(row, &value);
  return value;
}

void Model::predict_values(const Rows& rows, double* values, const Run& run) const {
  require_regressor(kind());
  classify(data_->input, *data_->classifier, rows, {.probabilities = values}, run);
}

std::vector<double> Model::predict_values(const Rows& rows, const Run& run) const {
  std::vector<double> values(rows.count());
  predict_values(rows, values.data(), run);
  return values;
}

std::vector<double> Model::predict_interval(const Rows& rows, double coverage,
                                            const Run& run) const {
  std::vector<double> bounds(2 * rows.count());
  predict_interval(rows, coverage, bounds.data(), run);
  return bounds;
}

void Model::predict_interval(const Rows& rows, double coverage, double* bounds,
                             const Run& run) const {
  require_regressor(kind());
  check_width(rows, feature_count());
  require(coverage > 0 && coverage < 1, "coverage must be above 0 and below 1, got ", coverage);
  require(bounds != nullptr, "the output is a null pointer");
  const auto visit = [&](const QueryTile& tile) {
    const Scratch<Votes> votes;
    votes->reshape(tile.rows.size(), 2);
    data_->classifier->bound({tile, data_->input.schema, *votes, false, nullptr, run.host},
                             coverage);
    for (std::size_t i = 0; i < votes->count; ++i) {
      std::copy_n((*votes)[i], 2, &bounds[2 * tile.rows[i]]);
    }
  };
  for_each_tile(rows, &data_->input, data_->classifier->plan(), run, "predicting",
                std::cref(visit));
}

std::vector<Explanation> Model::explain(const Rows& rows, const Run& run) const {
  std::vector<Explanation> explanations(rows.count());
  classify(data_->input, *data_->classifier, rows, {.explanations = explanations.data()}, run);
  const std::vector<std::string>& names = data_->member_names;
  for (Explanation& why : explanations) {
    for (std::size_t m = 0; m < std::min(names.size(), why.members.size()); ++m) {
      why.parts[m].name = names[m];
    }
  }
  return explanations;
}

std::vector<Contributions> Model::contributions(const Rows& rows, const Run& run) const {
  const InputStage& input = data_->input;
  check_width(rows, feature_count());
  require(input.background.count != 0,
          "this model was saved without the typical rows that contributions need. Fit it again");
  Host host = run.host != nullptr ? *run.host : Host{};
  host.answer = [](std::size_t /*first_row*/, const Answers& /*answers*/) {
    refuse(
        "a host knows rows by their place in a batch, so it cannot answer for mixed rows. "
        "Call lpdcs::contributions with a predictor of your own");
  };
  const auto evaluate = [&](const Matrix& codes, const Job& job, double* probabilities) {
    predict_codes(input, *data_->classifier, codes, job, &host, probabilities);
  };
  return shapley_values(
      {data_->classifier->classes(), data_->classifier->plan().tile_rows, evaluate},
      input.background, rows.count(),
      [&](std::size_t row, double* codes) { input.schema.read(rows, row, row + 1, codes); }, run);
}

std::vector<std::int32_t> Model::typical_rows() const {
  return typical_among(data_->classifier->rows().row_numbers);
}

void Model::encode(const Rows& rows, double* encoded) const {
  check_width(rows, feature_count());
  require(encoded != nullptr, "the output is a null pointer");
  const auto& [schema, space, background] = data_->input;
  const std::size_t width = space.encoding.width();
  Matrix codes;
  Matrix features;
  for (std::size_t begin = 0; begin < rows.count(); begin += codes.count) {
    codes.reshape(std::min(rows_per_step(width, kMaxQueries), rows.count() - begin), rows.width());
    schema.read(rows, begin, begin + codes.count, codes[0]);
    std::copy_n(space.encoding.apply(codes[0], codes.count, features), codes.count * width,
                encoded + (begin * width));
  }
}

std::vector<std::size_t> Model::encoded_columns() const {
  return data_->input.space.encoding.columns_of_features();
}

const std::vector<Column>& Model::columns() const { return data_->input.schema.columns(); }
std::size_t Model::feature_count() const { return columns().size(); }
ModelKind Model::kind() const { return data_->classifier->kind(); }
Parameters Model::parameters() const { return data_->classifier->parameters(); }
std::size_t Model::member_count() const { return data_->classifier->member_count(); }
std::size_t Model::class_count() const { return data_->labels.size(); }
const std::vector<Label>& Model::classes() const { return data_->labels; }
const Description& Model::description() const { return data_->description; }
std::vector<double> Model::hardness() const { return data_->classifier->hardness(); }

// A column weighs as much as the heaviest of its features.
std::vector<double> Model::feature_weights() const {
  const std::vector<double> of_feature = data_->classifier->feature_weights();
  if (of_feature.empty()) return {};
  std::vector<double> weights(feature_count());
  const std::vector<std::size_t> columns = encoded_columns();
  for (std::size_t f = 0; f < columns.size(); ++f) {
    weights[columns[f]] = std::max(weights[columns[f]], of_feature[f]);
  }
  return weights;
}

std::vector<double> Model::feature_importances() const {
  return data_->classifier->column_importances();
}

Model Model::described(Description description) const {
  const auto& [schema, space, background] = data_->input;
  return Model({{schema.renamed(description.feature_names), space, background},
                data_->classifier,
                std::move(description.classes),
                std::move(description.notes),
                std::move(description.member_names)});
}

}  // namespace lpdcs
