// X, as the engine's Rows. Python passes a float array as it is, and anything else as Cells.
#pragma once

#include <optional>

#include "convert.hpp"

namespace lpdcs::python {

template <class Scalar>
std::optional<Rows> view_as(py::handle value, int dimensions) {
  if (!py::isinstance<py::array_t<Scalar, 0>>(value)) return std::nullopt;
  const auto array = py::reinterpret_borrow<py::array>(value);
  if (array.ndim() != dimensions) return std::nullopt;
  constexpr auto kSize = static_cast<py::ssize_t>(sizeof(Scalar));
  const py::ssize_t count = dimensions == 1 ? 1 : array.shape()[0];
  const py::ssize_t width = array.shape()[dimensions - 1];
  // The stride of an axis of one is never taken, and may be anything.
  const py::ssize_t down = count > 1 ? array.strides()[0] : 0;
  const py::ssize_t across = width > 1 ? array.strides()[dimensions - 1] : kSize;
  if ((reinterpret_cast<std::intptr_t>(array.data()) | down | across) % kSize != 0) {
    return std::nullopt;
  }
  return Rows(static_cast<const Scalar*>(array.data()), count, width, down / kSize, across / kSize);
}

// Empty unless it is an aligned array of native float64 or float32.
inline std::optional<Rows> view(py::handle value, int dimensions) {
  const std::optional<Rows> rows = view_as<double>(value, dimensions);
  return rows ? rows : view_as<float>(value, dimensions);
}

// Of a float array or Cells, which must outlive them.
Rows to_rows(py::handle values);

// A lpdcs._tables.Table: its rows, with the names and kinds of its columns.
class NamedRows {
 public:
  explicit NamedRows(py::handle table);

  Rows rows() const { return rows_.with_columns(columns_); }
  const std::vector<Column>& columns() const { return columns_; }

 private:
  Rows rows_;
  std::vector<Column> columns_;
};

}  // namespace lpdcs::python
