#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "lpdcs/model.hpp"
#include "lpdcs/pool.hpp"

namespace lpdcs {

/// The online local pool of Souza et al. (2019).
Model fit_local_pool(const Rows& rows, const Labels& labels, const LocalPoolOptions& options = {},
                     const Run& run = {});

/// What else an adaptive local pool can learn from. Each may be empty.
struct AdaptiveExtras {
  std::vector<double> weights;       ///< One per row.
  std::vector<std::int64_t> groups;  ///< One per row. Those of a group never vouch for each other.
  /// Members that were fitted to the same rows, to join the experts. They need Host::hold_out.
  std::optional<Pool> pool;
  std::vector<std::string> member_names;
};

/// The adaptive local pool, which has nothing to tune. Boosted trees need Host::boost.
Model fit_adaptive(const Rows& rows, const Labels& labels, const AdaptiveOptions& options = {},
                   const Run& run = {}, const AdaptiveExtras& extras = {});

/// The same for a quantity. A member of its pool has one class, whose probability is its number.
Model fit_adaptive_regressor(const Rows& rows, const std::vector<double>& targets,
                             const AdaptiveOptions& options = {}, const Run& run = {},
                             const AdaptiveExtras& extras = {});

/// Dynamic selection from `pool`, with `rows` as the selection set. Explanations call those rows
/// by `row_numbers`, if given.
Model fit_selection(const Pool& pool, const Rows& rows, const Labels& labels,
                    const SelectionOptions& options = SelectionOptions(), const Run& run = {},
                    const std::vector<std::int32_t>& row_numbers = {});

/// Throws what fit_selection would for these options and a pool of this size, so that a caller
/// can find out before it trains the pool.
void check_selection(const SelectionOptions& options, std::size_t members, std::size_t classes,
                     std::size_t rows);

/// FIRE-DES++ with KNORA-E over 100 bagged Perceptrons.
Model fit_fire_des(const Rows& rows, const Labels& labels, const Run& run = {});

}  // namespace lpdcs
