#pragma once

namespace lpdcs {

/// On how many rows both of two members are right, only one is, or neither.
struct Agreement {
  double both;
  double only_first;
  double only_second;
  double neither;

  double rows() const { return both + only_first + only_second + neither; }
  double double_fault() const { return neither / rows(); }
  double disagreement() const { return (only_first + only_second) / rows(); }
  /// These two are 0 where the formula is 0 / 0.
  double q_statistic() const;
  double correlation() const;
  /// Infinite for members that never fail together.
  double error_ratio() const;
};

}  // namespace lpdcs
