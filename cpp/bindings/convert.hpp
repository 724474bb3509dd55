// Conversions between Python's values and the engine's.
#pragma once

#include <pybind11/numpy.h>
#include <pybind11/pybind11.h>
#include <pybind11/stl.h>

#include <optional>

#include "core/fields.hpp"
#include "lpdcs/lpdcs.hpp"

namespace py = pybind11;

namespace lpdcs::python {

void bind_models(py::module_& module);
void bind_neighbors(py::module_& module);
void bind_pools(py::module_& module);

template <class T>
using Array = py::array_t<T, py::array::c_style | py::array::forcecast>;

// pybind11's own copying constructor does not notice when memory runs out.
template <class T>
Array<T> to_array(const T* values, const std::vector<std::size_t>& shape) {
  Array<T> array(shape);
  std::copy_n(values, array.size(), array.mutable_data());
  return array;
}

template <class T>
Array<T> to_array(const std::vector<T>& values) {
  Array<T> array(std::ssize(values));
  std::copy(values.begin(), values.end(), array.mutable_data());
  return array;
}

template <class T>
std::vector<T> to_vector(const Array<T>& values) {
  return {values.data(), values.data() + values.size()};
}

template <class Scalar>
std::optional<Rows> view_as(py::handle value, int dimensions) {
  if (!py::isinstance<py::array_t<Scalar, 0>>(value)) return std::nullopt;
  const auto array = py::reinterpret_borrow<py::array>(value);
  if (array.ndim() != dimensions) return std::nullopt;
  constexpr auto kSize = static_cast<py::ssize_t>(sizeof(Scalar));
  const py::ssize_t down = array.strides()[0];
  const py::ssize_t across = array.strides()[dimensions - 1];
  if ((reinterpret_cast<std::intptr_t>(array.data()) | down | across) % kSize != 0) {
    return std::nullopt;
  }
  return Rows(static_cast<const Scalar*>(array.data()), dimensions == 1 ? 1 : array.shape()[0],
              array.shape()[dimensions - 1], down / kSize, across / kSize);
}

// Empty unless it is an aligned array of native float64 or float32.
inline std::optional<Rows> view(py::handle value, int dimensions) {
  const std::optional<Rows> rows = view_as<double>(value, dimensions);
  return rows ? rows : view_as<float>(value, dimensions);
}

inline Rows to_rows(const py::array& array) {
  const std::optional<Rows> rows = view(array, 2);
  if (!rows) refuse("X must be an aligned 2-D array of float64 or float32");
  return *rows;
}

template <class Value>
Value to_option(const char* name, py::handle value) {
  const auto expect = [&](bool holds, const char* kind) {
    if (!holds) refuse(name, " must be ", kind, ", got ", std::string(py::repr(value)));
  };
  const bool is_flag =
      py::isinstance<py::bool_>(value) || py::isinstance(value, py::dtype::of<bool>().attr("type"));
  if constexpr (std::is_same_v<Value, bool>) {
    expect(is_flag, "True or False");
    return value.cast<bool>();
  } else if constexpr (std::is_enum_v<Value>) {
    return parse_choice<Value>(name, std::string(py::str(value)));
  } else if constexpr (std::is_integral_v<Value>) {
    expect(!is_flag && py::isinstance(value, py::module_::import("numbers").attr("Integral")),
           "an integer");
    return PyNumber_AsSsize_t(value.ptr(), nullptr);  // Saturates.
  } else if constexpr (std::is_floating_point_v<Value>) {
    expect(!is_flag && py::isinstance(value, py::module_::import("numbers").attr("Real")),
           "a number");
    return py::float_(py::reinterpret_borrow<py::object>(value));
  } else if constexpr (std::is_same_v<Value, std::vector<double>>) {
    return value.cast<Value>();
  } else {
    return value.is_none() ? Value() : Value(to_option<typename Value::value_type>(name, value));
  }
}

// Overwrites the options that `given` names; it may hold other keys too.
template <class Options>
Options to_options(const py::dict& given, Options options = Options()) {
  for_each_field(options, [&]<class Value>(const char* name, Value& value) {
    if (given.contains(name)) value = to_option<Value>(name, given[name]);
  });
  return options;
}

template <class Options>
py::dict to_dict(Options options) {
  py::dict fields;
  for_each_field(options, [&]<class Value>(const char* name, const Value& value) {
    if constexpr (std::is_enum_v<Value>) {
      fields[name] = name_of(value);
    } else {
      fields[name] = value;
    }
  });
  return fields;
}

}  // namespace lpdcs::python
