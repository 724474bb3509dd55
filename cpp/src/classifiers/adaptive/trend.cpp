#include "classifiers/adaptive/trend.hpp"

#include <algorithm>
#include <array>

#include "core/checks.hpp"
#include "kernels/kernels.hpp"

namespace lpdcs {

std::size_t Trend::terms() const {
  return (features.size() * (ramps + 1)) + plain_features.size() + 1;
}

void Trend::expand(const double* unweighted, const double* ranks, double* terms) const {
  const auto count = static_cast<int>(ramps);
  const double height = ramp_height;
  for (const std::int32_t f : features) {
    *terms++ = unweighted[f];
    for (int ramp = 0; ramp < count; ++ramp) {
      *terms++ = std::min(std::max((ranks[f] * count) - ramp, 0.0), 1.0) * height;
    }
  }
  for (const std::int32_t f : plain_features) *terms++ = unweighted[f];
  *terms = constant;
}

void Trend::score(const double* unweighted, const double* ranks, double* scratch,
                  double* scores) const {
  expand(unweighted, ranks, scratch);
  kernels().combine_rows(coefficients[0], coefficients.width, scratch, terms(), coefficients.width,
                         scores);
  for (std::size_t at = 0; at < coefficients.width; ++at) scores[at] = limited(scores[at]);
}

void Trend::check(std::size_t width, std::size_t outputs) const {
  constexpr std::size_t kMostRamps = 64;
  require(all_below(features, width) && all_below(plain_features, width) && ramps <= kMostRamps &&
              within_limits(std::array{ramp_height, constant}) &&
              coefficients.has_shape(terms(), outputs) && within_limits(coefficients.cells),
          "the trend does not fit the rows");
}

}  // namespace lpdcs
