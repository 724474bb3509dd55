#pragma once

#include <span>

#include "convert.hpp"

namespace lpdcs::python {

// Reads Python objects as cells. Text is borrowed from the objects, or from the reader.
class ObjectReader {
 public:
  // Once, before any is made. `simplify` turns an unusual object into a usual one.
  static void prepare(py::handle simplify);

  Cell read(PyObject* object) {
    if (PyFloat_Check(object)) return PyFloat_AS_DOUBLE(object);
    if (PyUnicode_Check(object) && PyUnicode_IS_COMPACT_ASCII(object)) {
      return std::string_view(static_cast<const char*>(PyUnicode_DATA(object)),
                              PyUnicode_GET_LENGTH(object));
    }
    return object == Py_None || object == last_gap_.ptr() ? Cell() : read_other(object);
  }

  // An array of datetime64 or timedelta64, in seconds or a finer unit down to nanoseconds.
  static void read_ticks(const py::array& values, bool has_zone, std::span<Cell> cells);

 private:
  Cell read_other(PyObject* object);

  std::vector<py::object> kept_;
  py::object last_gap_;
};

}  // namespace lpdcs::python
