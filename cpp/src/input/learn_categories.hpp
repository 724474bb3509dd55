// A column of a few categories is one-hot encoded. A column of more is encoded by the classes that
// each category goes with, and a training row never sees its own label in that.
#pragma once

#include "core/input.hpp"
#include "input/encoding.hpp"
#include "input/row_facts.hpp"
#include "input/schema.hpp"

namespace lpdcs {

// One column's features for the training rows, each learned without that row's fold.
struct HeldOutColumn {
  std::size_t column;
  std::vector<std::int32_t> entry_of_row;
  Matrix entries;
};

struct HeldOut {
  std::vector<HeldOutColumn> columns;

  // Replaces what `encoding` gave for one training row, in the caller's numbering.
  void correct(const Encoding& encoding, std::size_t row, double* features) const {
    for (const HeldOutColumn& held : columns) {
      std::copy_n(held.entries[held.entry_of_row[row]], held.entries.width,
                  features + encoding.first_feature(held.column));
    }
  }
};

// Sets the encoders of the categorical columns. It rewrites their `codes` so that two rows have the
// same codes only if they have the same features.
HeldOut learn_category_encoders(const Schema& schema, const Targets& targets, const RowFacts& facts,
                                Matrix& codes, std::vector<Encoder>& encoders, const Run& run);

}  // namespace lpdcs
