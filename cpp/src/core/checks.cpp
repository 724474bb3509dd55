#include "core/checks.hpp"

#include <bit>

namespace lpdcs {

bool within_limits(std::span<const double> values, double limit) {
  // Integer arithmetic on the bits vectorizes, where a comparison of doubles does not.
  constexpr std::uint64_t kSign = std::uint64_t{1} << 63;
  const auto limit_bits = std::bit_cast<std::uint64_t>(limit);
  std::uint64_t excess = 0;
  for (const double value : values) {
    excess |= limit_bits - (std::bit_cast<std::uint64_t>(value) & ~kSign);
  }
  return (excess & kSign) == 0;
}

}  // namespace lpdcs
