#pragma once

#include <vector>

#include "core/input.hpp"
#include "neighbors/index.hpp"

namespace lpdcs {

// The kDN of every row of `index`.
std::vector<double> kdn(const Index& index, const Targets& targets, std::int64_t k, const Run& run);

}  // namespace lpdcs
