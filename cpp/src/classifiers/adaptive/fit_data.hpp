#pragma once

#include "classifiers/adaptive/sample.hpp"

namespace lpdcs {

// What the parts of an adaptive pool learn from. The lists have an entry for each stored row.
struct FitData {
  const Matrix& points;
  const Targets& targets;
  std::span<const double> values;  // The standardized quantity, or empty for classes.
  std::span<const double> weights;
  std::span<const std::int32_t> point_of_row;
  const Split& split;
  bool has_groups;

  std::size_t outputs() const { return targets.classes; }
  double value(std::size_t row) const { return values.empty() ? 1 : values[row]; }
};

}  // namespace lpdcs
