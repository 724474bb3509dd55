#include "input/training_set.hpp"

#include "core/parallel.hpp"
#include "core/scratch.hpp"
#include "input/background.hpp"
#include "input/learn_numbers.hpp"

namespace lpdcs {
namespace {

void flatten_rounding_noise(const Schema& schema, Matrix& codes, std::vector<Extent>& extents) {
  for (std::size_t column = 0; column < codes.width; ++column) {
    Extent& extent = extents[column];
    if (schema.columns()[column].kind != ColumnKind::number || extent.range() == 0) continue;
    if (!is_rounding_noise(extent)) continue;
    extent.high = extent.low;
    for (std::size_t row = 0; row < codes.count; ++row) {
      if (!std::isnan(codes[row][column])) codes[row][column] = extent.low;
    }
  }
}

// A table of nothing but ids still needs a feature, though a constant one.
Encoding with_a_feature(std::vector<Encoder> encoders) {
  Encoding encoding(encoders);
  if (encoding.width() != 0) return encoding;
  encoders[0] = CategoryEncoder{{}, Matrix(1, 1, 0)};
  return Encoding(std::move(encoders));
}

StoredRows without_points(Arrangement arranged, const Targets& targets, std::size_t width) {
  StoredRows stored{Matrix(arranged.order.size(), width), targets, std::move(arranged.order),
                    std::move(arranged.first_copy)};
  stored.targets.of_row.resize(stored.size());
  for (std::size_t at = 0; at < stored.size(); ++at) {
    stored.targets.of_row[at] = targets[stored.row_numbers[at]];
  }
  return stored;
}

void encode_points(const Matrix& codes, const Encoding& encoding, const CrossFitted& cross_fitted,
                   StoredRows& stored, const Run& run) {
  struct Memory {
    Matrix codes;
    Matrix features;
  };
  const auto step = [&](std::size_t begin, std::size_t end) {
    const Scratch<Memory> memory;
    const auto rows = std::span(stored.row_numbers).subspan(begin, end - begin);
    memory->codes.reshape(rows.size(), codes.width);
    gather_rows(codes, rows, memory->codes[0]);
    std::copy_n(encoding.apply(memory->codes[0], rows.size(), memory->features),
                rows.size() * encoding.width(), stored.points[begin]);
    for (std::size_t at = begin; at < end && !cross_fitted.columns.empty(); ++at) {
      cross_fitted.overwrite(encoding, stored.row_numbers[at], stored.points[at]);
    }
  };
  parallel_for(run, "encoding", stored.size(), rows_per_step(codes.width, 256), step);
}

}  // namespace

Matrix read_codes(const Schema& schema, const Rows& rows, const Run& run) {
  constexpr std::size_t kCachedRows = 256;
  Matrix codes(rows.count(), rows.width());
  parallel_for(
      run, "reading rows", codes.count, rows_per_step(codes.width, kCachedRows),
      [&](std::size_t begin, std::size_t end) { schema.read(rows, begin, end, codes[begin]); });
  return codes;
}

CodedRows::CodedRows(Schema schema, Matrix codes, const Targets& targets, const RowFacts& facts,
                     bool scale, const Run& run)
    : schema_(std::move(schema)),
      codes_(std::move(codes)),
      scale_(scale),
      encoders_(codes_.width),
      cross_fitted_(learn_category_encoders(schema_, targets, facts, codes_, encoders_, run)),
      extents_(extents_of(codes_, run)) {
  if (scale) flatten_rounding_noise(schema_, codes_, extents_);
}

TrainingSet CodedRows::place(Arrangement arranged, const Targets& targets, const Run& run) && {
  const auto learn_numbers = [&](std::size_t begin, std::size_t end) {
    for (std::size_t column = begin; column < end; ++column) {
      if (is_categorical(schema_.columns()[column].kind)) continue;
      encoders_[column] =
          learn_number_encoder(codes_, column, extents_[column], arranged.order, scale_);
    }
  };
  parallel_for(run, "reading columns", codes_.width, rows_per_step(codes_.count), learn_numbers);
  Encoding encoding = with_a_feature(std::move(encoders_));
  StoredRows stored = without_points(std::move(arranged), targets, encoding.width());
  encode_points(codes_, encoding, cross_fitted_, stored, run);
  codes_ = {};

  // Categories and gap marks are scaled already. Standardizing would blow the rare ones up.
  std::vector<bool> is_number(encoding.width());
  for (std::size_t column = 0; column < schema_.width() && scale_; ++column) {
    if (!std::holds_alternative<NumberEncoder>(encoding.encoders()[column])) continue;
    is_number[encoding.first_feature(column)] = true;
  }
  Scaler scaler = Scaler::fit_transform(stored.points, is_number, run);
  return {{std::move(schema_), {std::move(encoding), std::move(scaler)}},
          std::move(stored),
          std::move(cross_fitted_)};
}

void StoredRows::keep(std::span<const std::int32_t> rows) {
  first_copy = {};
  if (rows.size() == size()) return;
  Matrix kept(rows.size(), points.width);
  gather_rows(points, rows, kept[0]);
  points = std::move(kept);
  for (std::size_t i = 0; i < rows.size(); ++i) {
    targets.of_row[i] = targets[rows[i]];
    row_numbers[i] = row_numbers[rows[i]];
  }
  targets.of_row.resize(rows.size());
  row_numbers.resize(rows.size());
}

std::vector<double> StoredRows::in_callers_order(std::span<const double> values) const {
  std::vector<double> moved(values.size());
  for (std::size_t at = 0; at < values.size(); ++at) moved[row_numbers[at]] = values[at];
  return moved;
}

void StoredRows::check() const {
  check_shape(points.count, points.width);
  require(within_limits(points.cells), "the rows are not finite");
  require(targets.classes <= kMaxClasses && targets.of_row.size() == size() &&
              all_below(targets.of_row, targets.classes) && row_numbers.size() == size(),
          "the labels do not fit the rows");
  require(
      first_copy.empty() || (first_copy.size() == size() && all_below(first_copy, size()) &&
                             std::all_of(first_copy.begin(), first_copy.end(),
                                         [&](std::int32_t at) { return first_copy[at] == at; })),
      "the copies do not fit the rows");
}

TrainingSet read_training_set(const Rows& rows, const Labels& labels, bool scale, const Run& run,
                              const Schema& known) {
  check_lengths(rows, labels);
  const Targets targets(labels);
  const Schema schema = Schema::learn(rows, run, known);
  CodedRows coded(schema, read_codes(schema, rows, run), targets, {}, scale, run);
  Arrangement arranged = arrange(coded.codes(), coded.extents(), targets, run);
  TrainingSet set = std::move(coded).place(std::move(arranged), targets, run);
  set.input.background = read_background(set.input.schema, rows, set.rows.row_numbers);
  return set;
}

StoredRows read_plain_rows(const Rows& rows, const Labels& labels, const Run& run) {
  check_lengths(rows, labels);
  const Matrix values = read_all(rows, run);
  const Targets targets(labels);
  StoredRows stored =
      without_points(arrange(values, extents_of(values, run), targets, run), targets, values.width);
  encode_points(values, Encoding(std::vector<Encoder>(values.width)), {}, stored, run);
  return stored;
}

}  // namespace lpdcs
