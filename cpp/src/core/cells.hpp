// What one raw cell is.
#pragma once

#include <array>
#include <charconv>
#include <cmath>

#include "core/numeric.hpp"
#include "lpdcs/cell.hpp"
#include "lpdcs/column.hpp"

namespace lpdcs {

inline bool is_gap(const Cell& cell) {
  return cell.type() == Cell::Type::gap ||
         (cell.type() == Cell::Type::number && std::isnan(cell.number()));
}

inline bool is_time(const Cell& cell) {
  using enum Cell::Type;
  return cell.type() == time || cell.type() == instant || cell.type() == duration;
}

inline bool holds_numbers(ColumnKind kind) {
  return kind == ColumnKind::number || kind == ColumnKind::code;
}

// Of a cell that is not a gap.
inline ColumnKind kind_of(const Cell& cell) {
  using enum ColumnKind;
  constexpr std::array kByType{number, number, number, text, time, instant, duration};
  return kByType[static_cast<std::size_t>(cell.type())];
}

// Then it shares its nearest double with other integers.
inline bool is_beyond_double(const Cell& cell) {
  return cell.type() == Cell::Type::integer && std::abs(cell.number()) >= 0x1p53;
}

// A number as the shortest text that spells it.
class Digits {
 public:
  explicit Digits(const Cell& cell) {
    char* const first = chars_.data();
    char* const last = first + chars_.size();
    length_ = (cell.type() == Cell::Type::integer
                   ? std::to_chars(first, last, cell.integer())
                   : std::to_chars(first, last, without_negative_zero(cell.number())))
                  .ptr -
              first;
  }

  std::string_view text() const { return {chars_.data(), length_}; }

 private:
  std::array<char, 32> chars_{};
  std::size_t length_;
};

}  // namespace lpdcs
