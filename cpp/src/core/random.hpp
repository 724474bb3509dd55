#pragma once

#include <cstddef>
#include <cstdint>
#include <numeric>
#include <utility>
#include <vector>

namespace lpdcs {

// Spreads every bit over the whole word.
constexpr std::uint64_t scramble(std::uint64_t bits) {
  bits = (bits ^ (bits >> 30)) * 0xbf58476d1ce4e5b9;
  bits = (bits ^ (bits >> 27)) * 0x94d049bb133111eb;
  return bits ^ (bits >> 31);
}

// SplitMix64. The standard distributions differ between libraries; these draws are the same on all.
class Random {
 public:
  explicit Random(std::int64_t seed) : state_(static_cast<std::uint64_t>(seed)) {}

  // Makes all later draws depend on `value` as well.
  Random& mix(std::uint64_t value) {
    state_ = next() ^ value;
    return *this;
  }

  std::uint64_t next() { return scramble(state_ += 0x9e3779b97f4a7c15); }

  // For limits up to 2^32.
  std::size_t below(std::size_t limit) { return ((next() >> 32) * limit) >> 32; }

  double uniform() { return static_cast<double>(next() >> 11) * 0x1p-53; }

  template <class T>
  void shuffle(std::vector<T>& items) {
    for (std::size_t left = items.size(); left > 1; --left) {
      std::swap(items[left - 1], items[below(left)]);
    }
  }

 private:
  std::uint64_t state_;
};

inline std::vector<std::int32_t> row_numbers(std::size_t count) {
  std::vector<std::int32_t> rows(count);
  std::iota(rows.begin(), rows.end(), 0);
  return rows;
}

}  // namespace lpdcs
