#pragma once

#include <span>
#include <vector>

#include "core/input.hpp"
#include "kernels/kernels.hpp"
#include "lpdcs/host.hpp"
#include "selection/verdicts.hpp"

namespace lpdcs {

// The rows on which members are judged (DSEL), and what a method has learned from them. Tables
// that the method does not read have no rows.
struct SelectionSet {
  Matrix points;
  Targets targets;
  std::vector<std::int32_t> row_numbers;  // In the caller's training data.
  Table<ClassIndex> labels;               // [row][member]
  Matrix probabilities;                   // [row][member][class]
  Matrix sources;                         // [row][source][member]

  std::vector<double> meta_weights;  // Per meta-feature, then a bias; empty if the host scores.

  Matrix centers;
  Matrix cluster_competences;  // [cluster][member]
  Matrix cluster_weights;

  std::size_t members() const { return labels.width; }

  Record record() const {
    return {points.count,
            members(),
            targets.classes,
            row_numbers.data(),
            targets.of_row.data(),
            labels[0],
            probabilities.count != 0 ? probabilities[0] : nullptr};
  }
};

// Fills in every member's hits on `region`, and its agreements too if `query_labels` is given.
void judge(const SelectionSet& set, std::span<const Neighbor> region,
           const ClassIndex* query_labels, Verdicts& verdicts);

// Dynamic frienemy pruning: flags the members that are not right on rows of two classes, unless
// that is all of them. Returns whether any is flagged.
bool prune(const SelectionSet& set, std::span<const Neighbor> region,
           std::span<std::uint8_t> pruned, std::span<ClassIndex> scratch);

}  // namespace lpdcs
