// The shortest paths: so few rows that releasing the GIL and polling for signals would outweigh
// them. Each takes only the plainest input, and leaves the rest for Python to convert or refuse.
#pragma once

#include "convert.hpp"

namespace lpdcs::python {

// A float array, a list, a tuple, or a dict with the `keys` (a tuple, or None). Else -1, or None.
int predict_one(const Model& model, py::handle row, py::handle keys);
py::object predict_proba_one(const Model& model, py::handle row, py::handle keys);
std::optional<double> predict_value(const Model& model, py::handle row, py::handle keys);

// A float array of a few rows. Else None.
py::object predict_few(const Model& model, py::handle rows);
py::object predict_proba_few(const Model& model, py::handle rows);

}  // namespace lpdcs::python
