#include "input/parsing.hpp"

#include <charconv>
#include <locale>
#include <sstream>

namespace lpdcs {
namespace {

constexpr std::int64_t kSecondsPerDay = 86'400;

std::string_view trimmed(std::string_view text) {
  while (text.starts_with(' ')) text.remove_prefix(1);
  while (text.ends_with(' ')) text.remove_suffix(1);
  return text;
}

// Consumes text from the front. Once a step has failed, so does finish().
class Scanner {
 public:
  explicit Scanner(std::string_view text) : left_(trimmed(text)) {}

  bool at_end() const { return left_.empty(); }
  void require(bool holds) { is_good_ = is_good_ && holds; }

  bool skip(std::string_view word) {
    if (!left_.starts_with(word)) return false;
    left_.remove_prefix(word.size());
    return true;
  }

  std::int64_t digits(int fewest, int most) {
    std::int64_t value = 0;
    int count = 0;
    for (; count < most && at_digit(); ++count) value = (10 * value) + take_digit();
    require(count >= fewest);
    return value;
  }

  std::int64_t below_sixty() {
    const std::int64_t value = digits(2, 2);
    require(value < 60);
    return value;
  }

  // The seconds of ":MM[:SS[.fraction]]".
  std::int64_t rest_of_clock() {
    require(skip(":"));
    const std::int64_t minutes = below_sixty();
    if (!skip(":")) return 60 * minutes;
    const std::int64_t seconds = below_sixty();
    if (skip(".")) {
      for (std::int64_t unit = 100'000'000; at_digit(); unit /= 10) {
        nanoseconds_ += unit * take_digit();
      }
    }
    return (60 * minutes) + seconds;
  }

  std::optional<Cell> finish(Cell::Type type, std::int64_t seconds, int sign = 1) const {
    if (!is_good_ || !at_end()) return std::nullopt;
    return Cell::of_seconds(type, sign * seconds, sign * nanoseconds_);
  }

 private:
  bool at_digit() const { return !at_end() && left_[0] >= '0' && left_[0] <= '9'; }

  int take_digit() {
    const int digit = left_[0] - '0';
    left_.remove_prefix(1);
    return digit;
  }

  std::string_view left_;
  std::int64_t nanoseconds_ = 0;
  bool is_good_ = true;
};

}  // namespace

std::optional<double> parse_number(std::string_view text) {
  text = trimmed(text);
  if (text == "true" || text == "True" || text == "TRUE") return 1;
  if (text == "false" || text == "False" || text == "FALSE") return 0;
  if (text.starts_with('+') && !text.starts_with("+-")) text.remove_prefix(1);
  double value = 0;
#ifdef __cpp_lib_to_chars
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), value);
  if (error != std::errc() || end != text.data() + text.size()) return std::nullopt;
#else  // libc++ has no from_chars for doubles.
  std::istringstream stream{std::string(text)};
  stream.imbue(std::locale::classic());
  if (!(stream >> value) || !stream.eof()) return std::nullopt;
#endif
  return value;
}

std::optional<Cell> parse_time(std::string_view text) {
  using namespace std::chrono;
  Scanner scan(text);
  const year year_part(static_cast<int>(scan.digits(4, 4)));
  scan.require(scan.skip("-"));
  const month month_part(static_cast<unsigned>(scan.digits(2, 2)));
  const day day_part(scan.skip("-") ? static_cast<unsigned>(scan.digits(2, 2)) : 1);
  const year_month_day date(year_part, month_part, day_part);
  if (!date.ok()) return std::nullopt;
  std::int64_t total = sys_days(date).time_since_epoch().count() * kSecondsPerDay;
  if (scan.skip("T") || scan.skip(" ")) {
    const std::int64_t hour = scan.digits(2, 2);
    scan.require(hour < 24);
    total += (3600 * hour) + scan.rest_of_clock();
    if (scan.skip("Z")) return scan.finish(Cell::Type::instant, total);
    const bool is_east = scan.skip("+");
    if (is_east || scan.skip("-")) {
      std::int64_t offset = 3600 * scan.digits(2, 2);
      if (scan.skip(":") || !scan.at_end()) offset += 60 * scan.below_sixty();
      return scan.finish(Cell::Type::instant, is_east ? total - offset : total + offset);
    }
  }
  return scan.finish(Cell::Type::time, total);
}

std::optional<Cell> parse_duration(std::string_view text) {
  Scanner scan(text);
  const int sign = scan.skip("-") ? -1 : 1;
  const std::int64_t first = scan.digits(1, 9);
  if (!scan.skip(" days") && !scan.skip(" day")) {
    return scan.finish(Cell::Type::duration, (3600 * first) + scan.rest_of_clock(), sign);
  }
  std::int64_t total = sign * first * kSecondsPerDay;
  if (scan.skip(", ") || scan.skip(" +") || scan.skip(" ")) {
    total += 3600 * scan.digits(1, 2);
    total += scan.rest_of_clock();
  }
  return scan.finish(Cell::Type::duration, total);
}

}  // namespace lpdcs
