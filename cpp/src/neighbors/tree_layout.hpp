#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "core/table.hpp"
#include "kernels/search/tree_view.hpp"
#include "lpdcs/run.hpp"

namespace lpdcs {

// The leaves and boxes of a kd-tree, laid out for the search kernel.
class TreeLayout {
 public:
  TreeLayout() = default;
  // `order` lists the rows leaf by leaf. Where leaves are all copies of one row, it sorts them.
  TreeLayout(const Matrix& points, std::span<std::int32_t> order, const Run& run);

  TreeView view(const Matrix& points, std::span<const std::int32_t> order) const;

 private:
  // One box a row.
  struct Boxes {
    Matrix low;
    Matrix high;
  };

  void count_copies(const Boxes& leaves, std::span<std::int32_t> order);
  void choose_frame(const Matrix& points, std::span<const std::int32_t> order, const Boxes& leaves);
  double framed(double value, std::size_t f) const { return (value - center_[f]) * scale_; }

  template <class Real>
  void fill_boxes(Boxes boxes, Buffer<Real>& cells);
  template <class Real>
  void fill_leaf(const Matrix& points, std::span<const std::int32_t> rows, Real* leaf) const;
  void fill_integer_leaves(const Matrix& points, std::span<const std::int32_t> order,
                           const Run& run);
  // Returns the greatest squared length of its rows.
  float fill_leaf(const Matrix& points, std::span<const std::int32_t> rows,
                  FeaturePair* leaf) const;

  std::vector<TreeLevel> levels_;
  Buffer<std::int32_t> earlier_copies_;
  std::vector<double> center_;
  double scale_ = 1;
  Precision precision_ = Precision::float32;
  float radius_ = 0;
  // The boxes, and then the leaves, in those of the three that the precision asks for.
  Buffer<double> doubles_;
  Buffer<float> floats_;
  Buffer<FeaturePair> pairs_;
};

}  // namespace lpdcs
