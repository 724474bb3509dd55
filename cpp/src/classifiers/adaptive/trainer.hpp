#pragma once

#include "classifiers/adaptive/adaptive_pool.hpp"
#include "lpdcs/fit.hpp"

namespace lpdcs {

// Takes the set's rows. `targets` is null for classes.
std::shared_ptr<AdaptivePool> train_adaptive(DistinctSet& set, const StandardTargets* targets,
                                             const AdaptiveOptions& options,
                                             const AdaptiveExtras& extras, const Run& run);

}  // namespace lpdcs
