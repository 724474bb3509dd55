#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <span>
#include <sstream>
#include <stdexcept>

namespace lpdcs {

inline constexpr std::size_t kMaxRows = 1'000'000'000;
inline constexpr std::size_t kMaxFeatures = 100'000;
inline constexpr std::size_t kMaxClasses = 10'000;
inline constexpr std::size_t kMaxMembers = 100'000;
// Squared distances between larger values would overflow.
inline constexpr double kMaxMagnitude = 1e150;

template <class... Parts>
[[noreturn, gnu::cold, gnu::noinline]] void refuse(const Parts&... parts) {
  std::ostringstream message;
  (message << ... << parts);
  throw std::invalid_argument(message.str());
}

template <class... Parts>
void require(bool holds, const Parts&... parts) {
  if (!holds) [[unlikely]] {
    refuse(parts...);
  }
}

inline void require_positive(const char* name, std::int64_t value) {
  require(value >= 1, name, " must be at least 1, got ", value);
}

template <class Number>
void require_between(const char* name, Number value, double low, double high) {
  const auto real = static_cast<double>(value);
  require(real >= low && real <= high, name, " must be between ", low, " and ", high, ", got ",
          value);
}

// All three are false for NaN.
bool within_limits(std::span<const double> values, double limit = kMaxMagnitude);
inline bool are_all_zero(std::span<const double> values) { return within_limits(values, 0); }
inline bool are_probabilities(std::span<const double> values) {
  return within_limits(values, 1 + 1e-5) &&
         std::none_of(values.begin(), values.end(), [](double x) { return x < 0; });
}

template <class Indices>
bool all_below(const Indices& indices, std::size_t limit) {
  return std::all_of(indices.begin(), indices.end(),
                     [limit](auto index) { return static_cast<std::size_t>(index) < limit; });
}

// A checked, positive parameter, bounded by what the data has.
inline std::size_t at_most(std::int64_t wanted, std::size_t available) {
  return std::min(static_cast<std::size_t>(wanted), available);
}

}  // namespace lpdcs
