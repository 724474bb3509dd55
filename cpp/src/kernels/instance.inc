// One instance of the kernels. Every header comes before the target is switched on, so no inline
// function that baseline code shares is ever compiled with wider instructions.
#include <algorithm>
#include <array>
#include <bit>
#include <cmath>
#include <cstring>
#include <limits>
#include <numbers>
#include <span>
#include <utility>

#ifdef __x86_64__
#include <immintrin.h>
#endif

#include "kernels/kernels.hpp"

#define LPDCS_QUOTED(...) #__VA_ARGS__
#define LPDCS_NAME(name) LPDCS_QUOTED(name)
#define LPDCS_PRAGMA(...) _Pragma(LPDCS_QUOTED(__VA_ARGS__))

#if defined(LPDCS_TARGET) && defined(__clang__)
LPDCS_PRAGMA(clang attribute push(__attribute__((target(LPDCS_TARGET))), apply_to = function))
#elif defined(LPDCS_TARGET)
LPDCS_PRAGMA(GCC target(LPDCS_TARGET))
#endif

namespace lpdcs::LPDCS_KERNEL {
namespace {

#include "kernels/vectors.inc"

#include "kernels/algebra.inc"
#include "kernels/ridge.inc"
#include "kernels/trees.inc"

// Each uses those above it.
// clang-format off
#include "kernels/search/lanes.inc"
#include "kernels/search/ranking.inc"
#include "kernels/search/shortlist.inc"
#include "kernels/search/rough.inc"
#include "kernels/search/traversal.inc"
#include "kernels/search/pairing.inc"
// clang-format on

}  // namespace

const Kernels kKernels{LPDCS_NAME(LPDCS_KERNEL),
                       search,
                       pair_nodes,
                       rank_lists,
                       combine_rows,
                       positive_side,
                       mean_of_rows,
                       distances<false>,
                       decay,
                       distances<true>,
                       long_dot,
                       solve_ridge,
                       bin_column,
                       bin_row,
                       descend,
                       descend_abreast,
                       add_leaves};

}  // namespace lpdcs::LPDCS_KERNEL

#if defined(LPDCS_TARGET) && defined(__clang__)
#pragma clang attribute pop
#endif
