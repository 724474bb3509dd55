#pragma once

#include <span>

#include "input/encoding.hpp"
#include "input/extent.hpp"

namespace lpdcs {

// Whether a column would be constant but for rounding, in float64 or in float32.
bool is_rounding_noise(const Extent& extent);

// Fills gaps with the median, and marks them if there are any. `order` lists the rows in an order
// that their values do not follow.
NumberEncoder learn_number_encoder(const Matrix& codes, std::size_t column, const Extent& extent,
                                   std::span<const std::int32_t> order, bool with_fence);

}  // namespace lpdcs
