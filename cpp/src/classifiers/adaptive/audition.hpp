#pragma once

#include "classifiers/adaptive/adaptive_pool.hpp"
#include "classifiers/adaptive/lessons.hpp"
#include "classifiers/adaptive/stacking.hpp"

namespace lpdcs {

// Gathers what each expert says of the judged rows, none of which it has learned from.
class Audition {
 public:
  Audition(const Lessons& lessons, std::span<const std::int32_t> judged, const Experts& experts,
           const Run& run);

  // The same, for at most this many of the judged rows.
  Audition shortened(std::size_t rows) const;

  void hear_trees(const std::vector<form::TreeSum>& of_fold, const Matrix& standardized);
  // Before the points leave the input stage's space.
  void hear_trend(const Matrix& left_out, const Trend& trend, const RankSpace& space);
  void hear_members(const PoolEngine& pool, const StoredRows& stored,
                    std::span<const std::int32_t> place_of_row, const Quantity* quantity);
  void hear_local_experts(const CountedRows& rows, const ClassIndexes& trees, Blend& blend);

  // Each stored value, less what the trend and the folds' trees say on average.
  std::vector<double> mean_residuals() const;

  HeldOutScores scores;
  std::vector<Scatter> scatters;   // For a quantity.
  std::vector<double> stands_for;  // How many stored rows each judged one represents.

 private:
  // Their places among the judged rows.
  std::vector<std::int32_t> in_fold(std::size_t fold) const;
  ClassIndexes index_without(std::size_t fold) const;
  void consult(const LocalExperts::Sources& sources, std::span<const std::int32_t> places,
               std::span<double> reaches);

  const Lessons& lessons_;
  std::span<const std::int32_t> judged_;
  const Experts& experts_;
  const Run& run_;
  Matrix residuals_;  // [fold][stored row], for a quantity. Until there are trees, all folds share
                      // one.
};

}  // namespace lpdcs
