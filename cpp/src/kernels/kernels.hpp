// The hot loops. Each is written once and compiled for every instruction set, and all instances
// give bit-identical results. They see raw pointers only.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>

#include "core/bits.hpp"
#include "core/table.hpp"

namespace lpdcs {

struct Neighbor {
  double squared_distance;
  std::int32_t row;

  bool operator<(const Neighbor& other) const {
    return squared_distance < other.squared_distance ||
           (squared_distance == other.squared_distance && row < other.row);
  }
};

inline constexpr std::size_t kLeafRows = 64;
inline constexpr std::size_t kFanOut = 16;
// The widest vector holds this many doubles.
inline constexpr std::size_t kPadding = 8;

// Level 0's children are leaves. Node n's children are numbered from n * kFanOut in the level
// below.
struct TreeLevel {
  std::size_t first_node;
  std::size_t children;
};

// A kd-tree as the search reads it. Leaves and boxes hold (row - center) * scale, feature-major.
struct TreeView {
  const double* rows;
  const std::int32_t* order;  // The row at each position of the leaves.
  std::size_t size;
  std::size_t width;
  const double* center;
  double scale;
  bool is_double;
  const void* leaves;              // [leaf][feature][kLeafRows]
  const void* boxes;               // [node][feature][low, high][kFanOut]
  const std::uint16_t* identical;  // Per node, the children that are copies of one row, by number.
  const TreeLevel* levels;
  std::size_t depth;
};

// Up to this k, a search keeps its least distances sorted in vectors.
inline constexpr std::size_t kMaxSorted = 128;

struct SearchMemory {
  void prepare(std::size_t k, std::size_t width, std::size_t queries) {
    const auto grow = [](auto& buffer, std::size_t size) {
      if (buffer.size() < size) buffer.resize(size);
    };
    capacity = round_up((2 * k) + (2 * kLeafRows), 2 * kPadding);
    sorted = round_up(k <= kMaxSorted ? k : 0, 2 * kPadding);
    grow(floats, queries * (sorted + capacity));
    grow(points, queries * width);
    grow(float_points, queries * width);
    grow(positions, queries * capacity);
    grow(measured, 2 * (capacity + kPadding));
    grow(neighbors, capacity);
  }

  std::size_t capacity = 0;  // Of one query's shortlist.
  std::size_t sorted = 0;
  Buffer<float> floats;
  Buffer<double> points;
  Buffer<float> float_points;
  Buffer<double> measured;
  Buffer<std::int32_t> positions;
  Buffer<Neighbor> neighbors;
};

inline constexpr std::size_t kMaxQueries = 256;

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
