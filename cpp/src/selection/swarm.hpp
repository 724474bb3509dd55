#pragma once

#include <functional>
#include <vector>

#include "core/random.hpp"
#include "lpdcs/run.hpp"

namespace lpdcs {

using Mask = std::vector<bool>;
using Cost = std::function<double(const Mask&)>;

// Binary particle swarm optimization with a V-shaped transfer function. The swarm minimizes
// `fitness`; to guard against overfitting, the answer is the visited mask of least `validation`.
Mask search_masks(std::size_t bits, const Cost& fitness, const Cost& validation, Random& random,
                  const Run& run);

}  // namespace lpdcs
