// Borrowed views of the caller's table. They hold no Eigen object, so the library and its caller
// may be compiled for different instruction sets.
#pragma once

#include <cstddef>
#include <initializer_list>
#include <stdexcept>
#include <type_traits>
#include <utility>
#include <vector>

#include "lpdcs/cell.hpp"
#include "lpdcs/column.hpp"

namespace lpdcs {

/// A matrix of float, double or Cell, one sample per row, in any memory order.
class Rows {
 public:
  /// Strides count elements and may be negative.
  template <class Scalar>
  Rows(const Scalar* data, std::size_t count, std::size_t width, std::ptrdiff_t row_stride,
       std::ptrdiff_t column_stride)
      : data_(data),
        count_(count),
        width_(width),
        row_stride_(row_stride),
        column_stride_(column_stride),
        is_float_(std::is_same_v<Scalar, float>),
        has_cells_(std::is_same_v<Scalar, Cell>) {
    static_assert(std::is_same_v<Scalar, float> || std::is_same_v<Scalar, double> ||
                      std::is_same_v<Scalar, Cell>,
                  "lpdcs reads float, double or Cell");
  }

  /// A contiguous row-major array.
  template <class Scalar>
  Rows(const Scalar* data, std::size_t count, std::size_t width)
      : Rows(data, count, width, static_cast<std::ptrdiff_t>(width), 1) {}

  /// An Eigen matrix, map or block. Call eval() on an expression first.
  template <class Dense, class = decltype(std::declval<const Dense&>().rowStride())>
  Rows(const Dense& matrix)
      : Rows(matrix.data(), static_cast<std::size_t>(matrix.rows()),
             static_cast<std::size_t>(matrix.cols()), matrix.rowStride(), matrix.colStride()) {}

  std::size_t count() const { return count_; }
  std::size_t width() const { return width_; }

  /// The same rows, with the names and kinds that a fit is to give their columns. It borrows them.
  Rows with_columns(const std::vector<Column>& columns) const;
  const std::vector<Column>* columns() const { return columns_; }

  bool has_cells() const { return has_cells_; }
  Cell cell(std::size_t row, std::size_t column) const {
    const std::ptrdiff_t at = (static_cast<std::ptrdiff_t>(row) * row_stride_) +
                              (static_cast<std::ptrdiff_t>(column) * column_stride_);
    if (has_cells_) return static_cast<const Cell*>(data_)[at];
    return is_float_ ? static_cast<const float*>(data_)[at] : static_cast<const double*>(data_)[at];
  }

  /// Throws std::invalid_argument unless there are rows [begin, end).
  void check_range(std::size_t begin, std::size_t end) const;

  /// Copies rows [begin, end) to `out`, row-major. Throws std::invalid_argument on anything but
  /// numbers, on infinity or a magnitude above 1e150, and on a gap unless `allows_gaps`.
  void read(std::size_t begin, std::size_t end, double* out, bool allows_gaps = false) const;

 private:
  const void* data_;
  std::size_t count_;
  std::size_t width_;
  std::ptrdiff_t row_stride_;
  std::ptrdiff_t column_stride_;
  bool is_float_;
  bool has_cells_;
  const std::vector<Column>* columns_ = nullptr;
};

/// One sample.
class Row : public Rows {
 public:
  template <class Scalar>
  Row(const Scalar* data, std::size_t width, std::ptrdiff_t stride = 1)
      : Rows(data, 1, width, 0, stride) {}

  /// Such as {"Biscoe", 39.1, {}}. It lasts until the end of the statement.
  Row(const std::initializer_list<Cell>& cells) : Row(cells.begin(), cells.size()) {}

  /// A std::vector, a std::array, an Eigen vector, or a row or column of an Eigen matrix.
  template <class Vector, class = decltype(std::declval<const Vector&>().data())>
  Row(const Vector& values)
      : Row(values.data(), static_cast<std::size_t>(values.size()), stride_of(values, 0)) {}

 private:
  template <class Dense>
  static auto stride_of(const Dense& values, int /*preferred*/) -> decltype(values.rowStride()) {
    if (values.rows() != 1 && values.cols() != 1) {
      throw std::invalid_argument("one row was expected, but this is a matrix");
    }
    return values.rows() == 1 ? values.colStride() : values.rowStride();
  }

  template <class Container>
  static std::ptrdiff_t stride_of(const Container& /*values*/, long /*otherwise*/) {
    return 1;
  }
};

}  // namespace lpdcs
