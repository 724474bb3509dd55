#pragma once

#include <algorithm>
#include <chrono>
#include <cstdint>
#include <limits>
#include <string>
#include <string_view>
#include <type_traits>

namespace lpdcs {

/// One raw value of a table. Text is borrowed, and must outlive the cell.
class Cell {
 public:
  enum class Type : std::uint8_t { gap, number, integer, text, time, instant, duration };

  /// A gap. NaN and empty text are gaps too.
  Cell() : Cell(Type::gap, 0) {}

  template <class Number, class = std::enable_if_t<std::is_arithmetic_v<Number>>>
  Cell(Number value) : Cell(Type::number, static_cast<double>(value)) {
    if constexpr (std::is_integral_v<Number>) {
      if (std::is_unsigned_v<Number> && static_cast<std::int64_t>(value) < 0) return;
      type_ = Type::integer;
      integer_ = static_cast<std::int64_t>(value);
    }
  }

  Cell(std::string_view text)
      : text_(text.data()),
        length_(static_cast<std::uint32_t>(std::min<std::size_t>(text.size(), UINT32_MAX))),
        type_(text.empty() ? Type::gap : Type::text) {}
  Cell(const std::string& text) : Cell(std::string_view(text)) {}
  Cell(const char* text) : Cell(text != nullptr ? std::string_view(text) : std::string_view()) {}

  template <class Count, class Unit>
  Cell(std::chrono::duration<Count, Unit> span) : Cell(of_ticks(Type::duration, span)) {}

  template <class Span>
  Cell(std::chrono::time_point<std::chrono::system_clock, Span> point)
      : Cell(of_ticks(Type::instant, point.time_since_epoch())) {}

  /// A time (on a clock with no zone) or an instant (UTC), counted from 1970; or a duration.
  static Cell of_seconds(Type type, std::int64_t seconds, std::int64_t nanoseconds) {
    // Both parts get one sign, so that every unit and source rounds to the same double.
    const auto whole = static_cast<double>(seconds);
    const std::int64_t carry = seconds < 0 && nanoseconds > 0 ? 1 : 0;
    const auto part = static_cast<double>(nanoseconds - (carry * 1'000'000'000));
    return {type, (whole + static_cast<double>(carry)) + (part / 1e9)};
  }

  Type type() const { return type_; }
  std::string_view text() const { return {text_, length_}; }
  std::int64_t integer() const { return integer_; }

  /// A number, an integer, or the seconds of a time, an instant or a duration.
  double number() const { return type_ == Type::integer ? static_cast<double>(integer_) : number_; }

 private:
  Cell(Type type, double number) : number_(number), type_(type) {}

  template <class Span>
  static Cell of_ticks(Type type, Span span) {
    const auto whole = std::chrono::duration_cast<std::chrono::seconds>(span);
    return of_seconds(type, whole.count(),
                      std::chrono::round<std::chrono::nanoseconds>(span - whole).count());
  }

  union {
    double number_;
    std::int64_t integer_;
    const char* text_;
  };
  std::uint32_t length_ = 0;
  Type type_;
};

}  // namespace lpdcs
