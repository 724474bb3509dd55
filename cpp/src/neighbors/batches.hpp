#pragma once

#include <functional>
#include <span>

#include "core/parallel.hpp"
#include "input/space.hpp"
#include "lpdcs/rows.hpp"

namespace lpdcs {

// Some rows of a batch, read and checked.
struct QueryTile {
  std::span<const std::size_t> rows;  // Their places in the batch.
  const Matrix& codes;
  std::span<const double* const> points;  // The same rows, in the space.
  const Job* job;                         // Null for a batch of one row.
};

struct TilePlan {
  std::size_t tile_rows;
  // The cells of the index that the queries will search, or 0 to keep each tile's rows consecutive.
  std::size_t index_cells;
};

// Visits every row of `batch` in some tile. Where the index is too large for the cache, a tile
// gathers rows that lie close together, so that they find each other's leaves already loaded.
// With no `input`, the rows are plain numbers and their own points.
void for_each_tile(const Rows& batch, const InputStage* input, const TilePlan& plan, const Run& run,
                   const char* stage, const std::function<void(const QueryTile&)>& visit);

}  // namespace lpdcs
