#include "core/input.hpp"

#include <bit>
#include <cmath>

#include "core/checks.hpp"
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

const char* describe(double value) {
  if (std::isnan(value)) return "NaN";
  return std::isinf(value) ? "infinity" : "a value too large (above 1e150 in magnitude)";
}

}  // namespace

bool within_limits(std::span<const double> values, double limit) {
  // Integer arithmetic on the bits vectorizes, where a comparison of doubles does not.
  constexpr std::uint64_t kSign = std::uint64_t{1} << 63;
  const auto limit_bits = std::bit_cast<std::uint64_t>(limit);
  std::uint64_t excess = 0;
  for (const double value : values) {
    excess |= limit_bits - (std::bit_cast<std::uint64_t>(value) & ~kSign);
  }
  return (excess & kSign) == 0;
}

void Rows::read(std::size_t begin, std::size_t end, double* out) const {
  require(begin <= end && end <= count_, "X has no such rows");
  require(data_ != nullptr, "X is a null pointer");
  const auto copy = [&](const auto* data) {
    copy_rows(data + (static_cast<std::ptrdiff_t>(begin) * row_stride_),
              static_cast<std::ptrdiff_t>(end - begin), static_cast<std::ptrdiff_t>(width_),
              row_stride_, column_stride_, out);
  };
  if (is_float_) {
    copy(static_cast<const float*>(data_));
  } else {
    copy(static_cast<const double*>(data_));
  }
  if (within_limits({out, (end - begin) * width_})) return;
  std::size_t cell = 0;
  while (within_limits({out + cell, 1})) ++cell;
  refuse("X contains ", describe(out[cell]), " in row ", begin + (cell / width_), ", column ",
         cell % width_);
}

Labels::Labels(std::vector<ClassIndex> indices, Classes classes)
    : indices_(std::move(indices)), classes_(std::move(classes)) {
  check();
}

void Labels::check() const {
  const std::size_t classes = classes_.names.size();
  require(classes <= kMaxClasses, "y has ", classes, " classes; the limit is ", kMaxClasses);
  require(all_below(indices_, classes), "y holds an index that names no class");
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

Matrix read_labelled(const Rows& rows, const Labels& labels, const Run& run) {
  require(labels.indices().size() == rows.count(), "X has ", rows.count(), " rows, but y has ",
          labels.indices().size(), " labels");
  return read_all(rows, run);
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

void check_training_set(const Matrix& points, const Targets& targets) {
  check_shape(points.count, points.width);
  require(within_limits(points.cells), "the rows are not finite");
  require(targets.classes <= kMaxClasses && targets.of_row.size() == points.count &&
              all_below(targets.of_row, targets.classes),
          "the labels do not fit the rows");
}

}  // namespace lpdcs
