#pragma once

#include <cstdint>
#include <span>

namespace lpdcs {

// What a fit knows of its rows beside their cells and classes. Any of it may be empty.
struct RowFacts {
  std::span<const double> weights;
  std::span<const std::int64_t> groups;  // Rows of one group must not teach each other.
  // Where the classes are bins of a quantity, the standardized value of each.
  std::span<const double> class_values;

  double weight(std::size_t row) const { return weights.empty() ? 1 : weights[row]; }
  std::int64_t group(std::size_t row) const { return groups.empty() ? 0 : groups[row]; }
};

}  // namespace lpdcs
