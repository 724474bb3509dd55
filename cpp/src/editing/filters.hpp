#pragma once

#include <vector>

#include "input/training_set.hpp"
#include "lpdcs/options.hpp"

namespace lpdcs {

// The rows that stay, ascending.
std::vector<std::int32_t> filter_rows(const StoredRows& rows, const FilterOptions& options,
                                      const Run& run);

}  // namespace lpdcs
