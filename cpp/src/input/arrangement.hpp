// The order in which training rows are stored. Searches break ties by it, so it depends on the
// rows' values alone: not on the order in which they came, nor on that of the classes.
//
// Distinct rows follow a hash of their values. The copies of a row are spread evenly through the
// whole order, class by class, so that the first few of any tied rows are a proportional sample of
// them, and the first is of their commonest class.
#pragma once

#include "core/input.hpp"
#include "input/extent.hpp"

namespace lpdcs {

struct Arrangement {
  std::vector<std::int32_t> order;  // The caller's row at each position.
  // For each position, the first that holds the same values. Empty if all rows differ.
  std::vector<std::int32_t> first_copy;
};

Arrangement arrange(const Matrix& values, const std::vector<Extent>& extents,
                    const Targets& targets, const Run& run);

// By the hash alone, so that the copies of a row stand together. `first_copy` is never empty.
Arrangement bring_copies_together(const Matrix& values, const std::vector<Extent>& extents,
                                  const Run& run);

}  // namespace lpdcs
