// The typical rows, which contributions are measured against.
#pragma once

#include <span>

#include "input/schema.hpp"

namespace lpdcs {

// A few row numbers, spread over `order`, which the rows' values do not follow.
std::vector<std::int32_t> typical_among(std::span<const std::int32_t> order);

// The codes of those rows.
Matrix read_background(const Schema& schema, const Rows& rows, std::span<const std::int32_t> order);

// Throws unless it is empty, or holds codes that the schema could have given.
void check_background(const Schema& schema, const Matrix& background);

}  // namespace lpdcs
