// Conversions between Python's values and the engine's.
#pragma once

#include <pybind11/numpy.h>
#include <pybind11/pybind11.h>
#include <pybind11/stl.h>

#include "lpdcs/lpdcs.hpp"

namespace py = pybind11;

namespace lpdcs::python {

void bind_tables(py::module_& module);
void bind_models(py::module_& module);
void bind_adaptive(py::module_& module);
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

// Dicts, lists, arrays and scalars. Anything else becomes its repr, for an error to quote.
Value to_value(py::handle object);
py::object to_python(const Value& value);

template <class Options>
Options to_options(const py::dict& given) {
  return options_from<Options>(std::get<Parameters>(to_value(given).held));
}

// The engine's text is bytes, which need not be UTF-8 if they came from C++.
py::str to_text(std::string_view bytes);
std::string from_text(py::handle text);

}  // namespace lpdcs::python
