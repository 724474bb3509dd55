#include <algorithm>
#include <deque>

#include "core/input.hpp"
#include "core/name_limit.hpp"
#include "core/parallel.hpp"
#include "input/categories.hpp"
#include "input/schema.hpp"

namespace lpdcs {
namespace {

constexpr std::size_t kMaxTextBytes = 10'000'000;

void check_text(const Cell& cell, std::size_t row, const Column& column, std::size_t place) {
  if (cell.text().size() <= kMaxTextBytes) return;
  refuse(describe_column(column.name, place), " has a text of ", cell.text().size(),
         " bytes in row ", row, "; the limit is ", kMaxTextBytes,
         ". Text is read as a category, so drop the column or make features of it");
}

// Appends the categories that the column does not list yet, sorted, unless they are ids.
void add_categories(const Rows& rows, std::size_t place, Column& column, const Job& job) {
  Lookup<std::string_view> seen;
  RecentTexts recent;
  std::deque<std::string> numbers;
  for (const std::string& text : column.categories) seen.add(text);
  const std::ptrdiff_t listed = std::ssize(seen.keys());
  std::size_t present = 0;
  for (std::size_t row = 0; row < rows.count(); ++row) {
    if (row % kRowsPerCheckpoint == 0) job.checkpoint();
    const Cell cell = rows.cell(row, place);
    if (is_gap(cell)) continue;
    ++present;
    if (cell.type() == Cell::Type::text) {
      check_text(cell, row, column, place);
      recent.position(cell.text(), [&](std::string_view text) { return seen.add(text); });
    } else if (kind_of(cell) == ColumnKind::number && listed == 0) {
      const Digits digits(cell);
      if (seen.find(digits.text()) < 0) seen.add(numbers.emplace_back(digits.text()));
    }
    check_levels(column, place, seen.keys().size(), listed + present);
  }
  const std::size_t added = seen.keys().size() - listed;
  if (added == present && added > kFewLevels) return;
  std::vector<std::string_view> texts(seen.keys().begin() + listed, seen.keys().end());
  std::sort(texts.begin(), texts.end());
  column.categories.insert(column.categories.end(), texts.begin(), texts.end());
}

}  // namespace

ColumnKind kind_of(const Rows& rows, std::size_t column, bool is_categorical) {
  rows.check_range(0, rows.count());
  require(column < rows.width(), "X has no such column");
  const ColumnKind of_numbers = is_categorical ? ColumnKind::code : ColumnKind::number;
  if (!rows.has_cells()) return of_numbers;

  std::optional<std::size_t> first;
  bool has_nan = false;
  for (std::size_t row = 0; row < rows.count(); ++row) {
    const Cell cell = rows.cell(row, column);
    has_nan = has_nan || cell.type() == Cell::Type::number;
    if (is_gap(cell)) continue;
    if (is_categorical && is_beyond_double(cell)) return ColumnKind::text;
    if (!first) first = row;
    const Cell earlier = rows.cell(*first, column);
    if (kind_of(cell) == kind_of(earlier)) continue;
    // Numbers among text are categories like the rest.
    if (is_categorical && !is_time(cell) && !is_time(earlier)) return ColumnKind::text;
    refuse(describe_column(name_of_column(rows, column), column), " mixes ", describe_cell(earlier),
           " in row ", *first, " with ", describe_cell(cell), " in row ", row,
           ". Convert the column to one type, with gaps for values that are missing");
  }
  if (!first) return has_nan ? of_numbers : ColumnKind::text;
  const ColumnKind kind = kind_of(rows.cell(*first, column));
  return kind == ColumnKind::number ? of_numbers : kind;
}

Schema Schema::learn(const Rows& rows, const Run& run, const Schema& known) {
  check_shape(rows.count(), rows.width());
  rows.check_range(0, rows.count());
  std::vector<Column> columns(rows.width());
  if (rows.columns() != nullptr) columns = *rows.columns();
  if (known.width() != 0) {
    check_width(rows, known.width());
    const bool both_named = !known.names().empty() && !Schema(columns).names().empty();
    for (std::size_t place = 0; place < columns.size(); ++place) {
      const Column& theirs = known.columns()[place];
      require(!both_named || theirs.name == columns[place].name,
              "The feature names should match those that the pool was fitted on: X has '",
              columns[place].name, "' in place of '", theirs.name, "'");
      columns[place] = {columns[place].name, theirs.kind, theirs.categories};
    }
  }
  const bool is_declared = rows.columns() != nullptr || known.width() != 0;
  Job job(run, "reading columns", columns.size());
  job.execute(rows_per_step(rows.count()), [&](std::size_t begin, std::size_t end) {
    for (std::size_t place = begin; place < end; ++place) {
      Column& column = columns[place];
      check_name(column.name, "the name of column ", place);
      if (!is_declared) column.kind = kind_of(rows, place);
      if (column.kind == ColumnKind::text) add_categories(rows, place, column, job);
    }
  });
  return Schema(std::move(columns));
}

}  // namespace lpdcs
