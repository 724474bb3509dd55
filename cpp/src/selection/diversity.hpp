#pragma once

#include "lpdcs/options.hpp"
#include "selection/verdicts.hpp"

namespace lpdcs {

// On how many rows both of two members are right, only one is, or neither.
struct Agreement {
  double both;
  double only_first;
  double only_second;
  double neither;

  static Agreement between(const Word* first_hits, const Word* second_hits, std::size_t rows);

  double rows() const { return both + only_first + only_second + neither; }
  double double_fault() const { return neither / rows(); }
  double disagreement() const { return (only_first + only_second) / rows(); }
  // These two are 0 where the formula is 0 / 0.
  double q_statistic() const;
  double correlation() const;
  // Infinite for members that never fail together.
  double error_ratio() const;
};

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
