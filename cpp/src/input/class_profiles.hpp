// The encoding of a column with many categories.
#pragma once

#include "input/learn_categories.hpp"

namespace lpdcs {

inline constexpr std::size_t kFolds = 5;

// A categorical column's distinct codes, in an order that does not depend on that of the rows.
struct Levels {
  std::vector<double> codes;
  std::vector<std::size_t> sizes;
  std::vector<std::int32_t> of_row;
};

// Places each category by its smoothed class shares, if those predict held-out labels. Fills in
// `cross_fitted`, which has no features if the encoder has none.
CategoryEncoder learn_class_profiles(const Levels& levels, const Targets& targets,
                                     const RowFacts& facts, const std::vector<std::uint8_t>& folds,
                                     CrossFittedColumn& cross_fitted);

}  // namespace lpdcs
