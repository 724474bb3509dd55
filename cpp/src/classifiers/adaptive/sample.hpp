// Which rows teach what.
#pragma once

#include "input/distinct_rows.hpp"

namespace lpdcs {

// Rows that must not vouch for each other, those of a point or of a group, are one unit. A unit
// lies in one fold.
struct Split {
  std::vector<std::int32_t> units;
  std::vector<std::int8_t> folds;  // As in lpdcs::Folds. A class's only fold is never held out.
  std::size_t count = 0;           // Of the folds that are held out.

  Split(const DistinctSet& set, std::int64_t seed);

  std::vector<std::int32_t> held_out() const;
};

// At most `most` of the rows, in random order. Classes have one cap, so that rare ones stay whole.
std::vector<std::int32_t> choose_sample(std::vector<std::int32_t> rows, const Targets& targets,
                                        std::size_t most, std::int64_t seed);

}  // namespace lpdcs
