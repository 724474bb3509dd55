#pragma once

#include <vector>

#include "core/table.hpp"
#include "lpdcs/run.hpp"

namespace lpdcs {

// The least and greatest value of a column. One that has only gaps counts as all zeros.
struct Extent {
  double low = kInfinity;
  double high = -kInfinity;
  bool has_gaps = false;

  double range() const { return high - low; }
};

std::vector<Extent> extents_of(const Matrix& values, const Run& run);

}  // namespace lpdcs
