#pragma once

#include <span>

#include "convert.hpp"

namespace lpdcs::python {

// Reads a column of text in place, from a capsule of Arrow's C stream interface. Returns what keeps
// the text alive, or null if the column is of another type.
std::shared_ptr<void> read_arrow_text(const py::capsule& capsule, std::span<Cell> cells);

}  // namespace lpdcs::python
