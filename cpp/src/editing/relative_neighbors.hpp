#pragma once

#include <functional>
#include <span>

#include "core/table.hpp"
#include "lpdcs/run.hpp"

namespace lpdcs {

// Calls visit(a, every b for which no c has max(d(a, c), d(b, c)) < d(a, b)), from any thread.
void for_each_relative_neighborhood(
    const Matrix& points, const Run& run,
    const std::function<void(std::int32_t, std::span<const std::int32_t>)>& visit);

}  // namespace lpdcs
