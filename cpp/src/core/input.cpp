#include "core/input.hpp"

#include <cmath>

#include "core/checks.hpp"
#include "core/name_limit.hpp"
#include "core/parallel.hpp"

namespace lpdcs {
namespace {

template <class Scalar>
void copy_rows(const Scalar* first, std::ptrdiff_t count, std::ptrdiff_t width,
               std::ptrdiff_t row_stride, std::ptrdiff_t column_stride, double* out) {
  if (column_stride == 1 && row_stride == width) {
    std::copy_n(first, count * width, out);
    return;
  }
  for (std::ptrdiff_t row = 0; row < count; ++row) {
    for (std::ptrdiff_t column = 0; column < width; ++column) {
      *out++ = first[(row * row_stride) + (column * column_stride)];
    }
  }
}

double number_in(const Rows& rows, std::size_t row, std::size_t column) {
  const Cell cell = rows.cell(row, column);
  if (is_gap(cell)) return kGap;
  if (kind_of(cell) != ColumnKind::number) {
    refuse(describe_column(name_of_column(rows, column), column), " has ", describe_cell(cell),
           " in row ", row, ", but only numbers will do here. Convert or encode it first");
  }
  return cell.number();
}

// Enough of the user's text to recognize it by, cut between characters.
std::string in_quotes(std::string_view text) {
  std::size_t length = std::min<std::size_t>(text.size(), 60);
  while (length > 0 && length < text.size() && (text[length] & 0xc0) == 0x80) --length;
  return std::string("'").append(text, 0, length).append(length < text.size() ? "...'" : "'");
}

}  // namespace

std::string_view name_of_column(const Rows& rows, std::size_t column) {
  return rows.columns() != nullptr ? (*rows.columns())[column].name : std::string_view();
}

std::string describe_column(std::string_view name, std::size_t place) {
  return "column " + (name.empty() ? std::to_string(place) : in_quotes(name));
}

std::string describe_cell(const Cell& cell) {
  switch (kind_of(cell)) {
    case ColumnKind::text:
      return "the text " + in_quotes(cell.text());
    case ColumnKind::time:
      return "a date with no time zone";
    case ColumnKind::instant:
      return "a time with a zone";
    case ColumnKind::duration:
      return "a duration";
    default:
      return "the number " + std::string(Digits(cell).text());
  }
}

void refuse_number(double value, std::size_t row, std::string_view name, std::size_t column) {
  const char* what =
      std::isinf(value) ? "infinity" : "a value too large (above 1e150 in magnitude)";
  refuse("X contains ", std::isnan(value) ? "NaN" : what, " in row ", row, ", ",
         describe_column(name, column));
}

Rows Rows::with_columns(const std::vector<Column>& columns) const {
  require(columns.size() == width_, "X has ", width_, " columns, but ", columns.size(),
          " are declared");
  Rows declared = *this;
  declared.columns_ = &columns;
  return declared;
}

void Rows::check_range(std::size_t begin, std::size_t end) const {
  require(begin <= end && end <= count_, "X has no such rows");
  require(data_ != nullptr, "X is a null pointer");
}

void Rows::read(std::size_t begin, std::size_t end, double* out, bool allows_gaps) const {
  check_range(begin, end);
  const std::span<double> values(out, (end - begin) * width_);
  const auto copy = [&](const auto* data) {
    copy_rows(data + (static_cast<std::ptrdiff_t>(begin) * row_stride_),
              static_cast<std::ptrdiff_t>(end - begin), static_cast<std::ptrdiff_t>(width_),
              row_stride_, column_stride_, out);
  };
  if (has_cells_) {
    for (std::size_t at = 0; at < values.size(); ++at) {
      values[at] = number_in(*this, begin + (at / width_), at % width_);
    }
  } else if (is_float_) {
    copy(static_cast<const float*>(data_));
  } else {
    copy(static_cast<const double*>(data_));
  }
  if (within_limits(values)) return;
  for (std::size_t at = 0; at < values.size(); ++at) {
    if (allows_gaps && std::isnan(values[at])) {
      values[at] = kGap;
    } else if (!within_limits(values.subspan(at, 1))) {
      refuse_number(values[at], begin + (at / width_), name_of_column(*this, at % width_),
                    at % width_);
    }
  }
}

Labels::Labels(std::vector<ClassIndex> indices, Classes classes)
    : indices_(std::move(indices)), classes_(std::move(classes)) {
  check();
}

void Labels::check() const {
  const std::size_t classes = classes_.names.size();
  require(classes <= kMaxClasses, "y has ", classes, " classes; the limit is ", kMaxClasses);
  require(all_below(indices_, classes), "y holds an index that names no class");
  for (const std::string& name : classes_.names) check_name(name, "a label of y");
}

void check_shape(std::size_t count, std::size_t width) {
  require(count > 0 && width > 0, "X is empty: ", count, " rows of ", width, " features");
  require(count <= kMaxRows, "X has ", count, " rows; the limit is ", kMaxRows);
  require(width <= kMaxFeatures, "X has ", width, " features; the limit is ", kMaxFeatures);
}

void check_width(const Rows& queries, std::size_t width) {
  require(queries.width() == width, "X has ", queries.width(), " features, but ", width,
          " features are expected");
  require(queries.count() > 0, "X is empty: it has 0 rows");
}

Matrix read_all(const Rows& rows, const Run& run) {
  check_shape(rows.count(), rows.width());
  Matrix copy(rows.count(), rows.width());
  parallel_for(run, "reading rows", copy.count, rows_per_step(copy.width),
               [&](std::size_t begin, std::size_t end) { rows.read(begin, end, copy[begin]); });
  return copy;
}

void check_lengths(const Rows& rows, const Labels& labels) {
  require(labels.indices().size() == rows.count(), "X has ", rows.count(), " rows, but y has ",
          labels.indices().size(), " labels");
}

std::vector<std::size_t> Targets::class_sizes() const {
  std::vector<std::size_t> sizes(classes);
  for (const ClassIndex label : of_row) ++sizes[label];
  return sizes;
}

std::vector<std::vector<std::int32_t>> Targets::rows_by_class() const {
  std::vector<std::vector<std::int32_t>> rows(classes);
  for (std::size_t row = 0; row < of_row.size(); ++row) {
    rows[of_row[row]].push_back(static_cast<std::int32_t>(row));
  }
  return rows;
}

}  // namespace lpdcs
