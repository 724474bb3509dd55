#include "neighbors/spatial_order.hpp"

#include <algorithm>
#include <array>
#include <vector>

#include "core/numeric.hpp"
#include "core/parallel.hpp"

namespace lpdcs {
namespace {

constexpr int kMostTieBreaks = 8;
// Fewer rows than this are cheaper to search than to sort out.
constexpr std::size_t kFewTies = 256;

struct Key {
  double value;
  std::int32_t row;

  bool operator<(const Key& other) const { return value < other.value; }
};

// Moves the keys that pass to the front without branching, and returns the end of them. It is
// stable, so copies of a row stay in the order of their numbers.
template <class Test>
Key* partition(Key* first, const Key* last, Key* spare, const Test& passes) {
  const std::ptrdiff_t size = last - first;
  std::ptrdiff_t passed = 0;
  for (std::ptrdiff_t i = 0; i < size; ++i) {
    // Field by field: a whole key read back from narrower stores stalls the processor.
    const double value = first[i].value;
    const std::int32_t row = first[i].row;
    spare[i - passed] = {value, row};
    first[passed] = {value, row};
    passed += static_cast<std::ptrdiff_t>(passes(value));
  }
  std::copy_n(spare, size - passed, first + passed);
  return first + passed;
}

// As std::nth_element, which mispredicts every other comparison. If equal values straddle
// `middle`, it returns them all.
std::span<Key> split_at(Key* first, Key* middle, Key* last, Key* spare) {
  constexpr std::ptrdiff_t kSample = 15;
  constexpr int kMostRounds = 64;
  for (int round = 0; first < middle && middle < last; ++round) {
    if (round == kMostRounds) {
      std::nth_element(first, middle, last);
      break;
    }
    const std::ptrdiff_t size = last - first;
    double pivot = 0;
    if (size > 512) {
      std::array<double, kSample> sample{};
      for (std::ptrdiff_t i = 0; i < kSample; ++i) sample[i] = first[i * size / kSample].value;
      std::sort(sample.begin(), sample.end());
      pivot = sample[(middle - first) * kSample / size];
    } else {
      const auto [low, high] = std::minmax(first->value, last[-1].value);
      pivot = std::max(low, std::min(high, first[size / 2].value));
    }
    Key* cut = partition(first, last, spare, [pivot](double value) { return value < pivot; });
    if (cut == first) {
      cut = partition(first, last, spare, [pivot](double value) { return value <= pivot; });
      if (middle < cut) return {first, cut};
    }
    (middle < cut ? last : first) = cut;
  }
  return {};
}

class Splitter {
 public:
  Splitter(const Matrix& points, std::size_t leaf_rows, std::size_t fan_out)
      : points_(points),
        leaf_rows_(leaf_rows),
        fan_out_(fan_out),
        sums_(points.width),
        squares_(points.width) {}

  // Returns the size of the first part, or 0 if the rows are all the same. `spare` has room for
  // them.
  std::size_t split(std::span<Key> keys, Key* spare) {
    std::size_t unit = leaf_rows_;
    while (unit * fan_out_ < keys.size()) unit *= fan_out_;
    const std::size_t first_part = divide_up(keys.size(), unit) / 2 * unit;

    // Rows that tie at the cut are split by their next feature, which keeps copies together.
    Key* const middle = keys.data() + first_part;
    for (int depth = 0; depth < kMostTieBreaks && !keys.empty(); ++depth) {
      std::size_t feature = widest_feature(keys, std::max<std::size_t>(keys.size() / 32, 6));
      if (squares_[feature] <= 0) feature = widest_feature(keys, 1);
      if (squares_[feature] <= 0) return depth == 0 ? 0 : first_part;
      const double* column = points_[0] + feature;
      for (std::size_t i = 0; i < keys.size(); ++i) {
        __builtin_prefetch(column + (keys[std::min(i + 24, keys.size() - 1)].row * points_.width));
        keys[i].value = column[keys[i].row * points_.width];
      }
      keys = split_at(keys.data(), middle, keys.data() + keys.size(), spare);
      if (keys.size() <= kFewTies) break;
    }
    return first_part;
  }

  void split_fully(std::span<Key> keys, Key* spare) {
    const std::size_t first_part = keys.size() > leaf_rows_ ? split(keys, spare) : 0;
    if (first_part == 0) return;
    split_fully(keys.first(first_part), spare);
    split_fully(keys.subspan(first_part), spare);
  }

 private:
  std::size_t widest_feature(std::span<const Key> keys, std::size_t step) {
    const std::size_t width = points_.width;
    double* __restrict sums = sums_.data();
    double* __restrict squares = squares_.data();
    std::fill_n(sums, width, 0.0);
    std::fill_n(squares, width, 0.0);
    const double* origin = points_[keys.back().row];
    for (std::size_t i = 0; i < keys.size(); i += step) {
      const double* point = points_[keys[i].row];
      for (std::size_t f = 0; f < width; ++f) {
        const double offset = point[f] - origin[f];
        sums[f] += offset;
        squares[f] += offset * offset;
      }
    }
    const auto count = static_cast<double>(divide_up(keys.size(), step) + 1);
    for (std::size_t f = 0; f < width; ++f) squares[f] -= sums[f] * (sums[f] / count);
    return argmax(squares, width);
  }

  const Matrix& points_;
  std::size_t leaf_rows_;
  std::size_t fan_out_;
  std::vector<double> sums_;
  std::vector<double> squares_;
};

}  // namespace

void order_spatially(const Matrix& points, std::span<std::int32_t> rows, std::size_t leaf_rows,
                     std::size_t fan_out, const Run& run) {
  Buffer<Key> keys(rows.size());
  Buffer<Key> spares(rows.size());
  for (std::size_t i = 0; i < rows.size(); ++i) keys[i].row = rows[i];

  // Large cells are split a level at a time, which shares them among threads.
  constexpr std::size_t kSmallCell = 16384;
  std::vector<std::span<Key>> cells{keys};
  while (!cells.empty()) {
    std::vector<std::span<Key>> halves(2 * cells.size());
    parallel_for(run, "indexing", cells.size(), 1, [&](std::size_t cell, std::size_t /*end*/) {
      Splitter splitter(points, leaf_rows, fan_out);
      Key* spare = spares.data() + (cells[cell].data() - keys.data());
      if (cells[cell].size() <= kSmallCell) {
        splitter.split_fully(cells[cell], spare);
        return;
      }
      const std::size_t first_part = splitter.split(cells[cell], spare);
      if (first_part == 0) return;
      halves[2 * cell] = cells[cell].first(first_part);
      halves[(2 * cell) + 1] = cells[cell].subspan(first_part);
    });
    std::erase_if(halves, [](std::span<Key> half) { return half.empty(); });
    cells = std::move(halves);
  }
  for (std::size_t i = 0; i < rows.size(); ++i) rows[i] = keys[i].row;
}

void bounding_box(const Matrix& points, std::span<const std::int32_t> rows, double* __restrict low,
                  double* __restrict high) {
  const std::size_t width = points.width;
  std::fill_n(low, width, kInfinity);
  std::fill_n(high, width, -kInfinity);
  for (const std::int32_t row : rows) prefetch(points.row(row));
  for (const std::int32_t row : rows) {
    const double* point = points[row];
    for (std::size_t f = 0; f < width; ++f) {
      low[f] = point[f] < low[f] ? point[f] : low[f];
      high[f] = point[f] > high[f] ? point[f] : high[f];
    }
  }
}

}  // namespace lpdcs
