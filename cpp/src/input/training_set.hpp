// Reading X and y for a fit.
#pragma once

#include <span>

#include "core/input.hpp"
#include "input/arrangement.hpp"
#include "input/learn_categories.hpp"
#include "input/space.hpp"

namespace lpdcs {

// Training rows as a model keeps them, in the order of arrangement.hpp.
struct StoredRows {
  Matrix points;
  Targets targets;
  std::vector<std::int32_t> row_numbers;  // In the caller's data.
  std::vector<std::int32_t> first_copy;   // As in Arrangement; empty where nothing needs it.

  std::size_t size() const { return points.count; }

  // Drops all but these rows, which are ascending, and forgets which are copies.
  void keep(std::span<const std::int32_t> rows);

  // One value per row, moved to the caller's numbering. No row may have been dropped.
  std::vector<double> in_callers_order(std::span<const double> values) const;

  void check() const;
};

template <class Visit>
void for_each_field(StoredRows& rows, Visit&& visit) {
  visit("points", rows.points);
  visit("classes", rows.targets.classes);
  visit("labels", rows.targets.of_row);
  visit("row_numbers", rows.row_numbers);
  visit("first_copy", rows.first_copy);
}

struct TrainingSet {
  InputStage input;
  StoredRows rows;
  CrossFitted cross_fitted;
};

Matrix read_codes(const Schema& schema, const Rows& rows, const Run& run);

// Training rows whose categories have been learned, so that equal codes mean equal points.
class CodedRows {
 public:
  // Unless `scale`, numbers are taken as they are, wild ones too.
  CodedRows(Schema schema, Matrix codes, const Targets& targets, const RowFacts& facts, bool scale,
            const Run& run);

  const Matrix& codes() const { return codes_; }
  const std::vector<Extent>& extents() const { return extents_; }

  // Learns the rest of the space from the arranged rows, which need not be all, and stores those.
  TrainingSet place(Arrangement arranged, const Targets& targets, const Run& run) &&;

 private:
  Schema schema_;
  Matrix codes_;
  bool scale_;
  std::vector<Encoder> encoders_;
  CrossFitted cross_fitted_;
  std::vector<Extent> extents_;
};

// Learns the input stage from all rows, and stores them all.
TrainingSet read_training_set(const Rows& rows, const Labels& labels, bool scale, const Run& run,
                              const Schema& known = Schema());

// For the measures and filters, which take plain numbers with no gaps.
StoredRows read_plain_rows(const Rows& rows, const Labels& labels, const Run& run);

}  // namespace lpdcs
