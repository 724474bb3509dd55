#pragma once

#include <array>

#include "core/table.hpp"

namespace lpdcs {

// The CDF of Beta(L s, L (1 - s)) at 20 equally spaced points of [0, 1], for L classes. It is
// smooth in s, so a table and a local polynomial give it to about 1e-10, far faster than the
// incomplete beta function does.
class BetaGrid {
 public:
  static constexpr std::size_t kPoints = 20;
  using Values = std::array<double, kPoints>;

  BetaGrid() = default;
  explicit BetaGrid(std::size_t classes);

  Values cdf(double share) const;

 private:
  Matrix table_;
};

}  // namespace lpdcs
