#include "input/copies.hpp"

namespace lpdcs {

Copies::Copies(const StoredRows& rows) : rows_(rows) {
  if (!any()) return;
  const auto size = static_cast<std::int32_t>(rows.size());
  // Each point's rows, linked in ascending order.
  std::vector<std::int32_t> head(size, -1);
  std::vector<std::int32_t> next(size);
  counts_.resize(size);
  for (std::int32_t row = size; row-- > 0;) {
    next[row] = std::exchange(head[original(row)], row);
    ++counts_[original(row)];
  }
  std::vector<std::int32_t> tally_of_class(rows.targets.classes, -1);
  first_alike_.resize(size);
  for (std::int32_t first = 0; first < size; ++first) {
    starts_.push_back(static_cast<std::int32_t>(tallies_.size()));
    for (std::int32_t row = head[first]; row >= 0; row = next[row]) {
      std::int32_t& at = tally_of_class[rows.targets[row]];
      if (at < starts_.back()) {
        at = static_cast<std::int32_t>(tallies_.size());
        tallies_.push_back({rows.targets[row], 0, row});
      }
      ++tallies_[at].count;
      first_alike_[row] = tallies_[at].first_row;
    }
  }
  starts_.push_back(static_cast<std::int32_t>(tallies_.size()));
}

std::vector<std::int32_t> Copies::originals() const {
  std::vector<std::int32_t> rows = row_numbers(rows_.size());
  if (any()) std::erase_if(rows, [&](std::int32_t row) { return original(row) != row; });
  return rows;
}

void Copies::share(std::span<double> values) const {
  for (std::size_t row = 0; row < first_alike_.size(); ++row) {
    values[row] = values[first_alike_[row]];
  }
}

}  // namespace lpdcs
