#include "forms/forest.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <limits>
#include <utility>

namespace lpdcs {
namespace {

constexpr std::size_t kWalksTogether = 256;

}  // namespace

void Forest::prepare(const double* rows, std::size_t count, Matrix& prepared) const {
  prepared.reshape(count, slots_.size());
  for (std::size_t row = 0; row < count; ++row, rows += width_) {
    double* out = prepared[row];
    out[0] = std::numeric_limits<double>::quiet_NaN();
    for (std::size_t at = 1; at < first_set_slot_; ++at) {
      const double value = rows[slots_[at].column];
      out[at] = std::isnan(value) ? slots_[at].gap : value;
    }
    for (std::size_t at = first_set_slot_; at < slots_.size(); ++at) {
      const Slot& slot = slots_[at];
      const double value = rows[slot.column];
      const double category = value >= 0 && value < slot.others ? value : slot.others;
      out[at] = std::isnan(value) ? slot.gap : static_cast<std::int32_t>(category);
    }
  }
}

template <bool HasSets, class RowOf>
void Forest::walk_some(NodeIndex* nodes, std::size_t first, std::size_t end,
                       const RowOf& row_of) const {
  const Node* all = nodes_.data();
  const Word* sets = sets_.data();
  const std::size_t first_set = first_set_slot_;
  // Arithmetic in place of branches that the processor could only guess.
  const auto step = [&](NodeIndex at, const double* row) -> NodeIndex {
    const Node& node = all[at];
    const double value = row[node.slot];
    const NodeIndex is_above = value > node.threshold ? 1 : 0;
    if constexpr (HasSets) {
      const Word is_set = -static_cast<Word>(node.slot >= first_set);
      const auto bit = std::bit_cast<double>(std::bit_cast<Word>(value + node.threshold) & is_set);
      return node.left + (is_above & ~is_set) + has_bit(sets, static_cast<std::int32_t>(bit));
    }
    return node.left + is_above;
  };
  // A few steps of every unfinished walk at a time, so that their loads overlap.
  std::array<std::uint32_t, kWalksTogether> going;
  std::size_t count = 0;
  const auto keep_unfinished = [&](std::size_t walk) {
    going[count] = static_cast<std::uint32_t>(walk);
    count += all[nodes[walk]].slot != 0 ? 1 : 0;
  };
  for (std::size_t walk = first; walk < end; ++walk) keep_unfinished(walk);
  while (count != 0) {
    const std::span<const std::uint32_t> some(going.data(), std::exchange(count, 0));
    for (int pass = 0; pass < 2; ++pass) {
      for (const std::uint32_t walk : some) nodes[walk] = step(nodes[walk], row_of(walk));
    }
    for (const std::uint32_t walk : some) keep_unfinished(walk);
  }
  for (std::size_t walk = first; walk < end; ++walk) {
    nodes[walk] = static_cast<NodeIndex>(all[nodes[walk]].threshold);
  }
}

template <class RowOf>
void Forest::walk_from(std::span<NodeIndex> nodes, const RowOf& row_of) const {
  for (std::size_t first = 0; first < nodes.size(); first += kWalksTogether) {
    const std::size_t end = std::min(first + kWalksTogether, nodes.size());
    if (sets_.empty()) {
      walk_some<false>(nodes.data(), first, end, row_of);
    } else {
      walk_some<true>(nodes.data(), first, end, row_of);
    }
  }
}

void Forest::walk_every_tree(const double* prepared, Buffer<NodeIndex>& leaves) const {
  leaves.resize(size());
  std::ranges::copy(roots_, leaves.begin());
  walk_from(leaves, [prepared](std::size_t /*tree*/) { return prepared; });
}

void Forest::walk(const Matrix& prepared, const std::uint32_t* rows,
                  std::span<NodeIndex> trees) const {
  for (NodeIndex& tree : trees) tree = roots_[tree];
  walk_from(trees, [&](std::size_t walk) { return prepared[rows[walk]]; });
}

void Forest::bin(const double* rows, std::size_t count, Buffer<std::uint8_t>& planes) const {
  planes.resize(planes_ * kBlockRows);
  for (const CutColumn& column : columns_) {
    kernels().bin_column(column, cuts_.data(), rows, width_, count, planes.data());
  }
}

void Forest::descend(const Buffer<std::uint8_t>& planes, std::size_t count, std::size_t tree,
                     Buffer<std::uint8_t>& exits) const {
  exits.resize(kBlockRows);
  kernels().descend(
      {steps_.data() + first_steps_[tree], steps_.data() + first_steps_[tree + 1], is_symmetric_},
      planes.data(), count, exits.data());
}

void Forest::descend_abreast(const double* row, Buffer<std::uint8_t>& exits) const {
  std::array<std::uint8_t, kPlanesAbreast> bins{};
  kernels().bin_row(columns_.data(), columns_.size(), cuts_.data(), row, bins.data());
  const std::size_t groups = first_steps_abreast_.size() - 1;
  exits.resize(groups * kTreesAbreast);
  const StepsAbreast* steps = steps_abreast_.data();
  for (std::size_t group = 0; group < groups; ++group) {
    kernels().descend_abreast({steps + first_steps_abreast_[group],
                               steps + first_steps_abreast_[group + 1], is_symmetric_},
                              bins.data(), planes_, &exits[group * kTreesAbreast]);
  }
}

void Forest::finish(const Matrix& prepared, std::size_t tree, const Buffer<std::uint8_t>& exits,
                    Buffer<NodeIndex>& leaves) const {
  const NodeIndex* own = &exits_[first_exits_[tree]];
  leaves.resize(prepared.count);
  for (std::size_t row = 0; row < prepared.count; ++row) leaves[row] = own[exits[row]];
  walk_from(leaves, [&](std::size_t row) { return prepared[row]; });
}

}  // namespace lpdcs
