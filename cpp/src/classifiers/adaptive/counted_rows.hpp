#pragma once

#include "input/distinct_rows.hpp"

namespace lpdcs {

// Each distinct point, stored once for each class that it has. Any of the lists may be empty.
struct CountedRows {
  StoredRows stored;
  std::vector<double> counts;        // Of its class at its point.
  std::vector<double> totals;        // Of all classes there.
  std::vector<std::uint64_t> marks;  // As in DistinctSet.
  // What part of a row it is to the local experts: less than one if it shares its point with
  // another class, or has little weight.
  std::vector<double> masses;

  double count(std::size_t row) const { return counts.empty() ? 1 : counts[row]; }
  double mass(std::size_t row) const { return masses.empty() ? 1 : masses[row]; }

  // Drops all but these rows, which are ascending, and forgets the counts.
  void keep(std::span<const std::int32_t> rows);

  void check() const;
};

template <class Visit>
void for_each_field(CountedRows& rows, Visit&& visit) {
  for_each_field(rows.stored, visit);
  visit("counts", rows.counts);
  visit("totals", rows.totals);
  visit("marks", rows.marks);
  visit("masses", rows.masses);
}

// Takes the set's rows. Returns in `weights` how much each is to count in learning.
CountedRows count_rows(DistinctSet& set, std::vector<double>& weights);

}  // namespace lpdcs
