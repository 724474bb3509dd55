#pragma once

#include "convert.hpp"

namespace lpdcs::python {

// A dict for each group of rows, which `_explanation/reading.py` turns into records.
py::list explain(py::handle self, py::handle values, py::handle settings);

// These two give each row's base and shares, as two arrays.
py::tuple model_contributions(py::handle self, py::handle values, py::handle settings);
py::tuple predictor_contributions(py::handle predict, std::size_t outputs, py::handle typical,
                                  py::handle values, py::handle settings);

}  // namespace lpdcs::python
