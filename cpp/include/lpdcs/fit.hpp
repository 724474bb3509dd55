#pragma once

#include <cstddef>
#include <cstdint>
#include <vector>

#include "lpdcs/model.hpp"
#include "lpdcs/pool.hpp"

namespace lpdcs {

/// The online local pool of Souza et al. (2019).
Model fit_local_pool(const Rows& rows, const Labels& labels, const LocalPoolOptions& options = {},
                     const Run& run = {});

/// The adaptive local pool, which has nothing to tune.
Model fit_adaptive(const Rows& rows, const Labels& labels, const AdaptiveOptions& options = {},
                   const Run& run = {});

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
