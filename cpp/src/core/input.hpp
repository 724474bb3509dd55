// Checking and copying what the caller passes.
#pragma once

#include <span>
#include <vector>

#include "core/table.hpp"
#include "lpdcs/labels.hpp"
#include "lpdcs/rows.hpp"
#include "lpdcs/run.hpp"

namespace lpdcs {

void check_shape(std::size_t count, std::size_t width);
void check_width(const Rows& queries, std::size_t width);

Matrix read_all(const Rows& rows, const Run& run);
Matrix read_labelled(const Rows& rows, const Labels& labels, const Run& run);

// The training rows' classes, with their number.
struct Targets {
  std::vector<ClassIndex> of_row;
  std::size_t classes = 0;

  Targets() = default;
  explicit Targets(const Labels& labels)
      : of_row(labels.indices()), classes(labels.classes().names.size()) {}

  ClassIndex operator[](std::size_t row) const { return of_row[row]; }
  std::vector<std::size_t> class_sizes() const;
  std::vector<std::vector<std::int32_t>> rows_by_class() const;
};

// Throws unless the two describe a training set. Loaded models are checked by it too.
void check_training_set(const Matrix& points, const Targets& targets);

}  // namespace lpdcs
