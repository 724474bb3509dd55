// Borrowed views of the caller's numbers. They hold no Eigen object, so the library and its caller
// may be compiled for different instruction sets.
#pragma once

#include <cstddef>
#include <stdexcept>
#include <type_traits>
#include <utility>

namespace lpdcs {

/// A matrix of float or double, one sample per row, in any memory order.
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
        is_float_(std::is_same_v<Scalar, float>) {
    static_assert(std::is_same_v<Scalar, float> || std::is_same_v<Scalar, double>,
                  "lpdcs reads float or double");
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

  /// Copies rows [begin, end) to `out`, row-major. Throws std::invalid_argument on NaN, infinity
  /// or a magnitude above 1e150.
  void read(std::size_t begin, std::size_t end, double* out) const;

 private:
  const void* data_;
  std::size_t count_;
  std::size_t width_;
  std::ptrdiff_t row_stride_;
  std::ptrdiff_t column_stride_;
  bool is_float_;
};

/// One sample.
class Row : public Rows {
 public:
  template <class Scalar>
  Row(const Scalar* data, std::size_t width, std::ptrdiff_t stride = 1)
      : Rows(data, 1, width, 0, stride) {}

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
