#pragma once

#include <vector>

#include "core/input.hpp"
#include "lpdcs/options.hpp"

namespace lpdcs {

std::vector<std::int32_t> filter_rows(const Matrix& points, const Targets& targets,
                                      const FilterOptions& options, const Run& run);

}  // namespace lpdcs
