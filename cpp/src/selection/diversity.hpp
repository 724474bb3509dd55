#pragma once

#include "lpdcs/diversity.hpp"
#include "lpdcs/options.hpp"
#include "selection/verdicts.hpp"

namespace lpdcs {

// A member's pairwise measure summed over the rest of the pool, signed so that higher is more
// diverse.
class PoolDiversity {
 public:
  // `scratch` holds one number per row of the region.
  PoolDiversity(const Verdicts& verdicts, Diversity metric, double* scratch);

  double of(std::size_t member) const;

 private:
  const Verdicts& verdicts_;
  Diversity metric_;
  double* other_failures_;
  double total_failures_ = 0;
};

}  // namespace lpdcs
