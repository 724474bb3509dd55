// What keeps a column of categories affordable: its limit, and reading long text once.
#pragma once

#include <array>
#include <utility>

#include "core/checks.hpp"
#include "core/input.hpp"
#include "core/random.hpp"

namespace lpdcs {

// `cells` is how many cells, gaps aside, hold these `levels`. Ids are never stored, so they pass.
inline void check_levels(const Column& column, std::size_t place, std::size_t levels,
                         std::size_t cells) {
  constexpr std::size_t kMaxLevels = 10'000'000;
  if (levels <= kMaxLevels || levels == cells) return;
  refuse(describe_column(column.name, place), " has more than ", kMaxLevels,
         " categories, which is the limit. Drop it, or merge its rare values");
}

// A categorical's cells borrow the same few texts, so a long one is recognized by its address.
class RecentTexts {
 public:
  // What position_of(text) gives, which must not change.
  template <class PositionOf>
  std::int32_t position(std::string_view text, const PositionOf& position_of) {
    if (text.size() <= kShortBytes) return position_of(text);
    if (!std::exchange(is_cleared_, true)) entries_.fill({});
    Entry& entry = entries_[scramble(reinterpret_cast<std::uintptr_t>(text.data())) % kEntries];
    if (entry.data != text.data() || entry.size != text.size()) {
      entry = {text.data(), text.size(), position_of(text)};
    }
    return entry.position;
  }

 private:
  // Shorter text is hashed in less time than it takes to clear the entries.
  static constexpr std::size_t kShortBytes = 512;
  static constexpr std::size_t kEntries = 256;

  struct Entry {
    const char* data;
    std::size_t size;
    std::int32_t position;
  };

  bool is_cleared_ = false;
  // Unset until a long text comes, since clearing them takes longer than reading one row.
  std::array<Entry, kEntries> entries_;
};

}  // namespace lpdcs
