#pragma once

#include <span>
#include <vector>

#include "input/training_set.hpp"
#include "kernels/kernels.hpp"
#include "lpdcs/host.hpp"
#include "selection/verdicts.hpp"

namespace lpdcs {

// The rows on which members are judged (DSEL).
struct SelectionSet : StoredRows {
  Table<ClassIndex> predictions;  // [row][member]

  std::size_t members() const { return predictions.width; }

  // As the host sees it. `probabilities` may have no rows.
  Record record(const Matrix& probabilities) const {
    return {size(),
            members(),
            targets.classes,
            row_numbers.data(),
            targets.of_row.data(),
            predictions[0],
            probabilities.count != 0 ? probabilities[0] : nullptr};
  }

  // These rows by the caller's numbers, which is how a host expects its data.
  std::vector<std::int32_t> as_given(std::vector<std::int32_t> rows) const {
    std::sort(rows.begin(), rows.end(),
              [&](std::int32_t a, std::int32_t b) { return row_numbers[a] < row_numbers[b]; });
    return rows;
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
