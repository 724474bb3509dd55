#pragma once

#include <cmath>
#include <cstdint>
#include <span>
#include <vector>

#include "kernels/kernels.hpp"
#include "lpdcs/forms.hpp"

namespace lpdcs {

// A float is at most `threshold` exactly when it is at most this.
inline float round_down(double threshold) {
  const auto nearest = static_cast<float>(threshold);
  return nearest > threshold ? std::nextafter(nearest, -HUGE_VALF) : nearest;
}

// Finds the leaves that rows reach in many trees. There are three ways, with the same result: walks
// from node to node; a block of rows through each tree's crown, with walks for whatever lies below
// it; and one row through many crowns abreast.
class Forest {
 public:
  using NodeIndex = std::uint32_t;

  Forest(std::span<const form::Tree* const> trees, std::size_t width);

  std::size_t size() const { return roots_.size(); }

  // The forest numbers each tree's leaves from left to right. These are the tree's own numbers.
  std::span<const std::int32_t> leaves_of(std::size_t tree) const {
    return {&leaves_[first_leaves_[tree]], first_leaves_[tree + 1] - first_leaves_[tree]};
  }

  // Whether every tree is all crown. Then exits are leaves.
  bool is_shallow() const { return is_shallow_; }

  // Whether it is shallow, and one row is faster abreast than by walks.
  bool goes_abreast() const { return !steps_abreast_.empty() && kernels().descend_abreast; }

  // Whether a block costs less than these rows do one by one.
  bool prefers_block(std::size_t rows) const {
    constexpr std::size_t kRowsAbreastPerBlock = 32;
    constexpr std::size_t kWalkedRowsPerBlock = 16;
    return rows >= (goes_abreast() ? kRowsAbreastPerBlock : kWalkedRowsPerBlock);
  }

  // Walks read rows in a form of their own.
  void prepare(const double* rows, std::size_t count, Matrix& prepared) const;

  void walk_every_tree(const double* prepared, Buffer<NodeIndex>& leaves) const;

  // Replaces each of `trees` by the leaf that the row beside it reaches there.
  void walk(const Matrix& prepared, const std::uint32_t* rows, std::span<NodeIndex> trees) const;

  // Writes an exit for each tree.
  void descend_abreast(const double* row, Buffer<std::uint8_t>& exits) const;

  // Blocks read up to kBlockRows rows as planes of bins.
  void bin(const double* rows, std::size_t count, Buffer<std::uint8_t>& planes) const;

  // Writes an exit for each row.
  void descend(const Buffer<std::uint8_t>& planes, std::size_t count, std::size_t tree,
               Buffer<std::uint8_t>& exits) const;

  // Takes each prepared row from its exit to its leaf.
  void finish(const Matrix& prepared, std::size_t tree, const Buffer<std::uint8_t>& exits,
              Buffer<NodeIndex>& leaves) const;

 private:
  class Builder;

  // A row moves to `left`, or to the node after it if its slot is above the threshold. For a slot
  // of categories, the threshold is where the split's bits begin. A leaf reads slot 0, which is
  // NaN, is its own `left`, and keeps its number in the threshold.
  struct Node {
    double threshold;
    std::uint32_t slot;
    NodeIndex left;
  };

  // A column with its gaps replaced. Categories outside [0, others) become `others`.
  struct Slot {
    std::uint32_t column;
    double gap;
    double others;
  };

  // These replace each node by the number of the leaf that row_of(its place) reaches from it.
  template <class RowOf>
  void walk_from(std::span<NodeIndex> nodes, const RowOf& row_of) const;
  template <bool HasSets, class RowOf>
  void walk_some(NodeIndex* nodes, std::size_t first, std::size_t end, const RowOf& row_of) const;

  std::size_t width_;
  std::vector<Node> nodes_;
  std::vector<NodeIndex> roots_;
  std::vector<std::int32_t> leaves_;
  std::vector<std::size_t> first_leaves_{0};
  std::vector<Slot> slots_;
  std::size_t first_set_slot_ = 0;
  std::vector<Word> sets_;

  std::vector<CutColumn> columns_;
  Buffer<double> cuts_;
  std::size_t planes_ = 0;
  bool is_shallow_ = true;
  bool is_symmetric_ = true;
  std::vector<CrownStep> steps_;
  std::vector<std::size_t> first_steps_{0};
  Buffer<StepsAbreast> steps_abreast_;
  std::vector<std::size_t> first_steps_abreast_{0};
  std::vector<NodeIndex> exits_;
  std::vector<std::size_t> first_exits_;
};

}  // namespace lpdcs
