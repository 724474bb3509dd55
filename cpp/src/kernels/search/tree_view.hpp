// What a search reads, and the memory that it borrows.
#pragma once

#include <algorithm>
#include <array>
#include <cstddef>
#include <cstdint>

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
inline constexpr std::size_t kNodeRows = kFanOut * kLeafRows;
// Enough for every row that a 32-bit number can name.
inline constexpr std::size_t kMaxDepth = 7;
inline constexpr std::size_t kMaxQueries = 256;
// Queries take each step of a search this many at a time, so that their waits overlap.
inline constexpr std::size_t kQueriesAbreast = 8;
// The widest vector holds this many floats.
inline constexpr std::size_t kFloatPadding = 16;

// Level 0's children are leaves. Node n's children are numbered from n * kFanOut in the level
// below.
struct TreeLevel {
  std::size_t first_node;
  std::size_t children;
};

// How leaves hold their rows: in the narrowest type that still tells neighbors apart.
enum class Precision : std::uint8_t { int16, float32, float64 };

// Two features, rounded to 16-bit integers.
using FeaturePair = std::array<std::int16_t, 2>;
// Within this distance of the center, a feature fits 16 bits and a dot product 32.
inline constexpr float kInt16Radius = 32000;

// A leaf of pairs ends with its rows' squared lengths, which are floats.
constexpr std::size_t pair_columns(std::size_t width) { return divide_up(width, 2) + 1; }

// Leaves and boxes hold (row - center) * scale, feature-major. Rows that fill up the last leaf are
// at distance NaN. Boxes are doubles if the leaves are, and otherwise floats.
struct TreeView {
  const double* rows;
  const std::int32_t* order;  // The row at each position of the leaves.
  std::size_t width;
  const double* center;
  double scale;
  Precision precision;
  float radius;        // No row in a leaf of integers is longer.
  const void* leaves;  // [leaf][feature, or pair][kLeafRows]
  const void* boxes;   // [node][feature][low, high][kFanOut]
  // [node][kFanOut]: every row under that child has this many copies with lower numbers. For a
  // child that does not exist, the greatest integer.
  const std::int32_t* earlier_copies;
  const TreeLevel* levels;
  std::size_t depth;
};

// One query's rough distances to the rows under one node.
struct alignas(64) NodeScan {
  std::array<std::array<float, kLeafRows>, kFanOut> rough;
  unsigned near_leaves;  // A bit for each leaf that was scanned and has a row within the limit.
};

// A shortlist for the row at each position of a tree.
struct RowLists {
  std::size_t rows;
  std::size_t k;
  std::size_t capacity;
  float* limits;  // Readable to the end of the last leaf.
  std::uint32_t* counts;
  float* rough;
  std::int32_t* positions;

  std::size_t stride() const { return capacity + kFloatPadding; }
};

struct SearchMemory {
  void prepare(std::size_t k, std::size_t width, std::size_t queries) {
    const auto grow = [](auto& buffer, std::size_t size) {
      if (buffer.size() < size) buffer.resize(size);
    };
    capacity = round_up((2 * k) + (2 * kLeafRows), kFloatPadding);
    list_stride = capacity + kFloatPadding;
    point_stride = round_up(width, kFloatPadding);
    const std::size_t abreast = std::min(queries, kQueriesAbreast);
    grow(points, queries * point_stride);
    grow(float_points, queries * point_stride);
    grow(int16_points, queries * point_stride);
    grow(bins, queries * kLeafRows);
    grow(rough, queries * list_stride);
    grow(positions, queries * list_stride);
    grow(scans, abreast);
    grow(distances, abreast * list_stride);
    grow(rows, abreast * list_stride);
    grow(keys, abreast * list_stride);
    grow(neighbors, capacity);
  }

  std::size_t capacity = 0;  // Of one query's shortlist.
  std::size_t list_stride = 0;
  std::size_t point_stride = 0;

  // For each query.
  Buffer<double> points;
  Buffer<float> float_points;
  Buffer<std::int16_t> int16_points;
  Buffer<float> bins;
  Buffer<float> rough;
  Buffer<std::int32_t> positions;

  // For each of the queries abreast.
  Buffer<NodeScan> scans;
  Buffer<double> distances;
  Buffer<std::int32_t> rows;
  Buffer<float> keys;

  Buffer<Neighbor> neighbors;
};

}  // namespace lpdcs
