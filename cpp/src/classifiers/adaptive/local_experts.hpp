// The experts that read a query's nearest points of each class.
#pragma once

#include <span>

#include "classifiers/adaptive/counted_rows.hpp"
#include "classifiers/adaptive/experts.hpp"
#include "classifiers/adaptive/quantity.hpp"
#include "neighbors/class_index.hpp"

namespace lpdcs {

class LocalExperts {
 public:
  struct Inputs {
    const Experts& experts;
    const CountedRows& rows;
    const ClassIndexes& indexes;
    std::span<const double> values = {};  // These two are as in Quantity.
    std::span<const double> residuals = {};
  };

  // With `are_stored`, each query is a stored point, and must not see the rows at that point.
  void search(const Inputs& inputs, Queries queries, bool are_stored);

  // Writes their scores for one of the queries, and returns its reach. A centroid's score is still
  // a distance, for Blend::normalize.
  double measure(const Inputs& inputs, std::size_t query, const double* point, double* scores);

  Scatter scatter(const Inputs& inputs, std::size_t query) const;

  // Every row that the search found of one class, nearest first.
  std::span<const Neighbor> found(std::size_t query, std::size_t label) const {
    return {found_[query] + (label * slots_), counts_[label].found};
  }

 private:
  struct Counts {
    std::size_t found;
    std::size_t used;  // One fewer than the class has, so that queries match left-out rows.
  };

  void measure_centroids(const Inputs& inputs, std::span<const Neighbor> near, const double* point,
                         double* scores);
  void weigh_rows(const Inputs& inputs, const Expert& expert, const double* point);
  void add_votes(const Inputs& inputs, std::size_t expert, double* scores) const;
  double fitted(const Inputs& inputs, std::span<const double> values) const;

  std::size_t slots_ = 0;
  Table<Neighbor> of_class_;
  Table<Neighbor> found_;
  std::vector<Counts> counts_;
  Buffer<Neighbor> nearest_;                 // Of all classes.
  std::array<double, kRidgeSize> shares_{};  // Of the first `fit_rows_` of those.
  std::size_t fit_rows_ = 0;
  Buffer<double> sum_;
  Matrix by_feature_;
};

}  // namespace lpdcs
