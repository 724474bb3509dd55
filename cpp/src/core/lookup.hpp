#pragma once

#include <bit>
#include <cstdint>
#include <functional>
#include <string_view>
#include <vector>

#include "core/random.hpp"

namespace lpdcs {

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
    std::size_t slot = scramble(std::hash<Key>()(key)) & mask;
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
