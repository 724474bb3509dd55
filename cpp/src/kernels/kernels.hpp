// The hot loops. Each is written once and compiled for every instruction set, and all instances
// give bit-identical results. They see raw pointers only.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>

#include "core/bits.hpp"
#include "core/table.hpp"
#include "kernels/search/tree_view.hpp"

namespace lpdcs {

// The widest vector holds this many doubles.
inline constexpr std::size_t kPadding = 8;

// The most that a local expert's rows and the query can be together.
inline constexpr std::size_t kRidgeSize = 32;

// Row j holds the distances from point j to the points from j on, and in column `size` to a query.
// It is filled from column j, rounded down to kPadding, to column size + 1, rounded up.
struct RidgeSystem {
  alignas(64) std::array<std::array<double, kRidgeSize>, kRidgeSize> cells;
  std::array<double, kRidgeSize> diagonal;
  std::size_t size;  // Less than kRidgeSize.
};

// Rows go down trees in blocks. Each column of a block is ranked among the values at which the
// trees cut it, and the ranks are spread over planes of bytes. Plane p holds rank - p *
// kPlaneRanks, clamped to [0, kPlaneRanks + 1], or kGapBin.
inline constexpr std::size_t kBlockRows = 256;
inline constexpr std::size_t kPlaneRanks = 253;
inline constexpr std::uint8_t kGapBin = 255;

inline constexpr std::size_t kCutsPerNode = 8;

// A column's cuts form a complete search tree, level by level, filled up with infinities.
struct CutColumn {
  std::size_t column;
  std::size_t first_cut;
  std::size_t levels;
  std::size_t first_plane;
  std::size_t planes;
};

// One test in a tree's crown, its top 255 splits. A row that holds exit `from` moves on to exit
// `to` if its bin lies in a range, which is when bin + shift, as a signed byte, is below `limit`.
// A symmetric tree asks one question on each level, and has one step for it, which adds `to`.
struct CrownStep {
  std::uint32_t plane;
  std::uint8_t shift;
  std::int8_t limit;
  std::uint8_t from;
  std::uint8_t to;
};

inline constexpr std::size_t kTreesAbreast = 64;
inline constexpr std::size_t kPlanesAbreast = 256;

// A step of each of several trees.
struct StepsAbreast {
  std::array<std::uint8_t, kTreesAbreast> plane;
  std::array<std::uint8_t, kTreesAbreast> shift;
  std::array<std::int8_t, kTreesAbreast> limit;
  std::array<std::uint8_t, kTreesAbreast> from;
  std::array<std::uint8_t, kTreesAbreast> to;
};

template <class Step>
struct Crown {
  const Step* begin;
  const Step* end;
  bool is_symmetric;
};

// A table of leaves may be read this far, however few it has.
inline constexpr std::size_t kLeafPadding = 64;

struct Kernels {
  const char* name;

  // The k nearest rows, in order, of up to kMaxQueries queries. Returns the leaves it scanned.
  std::size_t (*search)(const TreeView& tree, const double* const* queries, std::size_t count,
                        std::size_t k, Neighbor* out, SearchMemory& memory);

  // Offers the rows of two nodes of leaves to each other's lists. A node meets itself first.
  void (*pair_nodes)(const TreeView& tree, std::size_t node, std::size_t other,
                     const RowLists& lists, SearchMemory& memory);

  // Once all nodes have met, the k nearest rows, in order, of the rows at some positions.
  void (*rank_lists)(const TreeView& tree, const RowLists& lists, std::size_t first,
                     std::size_t count, Neighbor* out, SearchMemory& memory);

  // out[j] = the sum over i, in order, of weights[i] * rows[i * stride + j].
  void (*combine_rows)(const double* rows, std::size_t stride, const double* weights,
                       std::size_t count, std::size_t width, double* out);

  // Bit j of `out` says whether that sum, plus `bias`, is positive. Reads `width` rounded up to
  // kPadding; the bits past `width` mean nothing.
  void (*positive_side)(const double* rows, std::size_t stride, const double* weights,
                        std::size_t count, std::size_t width, double bias, Word* out);

  // The mean of the rows in `chosen`, added in order, and their number. `stride` is a multiple of
  // kPadding. With no rows, `out` is left as it is.
  std::size_t (*mean_of_rows)(const double* rows, std::size_t stride, const Word* chosen,
                              std::size_t words, double* out);

  // out[j] = the sum over i, in order, of |rows[i * stride + j] - point[i]|. `width` is a multiple
  // of kPadding.
  void (*manhattan)(const double* rows, std::size_t stride, const double* point, std::size_t count,
                    std::size_t width, double* out);

  // Replaces each x >= 0 by exp(-rate * x), to about 1e-15, or by zero below 1e-200.
  void (*decay)(double* values, std::size_t count, double rate);

  // As `manhattan`, with squares.
  void (*squared_distances)(const double* rows, std::size_t stride, const double* point,
                            std::size_t count, std::size_t width, double* out);

  // The sum of first[i] * second[i], by way of kPadding partial sums. `count` is a multiple of
  // that.
  double (*long_dot)(const double* first, const double* second, std::size_t count);

  // Decays the distances, puts the diagonal in, and solves for the query's column.
  void (*solve_ridge)(RidgeSystem& system, double rate, double* solution);

  // Fills one column's planes from a block of rows, each `width` long.
  void (*bin_column)(const CutColumn& column, const double* cuts, const double* rows,
                     std::size_t width, std::size_t count, std::uint8_t* planes);

  // The same for all columns of one row, whose planes are one byte each.
  void (*bin_row)(const CutColumn* columns, std::size_t count, const double* cuts,
                  const double* row, std::uint8_t* bins);

  // Where each row leaves a crown. `exits` has room for a whole block.
  void (*descend)(const Crown<CrownStep>& crown, const std::uint8_t* planes, std::size_t rows,
                  std::uint8_t* exits);

  // Where one row, with a bin for each plane, leaves kTreesAbreast crowns. Null where the
  // instruction set cannot shuffle bytes.
  void (*descend_abreast)(const Crown<StepsAbreast>& crowns, const std::uint8_t* bins,
                          std::size_t planes, std::uint8_t* exits);

  // sums[r] += leaves[exits[r]], perhaps rounded to float, and perhaps for the rest of the block.
  void (*add_leaves)(const double* leaves, std::size_t leaf_count, const std::uint8_t* exits,
                     std::size_t rows, bool rounds, double* sums);
};

const Kernels& kernels();

namespace portable {
extern const Kernels kKernels;
}
namespace avx2 {
extern const Kernels kKernels;
}
namespace avx512 {
extern const Kernels kKernels;
}

}  // namespace lpdcs
