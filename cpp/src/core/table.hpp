#pragma once

#include <cstddef>
#include <cstdint>
#include <limits>
#include <new>
#include <span>
#include <vector>

namespace lpdcs {

inline constexpr std::align_val_t kCacheLine{64};

// Asks for huge pages under a large block: random access to millions of rows is bound by the TLB.
void* allocate_block(std::size_t bytes);

template <class T>
struct BlockAllocator {
  using value_type = T;

  BlockAllocator() = default;
  template <class U>
  BlockAllocator(const BlockAllocator<U>& /*other*/) {}

  T* allocate(std::size_t count) { return static_cast<T*>(allocate_block(count * sizeof(T))); }
  void deallocate(T* block, std::size_t /*count*/) { ::operator delete(block, kCacheLine); }
  template <class U>
  void construct(U* place) {
    ::new (place) U;
  }
  bool operator==(const BlockAllocator& /*other*/) const = default;
};

// A cache-aligned vector whose resize() leaves new numbers unset.
template <class T>
using Buffer = std::vector<T, BlockAllocator<T>>;

// A row-major grid of cells.
template <class T>
struct Table {
  std::size_t count = 0;
  std::size_t width = 0;
  Buffer<T> cells;

  Table() = default;
  Table(std::size_t rows, std::size_t columns) { reshape(rows, columns); }
  Table(std::size_t rows, std::size_t columns, T value) { reset(rows, columns, value); }

  // Leaves the cells unset. There is always room for one row, so a first query of any kind warms
  // a scratch table for all later ones.
  void reshape(std::size_t rows, std::size_t columns) {
    std::size_t size = 0;
    if (__builtin_mul_overflow(rows, columns, &size)) throw std::bad_alloc();
    if (size == 0) cells.reserve(columns);
    cells.resize(size);
    count = rows;
    width = columns;
  }

  void reset(std::size_t rows, std::size_t columns, T value) {
    reshape(rows, columns);
    for (T& cell : cells) cell = value;
  }

  T* operator[](std::size_t row) { return cells.data() + (row * width); }
  const T* operator[](std::size_t row) const { return cells.data() + (row * width); }
  std::span<T> row(std::size_t row) { return {(*this)[row], width}; }
  std::span<const T> row(std::size_t row) const { return {(*this)[row], width}; }
  bool has_shape(std::size_t rows, std::size_t columns) const {
    return count == rows && width == columns;
  }
};

using Matrix = Table<double>;

template <class T>
void prefetch(std::span<const T> values) {
  constexpr std::size_t kPerLine = static_cast<std::size_t>(kCacheLine) / sizeof(T);
  constexpr std::size_t kMost = 8 * kPerLine;
  for (std::size_t i = 0; i < values.size() && i < kMost; i += kPerLine) {
    __builtin_prefetch(&values[i]);
  }
  __builtin_prefetch(&values.back());
}

// Copies some rows side by side.
template <class T>
void gather_rows(const Table<T>& from, std::span<const std::int32_t> rows, T* out) {
  constexpr std::size_t kAhead = 16;
  for (std::size_t i = 0; i < rows.size(); ++i) {
    if (i + kAhead < rows.size()) __builtin_prefetch(from[rows[i + kAhead]]);
    const T* row = from[rows[i]];
    for (std::size_t f = 0; f < from.width; ++f) *out++ = row[f];
  }
}

inline constexpr double kInfinity = std::numeric_limits<double>::infinity();
inline constexpr double kGap = std::numeric_limits<double>::quiet_NaN();

constexpr std::size_t divide_up(std::size_t value, std::size_t unit) {
  return (value + unit - 1) / unit;
}

constexpr std::size_t round_up(std::size_t value, std::size_t unit) {
  return divide_up(value, unit) * unit;
}

}  // namespace lpdcs
