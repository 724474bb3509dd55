// Adds up the leaves that a forest finds. Every way of doing so adds them in the same order.
#include <algorithm>
#include <type_traits>

#include "core/checks.hpp"
#include "core/scratch.hpp"
#include "forms/forest.hpp"
#include "forms/stage.hpp"

namespace lpdcs {
namespace {

struct SumMemory {
  Matrix prepared;
  Matrix sums;  // [output][row]
  Buffer<std::uint8_t> planes;
  Buffer<std::uint8_t> exits;
  Buffer<Forest::NodeIndex> leaves;
};

std::vector<const form::Tree*> by_output(const form::TreeSum& sum) {
  const std::size_t outputs = sum.biases.size();
  require_between("a leaf's width", sum.leaf_width, 1, static_cast<double>(outputs));
  std::vector<const form::Tree*> trees;
  for (const form::Tree& tree : sum.trees) {
    require(static_cast<std::size_t>(tree.output) <= outputs - sum.leaf_width,
            "a tree adds to an output that is not there");
    require(tree.leaves.size() == (tree.features.size() + 1) * sum.leaf_width,
            "a tree needs one leaf more than it has splits");
    trees.push_back(&tree);
  }
  std::ranges::sort(trees, {},
                    [](const form::Tree* tree) { return std::pair(tree->output, tree); });
  return trees;
}

// Real is the precision of the sums.
template <class Real>
class TreeAdder {
 public:
  TreeAdder(const form::TreeSum& sum, const std::vector<const form::Tree*>& trees,
            std::size_t width)
      : width_(width), leaf_width_(sum.leaf_width), forest_(trees, width) {
    for (const double bias : sum.biases) biases_.push_back(static_cast<Real>(bias));
    for (std::size_t tree = 0; tree < trees.size(); ++tree) {
      const auto output = static_cast<std::size_t>(trees[tree]->output);
      if (runs_.empty() || runs_.back().output != output) runs_.push_back({tree, tree, output});
      ++runs_.back().end;
      const std::span<const std::int32_t> own = forest_.leaves_of(tree);
      first_leaves_.push_back(first_leaves_.back() + own.size());
    }
    leaves_.reset(leaf_width_, first_leaves_.back() + kLeafPadding, 0);
    for (std::size_t tree = 0; tree < trees.size(); ++tree) {
      std::size_t place = first_leaves_[tree];
      for (const std::int32_t leaf : forest_.leaves_of(tree)) {
        for (std::size_t at = 0; at < leaf_width_; ++at) {
          leaves_[at][place] = static_cast<Real>(trees[tree]->leaves[(leaf * leaf_width_) + at]);
        }
        ++place;
      }
    }
  }

  void operator()(const Batch& batch) const {
    const Scratch<SumMemory> memory;
    for (std::size_t first = 0; first < batch.rows; first += kBlockRows) {
      const std::size_t count = std::min(kBlockRows, batch.rows - first);
      const double* rows = batch.in + (first * width_);
      double* out = batch.out + (first * outputs());
      if (forest_.prefers_block(count)) {
        add_block(rows, count, out, *memory);
        continue;
      }
      for (std::size_t row = 0; row < count; ++row, rows += width_, out += outputs()) {
        if (forest_.goes_abreast()) {
          forest_.descend_abreast(rows, memory->exits);
          add_row(memory->exits.data(), out);
        } else {
          forest_.prepare(rows, 1, memory->prepared);
          forest_.walk_every_tree(memory->prepared[0], memory->leaves);
          add_row(memory->leaves.data(), out);
        }
      }
    }
  }

 private:
  // Trees that add to the same outputs.
  struct TreeRun {
    std::size_t first;
    std::size_t end;
    std::size_t output;
  };

  std::size_t outputs() const { return biases_.size(); }

  template <class Leaf>
  void add_row(const Leaf* leaf_of_tree, double* out) const {
    std::ranges::copy(biases_, out);
    for (const auto& [first, end, output] : runs_) {
      for (std::size_t at = 0; at < leaf_width_; ++at) {
        auto sum = static_cast<Real>(out[output + at]);
        for (std::size_t tree = first; tree < end; ++tree) {
          sum += static_cast<Real>(leaves_[at][first_leaves_[tree] + leaf_of_tree[tree]]);
        }
        out[output + at] = sum;
      }
    }
  }

  void add_block(const double* rows, std::size_t count, double* out, SumMemory& memory) const {
    Matrix& sums = memory.sums;
    sums.reshape(outputs(), kBlockRows);
    for (std::size_t at = 0; at < outputs(); ++at) std::ranges::fill(sums.row(at), biases_[at]);
    forest_.bin(rows, count, memory.planes);
    if (!forest_.is_shallow()) forest_.prepare(rows, count, memory.prepared);
    for (const auto& [first, end, output] : runs_) {
      for (std::size_t tree = first; tree < end; ++tree) {
        forest_.descend(memory.planes, count, tree, memory.exits);
        if (!forest_.is_shallow()) {
          forest_.finish(memory.prepared, tree, memory.exits, memory.leaves);
        }
        for (std::size_t at = 0; at < leaf_width_; ++at) {
          add_tree(tree, leaves_[at] + first_leaves_[tree], count, memory, sums[output + at]);
        }
      }
    }
    for (std::size_t row = 0; row < count; ++row) {
      for (std::size_t at = 0; at < outputs(); ++at) *out++ = sums[at][row];
    }
  }

  void add_tree(std::size_t tree, const double* leaves, std::size_t count, const SumMemory& memory,
                double* sums) const {
    if (forest_.is_shallow()) {
      kernels().add_leaves(leaves, forest_.leaves_of(tree).size(), memory.exits.data(), count,
                           std::is_same_v<Real, float>, sums);
      return;
    }
    for (std::size_t row = 0; row < count; ++row) {
      sums[row] = static_cast<Real>(sums[row] + leaves[memory.leaves[row]]);
    }
  }

  std::size_t width_;
  std::size_t leaf_width_;
  Forest forest_;
  std::vector<double> biases_;
  std::vector<TreeRun> runs_;
  std::vector<std::size_t> first_leaves_{0};
  Matrix leaves_;  // A row for each of a leaf's values.
};

}  // namespace

Stage compile(const form::TreeSum& sum, std::size_t width) {
  const std::size_t outputs = sum.biases.size();
  if (sum.single_precision) return {outputs, TreeAdder<float>(sum, by_output(sum), width)};
  return {outputs, TreeAdder<double>(sum, by_output(sum), width)};
}

}  // namespace lpdcs
