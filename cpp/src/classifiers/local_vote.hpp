#pragma once

#include <span>
#include <vector>

#include "lpdcs/explanation.hpp"
#include "pools/sgh.hpp"
#include "selection/verdicts.hpp"

namespace lpdcs {

// One query's growing neighborhood, and the vote of the best hyperplane that SGH makes from it.
class LocalVote {
 public:
  void reserve(std::size_t rows, std::size_t width, std::size_t classes);

  // `classes` is ascending, and must outlive the votes. Ties go to the `leader`, which is a slot.
  void start(const double* query, std::size_t rows, std::size_t width,
             std::span<const ClassIndex> classes, std::size_t leader);

  // `slot` is the place of the row's class in `classes`.
  void add(std::int32_t row, const double* point, std::size_t slot) {
    rows_.push_back(row);
    sample_.add(point, slot);
  }

  ClassIndex cast(const LocalPoolOptions& options, Explanation* explanation);

 private:
  void record_plane();
  void report_plane(Explanation& explanation) const;

  std::size_t reserved_rows_ = 0;
  std::size_t reserved_width_ = 0;
  std::size_t reserved_classes_ = 0;
  std::span<const ClassIndex> classes_;
  std::size_t leader_ = 0;
  std::vector<std::int32_t> rows_;
  SghRows sample_;  // The query is its first row, so each plane labels it along with the rest.
  Sgh sgh_;
  Verdicts verdicts_;
  Buffer<ClassIndex> labels_;
  Buffer<double> competences_;
};

}  // namespace lpdcs
