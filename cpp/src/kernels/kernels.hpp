// The hot loops. Each is written once and compiled for every instruction set, and all instances
// give bit-identical results. They see raw pointers only.
#pragma once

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
