#pragma once

#include "classifiers/adaptive/adaptive_pool.hpp"
#include "classifiers/adaptive/fit_data.hpp"
#include "classifiers/adaptive/stacking.hpp"

namespace lpdcs {

// Gathers what each expert says of the judged rows: a sample of the held-out ones, none of which it
// has learned from.
class CrossValidation {
 public:
  CrossValidation(const FitData& data, std::span<const std::int32_t> judged, const Experts& experts,
                  const Run& run);

  // The same, for at most this many of the judged rows.
  CrossValidation shortened(std::size_t rows) const;

  void score_trees(const std::vector<form::TreeSum>& of_fold, const Matrix& standardized);
  // Before the points leave the input stage's space.
  void score_trend(const Matrix& left_out, const Trend& trend, const RankSpace& space);
  void score_members(const PoolEngine& pool, const StoredRows& stored,
                     std::span<const std::int32_t> place_of_row, const Quantity* quantity);
  void score_local_experts(const CountedRows& rows, const ClassIndexes& indexes, Blend& blend);

  // Each stored value, less what the trend and the folds' trees say on average.
  std::vector<double> mean_residuals() const;

  HeldOutScores scores;
  std::vector<Scatter> scatters;   // For a quantity.
  std::vector<double> stands_for;  // How many stored rows each judged one represents.

 private:
  // Their places among the judged rows.
  std::vector<std::int32_t> in_fold(std::size_t fold) const;
  ClassIndexes index_without(std::size_t fold) const;
  void score_by_search(const LocalExperts::Inputs& inputs, std::span<const std::int32_t> places,
                       std::span<double> reaches);

  const FitData& data_;
  std::span<const std::int32_t> judged_;
  const Experts& experts_;
  const Run& run_;
  // [fold][stored row], for a quantity. Until there are trees, all folds share one row.
  Matrix residuals_;
};

}  // namespace lpdcs
