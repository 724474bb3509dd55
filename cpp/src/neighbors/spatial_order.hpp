#pragma once

#include <cstdint>
#include <span>

#include "core/table.hpp"
#include "lpdcs/run.hpp"

namespace lpdcs {

// Reorders `rows` by recursive splits on the feature of highest variance, so that every aligned
// run of leaf_rows * fan_out^n rows is one cell of a kd-tree. The tree's shape is then implicit,
// and its depth is logarithmic whatever the values.
void order_spatially(const Matrix& points, std::span<std::int32_t> rows, std::size_t leaf_rows,
                     std::size_t fan_out, const Run& run);

// The least and greatest value of each feature among `rows`.
void bounding_box(const Matrix& points, std::span<const std::int32_t> rows, double* low,
                  double* high);

}  // namespace lpdcs
