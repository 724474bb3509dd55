#pragma once

#include <span>

#include "input/training_set.hpp"

namespace lpdcs {

struct Tally {
  ClassIndex label;
  std::int32_t count;
  std::int32_t first_row;  // Of this class.
};

// The distinct points among stored rows, and how many rows of each class each of them has. It
// borrows the rows.
class Copies {
 public:
  explicit Copies(const StoredRows& rows);

  bool any() const { return !rows_.first_copy.empty(); }
  std::int32_t original(std::int32_t row) const { return any() ? rows_.first_copy[row] : row; }
  std::vector<std::int32_t> originals() const;

  // The rows at the same point as `row`, itself included.
  std::int32_t count(std::int32_t row) const { return any() ? counts_[original(row)] : 1; }

  // Calls visit(Tally) for each of their classes.
  template <class Visit>
  void for_each_class(std::int32_t row, const Visit& visit) const {
    if (!any()) {
      visit(Tally{rows_.targets[row], 1, row});
      return;
    }
    const std::int32_t first = original(row);
    for (std::int32_t at = starts_[first]; at < starts_[first + 1]; ++at) visit(tallies_[at]);
  }

  // Gives every row the value of the first row of its point and class.
  void share(std::span<double> values) const;

 private:
  const StoredRows& rows_;
  std::vector<std::int32_t> counts_;
  std::vector<std::int32_t> starts_;  // Per row, in `tallies_`. A row that is a copy has none.
  std::vector<Tally> tallies_;
  std::vector<std::int32_t> first_alike_;
};

}  // namespace lpdcs
