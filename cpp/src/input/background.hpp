#pragma once

#include <span>

#include "input/schema.hpp"

namespace lpdcs {

// The codes of a few rows, spread over `order`, which their values do not follow.
Matrix read_background(const Schema& schema, const Rows& rows, std::span<const std::int32_t> order);

}  // namespace lpdcs
