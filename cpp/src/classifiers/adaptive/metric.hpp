#pragma once

#include <span>
#include <vector>

#include "core/table.hpp"
#include "lpdcs/labels.hpp"
#include "lpdcs/run.hpp"

namespace lpdcs {

// Diagonal neighborhood components analysis (Goldberger et al., 2004) on rows in random order,
// one per label, shrunk toward equal weights. Returns a factor per feature, with a mean square
// of 1.
std::vector<double> learn_feature_weights(const Matrix& points, std::span<const ClassIndex> labels,
                                          const Run& run);

}  // namespace lpdcs
