// Sets of rows, one bit each.
#pragma once

#include <bit>
#include <cstddef>
#include <cstdint>

#include "core/table.hpp"

namespace lpdcs {

using Word = std::uint64_t;
inline constexpr std::size_t kWordBits = 64;

constexpr std::size_t words_for(std::size_t bits) { return divide_up(bits, kWordBits); }

constexpr Word lowest_bits(std::size_t count) {
  return count >= kWordBits ? ~Word{0} : (Word{1} << count) - 1;
}

inline bool has_bit(const Word* set, std::size_t bit) {
  return ((set[bit / kWordBits] >> (bit % kWordBits)) & 1) != 0;
}

inline void set_bit(Word* set, std::size_t bit) {
  set[bit / kWordBits] |= Word{1} << (bit % kWordBits);
}

// std::popcount is a library call on baseline x86-64.
constexpr int count_bits(Word word) {
  word -= (word >> 1) & 0x5555555555555555;
  word = (word & 0x3333333333333333) + ((word >> 2) & 0x3333333333333333);
  word = (word + (word >> 4)) & 0x0f0f0f0f0f0f0f0f;
  return static_cast<int>((word * 0x0101010101010101) >> 56);
}

inline int count_bits(const Word* set, std::size_t words) {
  int count = count_bits(set[0]);
  for (std::size_t word = 1; word < words; ++word) count += count_bits(set[word]);
  return count;
}

inline int count_common(const Word* first, const Word* second, std::size_t words) {
  int count = count_bits(first[0] & second[0]);
  for (std::size_t word = 1; word < words; ++word) count += count_bits(first[word] & second[word]);
  return count;
}

template <class Visit>
void for_each_bit(const Word* set, std::size_t words, const Visit& visit) {
  for (std::size_t word = 0; word < words; ++word) {
    for (Word left = set[word]; left != 0; left &= left - 1) {
      visit((word * kWordBits) + std::countr_zero(left));
    }
  }
}

}  // namespace lpdcs
