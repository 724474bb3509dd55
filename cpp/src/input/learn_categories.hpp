// A column of a few categories is one-hot encoded. A column of more is encoded by the classes that
// each category goes with, and a training row never sees its own label in that.
#pragma once

#include "core/input.hpp"
#include "input/encoding.hpp"
#include "input/row_facts.hpp"
#include "input/schema.hpp"

namespace lpdcs {

// One column's features for the training rows, each learned without that row's fold.
struct CrossFittedColumn {
  std::size_t column;
  std::vector<std::int32_t> entry_of_row;
  Matrix entries;
};

struct CrossFitted {
  std::vector<CrossFittedColumn> columns;

  // Replaces what `encoding` gave for one training row, in the caller's numbering.
  void overwrite(const Encoding& encoding, std::size_t row, double* features) const {
    for (const CrossFittedColumn& fitted : columns) {
      std::copy_n(fitted.entries[fitted.entry_of_row[row]], fitted.entries.width,
                  features + encoding.first_feature(fitted.column));
    }
  }
};

// Sets the encoders of the categorical columns. It rewrites their `codes` so that two rows have the
// same codes only if they have the same features.
CrossFitted learn_category_encoders(const Schema& schema, const Targets& targets,
                                    const RowFacts& facts, Matrix& codes,
                                    std::vector<Encoder>& encoders, const Run& run);

}  // namespace lpdcs
