#pragma once

#include <bit>
#include <cstdint>
#include <cstring>
#include <string_view>
#include <vector>

#include "core/random.hpp"

namespace lpdcs {

inline std::uint64_t hash_of(std::uint64_t key) { return scramble(key); }

template <class Unsigned>
std::uint64_t word_at(const char* text) {
  Unsigned word = 0;
  std::memcpy(&word, text, sizeof word);
  return word;
}

// Reads whole words, the last of which overlaps, where std::hash would loop over the final bytes.
inline std::uint64_t hash_of(std::string_view text) {
  const std::size_t size = text.size();
  const char* const first = text.data();
  if (size >= 8) {
    std::uint64_t hash = size;
    for (std::size_t at = 0; at + 8 < size; at += 8) {
      hash = std::rotl((hash ^ word_at<std::uint64_t>(first + at)) * 0x9e3779b97f4a7c15, 29);
    }
    return scramble(hash ^ word_at<std::uint64_t>(first + size - 8));
  }
  if (size >= 4) {
    return scramble((word_at<std::uint32_t>(first) << 32) +
                    word_at<std::uint32_t>(first + size - 4) + (size << 59));
  }
  std::uint64_t hash = size;
  for (const char byte : text) hash = (hash << 8) | static_cast<std::uint8_t>(byte);
  return scramble(hash);
}

// Numbers its keys 0, 1, ... in the order of their arrival. Text keys are borrowed. It is flat,
// where std::unordered_map would chase a pointer and divide for every cell of a table.
template <class Key>
class Lookup {
 public:
  static constexpr std::int32_t kAbsent = -1;

  const std::vector<Key>& keys() const { return keys_; }
  std::int32_t find(Key key) const { return slots_[slot_of(key)]; }

  std::int32_t add(Key key) {
    std::int32_t& number = slots_[slot_of(key)];
    if (number != kAbsent) return number;
    const auto added = number = static_cast<std::int32_t>(keys_.size());
    keys_.push_back(key);
    if (4 * keys_.size() > slots_.size()) {
      slots_.assign(2 * slots_.size(), kAbsent);
      for (std::int32_t i = 0; i <= added; ++i) slots_[slot_of(keys_[i])] = i;
    }
    return added;
  }

 private:
  std::size_t slot_of(Key key) const {
    const std::size_t mask = slots_.size() - 1;
    std::size_t slot = hash_of(key) & mask;
    while (slots_[slot] != kAbsent && keys_[slots_[slot]] != key) slot = (slot + 1) & mask;
    return slot;
  }

  std::vector<Key> keys_;
  std::vector<std::int32_t> slots_ = std::vector<std::int32_t>(16, kAbsent);
};

// Doubles are looked up by their bits, so that a gap is a key like any other.
using NumberLookup = Lookup<std::uint64_t>;
constexpr std::uint64_t bits_of(double value) { return std::bit_cast<std::uint64_t>(value); }

}  // namespace lpdcs
