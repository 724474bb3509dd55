// Instance hardness, and the filters that remove noisy rows. All use the rows as given, unscaled.
#pragma once

#include <cstdint>
#include <vector>

#include "lpdcs/labels.hpp"
#include "lpdcs/options.hpp"
#include "lpdcs/rows.hpp"
#include "lpdcs/run.hpp"

namespace lpdcs {

/// For each row, the share of its k nearest other rows that have another label.
std::vector<double> kdn(const Rows& rows, const Labels& labels, std::int64_t k = 7,
                        const Run& run = {});

/// The rows that a filter keeps, ascending. Every row is judged against the unedited set. How
/// many rows a class may lose depends on its size beside the others; docs/imbalanced.md says how.
std::vector<std::int32_t> filter_rows(const Rows& rows, const Labels& labels,
                                      const FilterOptions& options = {}, const Run& run = {});

}  // namespace lpdcs
