// The local experts. Each scores every class from a query's nearest rows of each class.
#pragma once

#include <array>
#include <span>

#include "neighbors/class_index.hpp"

namespace lpdcs {

inline constexpr std::array<std::size_t, 5> kScales{1, 2, 4, 8, 16};

// A class's scores start with the distance to its centroid at each scale.
inline constexpr std::size_t kRidgeExpert = kScales.size();
inline constexpr std::size_t kTrendExpert = kRidgeExpert + 1;
inline constexpr std::size_t kExperts = kTrendExpert + 1;

class LocalExperts {
 public:
  // `selves` is empty, or names the training row that each query is and must not see.
  void search(const ClassIndexes& trees, std::size_t classes, std::size_t width, Queries queries,
              std::span<const std::int32_t> selves);

  // Writes [class][expert] for one of the queries, but nothing for the trend. Returns its reach:
  // how far away the nearest class's rows are.
  double measure(const Matrix& points, const Targets& targets, std::size_t query,
                 const double* point, double* scores);

  // Every row that the search found of one class, nearest first.
  std::span<const Neighbor> found(std::size_t query, std::size_t label) const {
    return {found_[query] + (label * kSlots), counts_[label].found};
  }

 private:
  static constexpr std::size_t kSlots = kScales.back() + 1;

  struct Counts {
    std::size_t found;
    std::size_t used;  // One fewer than the class has, so that queries match left-out rows.
  };

  double measure_class(const Matrix& points, std::span<const Neighbor> rows, const double* point,
                       double* scores);
  void fit_ridge(const Matrix& points, const Targets& targets, const double* point, double* scores);

  Table<Neighbor> of_class_;
  Table<Neighbor> found_;
  std::vector<Counts> counts_;
  Buffer<Neighbor> nearest_;
  Buffer<double> sum_;
  Matrix by_feature_;
};

}  // namespace lpdcs
