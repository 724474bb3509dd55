#include "input/extent.hpp"

#include <cmath>

#include "core/numeric.hpp"
#include "core/parallel.hpp"

namespace lpdcs {

std::vector<Extent> extents_of(const Matrix& values, const Run& run) {
  const std::size_t width = values.width;
  Matrix found(3, width, 0);
  double* __restrict lows = found[0];
  double* __restrict highs = found[1];
  double* __restrict sums = found[2];  // NaN once there has been a gap.
  std::fill_n(lows, width, kInfinity);
  std::fill_n(highs, width, -kInfinity);
  in_steps(run, "reading columns", values.count, rows_per_step(width),
           [&](std::size_t begin, std::size_t end) {
             for (const double* row = values[begin]; row != values[end]; row += width) {
               for (std::size_t f = 0; f < width; ++f) {
                 lows[f] = row[f] < lows[f] ? row[f] : lows[f];
                 highs[f] = row[f] > highs[f] ? row[f] : highs[f];
                 sums[f] += row[f];
               }
             }
           });
  std::vector<Extent> extents(width, {0, 0, false});
  for (std::size_t f = 0; f < width; ++f) {
    if (lows[f] <= highs[f]) {
      extents[f] = {without_negative_zero(lows[f]), without_negative_zero(highs[f]),
                    std::isnan(sums[f])};
    }
  }
  return extents;
}

}  // namespace lpdcs
