// Checking and copying what the caller passes.
#pragma once

#include <span>
#include <vector>

#include "core/cells.hpp"
#include "core/table.hpp"
#include "lpdcs/labels.hpp"
#include "lpdcs/rows.hpp"
#include "lpdcs/run.hpp"

namespace lpdcs {

void check_shape(std::size_t count, std::size_t width);
void check_width(const Rows& queries, std::size_t width);

void check_lengths(const Rows& rows, const Labels& labels);

// For messages. A column with no name goes by its place.
std::string_view name_of_column(const Rows& rows, std::size_t column);
std::string describe_column(std::string_view name, std::size_t place);
std::string describe_cell(const Cell& cell);
[[noreturn]] void refuse_number(double value, std::size_t row, std::string_view name,
                                std::size_t column);

// For the searches that take plain numbers with no gaps.
Matrix read_all(const Rows& rows, const Run& run);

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

}  // namespace lpdcs
