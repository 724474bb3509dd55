#pragma once

#include <span>
#include <vector>

#include "core/bits.hpp"
#include "lpdcs/run.hpp"

namespace lpdcs {

struct Box {
  std::span<const double> low;
  std::span<const double> high;

  // Squared. It rounds as squared_distance does, so it never exceeds the distance to a row inside.
  double nearest_to(const double* point) const;
  double farthest_from(const double* point) const;
};

// A binary tree of exact boxes, for searches over shapes other than a ball.
class BoxTree {
 public:
  struct Cell {
    Box box;
    std::span<const std::int32_t> rows;  // At most kWordBits.
    const double* offsets;               // From box.low, as [feature][kWordBits].
  };

  BoxTree(const Matrix& points, const Run& run);

  // Whether `test` holds for a cell whose box, and every box around it, `enter` accepts.
  template <class Enter, class Test>
  bool any_cell(const Enter& enter, const Test& test, std::size_t node = 1) const {
    const Box box{low_.row(node), high_.row(node)};
    if (box.low[0] > box.high[0] || !enter(box)) return false;
    if (node >= first_cell_) return test(Cell{box, rows_of(node), offsets_[node - first_cell_]});
    return any_cell(enter, test, 2 * node) || any_cell(enter, test, (2 * node) + 1);
  }

 private:
  std::span<const std::int32_t> rows_of(std::size_t node) const;

  std::vector<std::int32_t> order_;
  std::size_t first_cell_;  // Node 1 is the root, and node n has children 2n and 2n + 1.
  Matrix low_;
  Matrix high_;
  Matrix offsets_;
};

}  // namespace lpdcs
