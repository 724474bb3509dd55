#include "input/schema.hpp"

#include <array>
#include <cmath>

#include "core/input.hpp"
#include "core/numeric.hpp"
#include "input/categories.hpp"
#include "input/parsing.hpp"

namespace lpdcs {
namespace {

using Type = Cell::Type;

constexpr std::int32_t kSeveral = -1;
// Other text in a column of codes: a gap to members, but not the gap that the Space knows.
constexpr auto kUnseenCode = std::bit_cast<double>(bits_of(kGap) | 1);

const char* remedy(ColumnKind kind, Type found) {
  if (kind == ColumnKind::time && found == Type::instant) return "Remove its time zone";
  if (kind == ColumnKind::instant && found == Type::time) return "Give it a time zone";
  if (kind == ColumnKind::time || kind == ColumnKind::instant) {
    return "Pass a date, or ISO 8601 text such as 2024-01-31";
  }
  if (kind == ColumnKind::duration) return "Pass a duration, or text such as 02:30:00";
  if (kind == ColumnKind::text) return "Write it as text, as it was at fit";
  return "Convert it to a number, or make it a gap";
}

[[noreturn]] void refuse_cell(const Column& column, std::size_t place, std::size_t row,
                              const Cell& cell) {
  constexpr std::array kHeld{
      "numbers",           "numeric codes", "text", "dates with no time zone",
      "times with a zone", "durations"};
  refuse(describe_column(column.name, place), " held ", kHeld.at(static_cast<int>(column.kind)),
         " at fit, but row ", row, " has ", describe_cell(cell), ". ",
         remedy(column.kind, cell.type()));
}

Cell parsed(const Cell& text, ColumnKind kind) {
  if (kind == ColumnKind::duration) return parse_duration(text.text()).value_or(text);
  if (kind == ColumnKind::time || kind == ColumnKind::instant) {
    return parse_time(text.text()).value_or(text);
  }
  const std::optional<double> number = parse_number(text.text());
  return number ? Cell(*number) : text;
}

}  // namespace

Schema::Schema(std::vector<Column> columns) {
  const auto data = std::make_shared<Data>(Data{std::move(columns)});
  data_ = data;
  if (width() != 0) check_shape(1, width());
  for (const Column& column : data->columns) {
    require(column.kind <= ColumnKind::duration, "a column's kind is out of range");
    data->is_all_numbers = data->is_all_numbers && column.kind == ColumnKind::number;
    std::unique_ptr<Categories>& known = data->categories.emplace_back();
    if (column.categories.empty()) continue;
    require(column.kind == ColumnKind::text, "only a column of text lists categories");
    known = std::make_unique<Categories>();
    for (const std::string& text : column.categories) {
      const std::int32_t position = known->by_text.add(text);
      require(&column.categories[position] == &text, "a column lists a category twice");
      const std::optional<double> number = parse_number(text);
      if (!number || !std::isfinite(*number)) continue;
      const std::int32_t spelled = known->spelled.add(bits_of(without_negative_zero(*number)));
      if (spelled == std::ssize(known->by_number)) {
        known->by_number.push_back(position);
      } else {
        known->by_number[spelled] = kSeveral;
      }
    }
  }
}

std::vector<std::string> Schema::names() const {
  std::vector<std::string> names;
  const auto is_named = [](const Column& column) { return !column.name.empty(); };
  if (std::none_of(columns().begin(), columns().end(), is_named)) return names;
  for (const Column& column : columns()) names.push_back(column.name);
  return names;
}

Schema Schema::renamed(const std::vector<std::string>& names) const {
  if (names == this->names()) return *this;
  require(names.empty() || names.size() == width(), "there must be one name per column, or none");
  std::vector<Column> changed = columns();
  for (std::size_t i = 0; i < width(); ++i) changed[i].name = names.empty() ? "" : names[i];
  return Schema(std::move(changed));
}

double Schema::category_of(const Cell& cell, std::size_t row, std::size_t column) const {
  const Categories* known = data_->categories[column].get();
  if (known == nullptr) return kUnseen;
  if (is_time(cell)) refuse_cell(columns()[column], column, row, cell);
  if (is_beyond_double(cell)) return known->by_text.find(Digits(cell).text());

  const std::int32_t spelled = known->spelled.find(bits_of(without_negative_zero(cell.number())));
  if (spelled == NumberLookup::kAbsent) return kUnseen;
  if (known->by_number[spelled] == kSeveral) {
    refuse(describe_column(columns()[column].name, column), " held text at fit, and in row ", row,
           " ", describe_cell(cell), " could mean several of its categories. Read it as text");
  }
  return known->by_number[spelled];
}

double Schema::code_of(const Cell& cell, std::size_t row, std::size_t column) const {
  const Column& about = columns()[column];
  if (is_gap(cell)) return kGap;
  if (about.kind == ColumnKind::text) return category_of(cell, row, column);

  const Cell read = cell.type() == Type::text ? parsed(cell, about.kind) : cell;
  if (read.type() == Type::text && about.kind == ColumnKind::code) return kUnseenCode;
  if (is_gap(read)) return kGap;
  if (kind_of(read) != (about.kind == ColumnKind::code ? ColumnKind::number : about.kind)) {
    refuse_cell(about, column, row, read);
  }
  const double number = read.number();
  if (std::abs(number) > kMaxMagnitude) refuse_number(number, row, about.name, column);
  return without_negative_zero(number);
}

void Schema::read(const Rows& rows, std::size_t begin, std::size_t end, double* codes) const {
  if (data_->is_all_numbers && !rows.has_cells()) {
    rows.with_columns(columns()).read(begin, end, codes, true);
    return;
  }
  rows.check_range(begin, end);
  // A column at a time, since its cells take the same branches.
  for (std::size_t column = 0; column < width(); ++column) {
    const Categories* known = data_->categories[column].get();
    const bool is_number = columns()[column].kind == ColumnKind::number;
    const auto find = [known](std::string_view text) { return known->by_text.find(text); };
    RecentTexts recent;
    double* code = codes + column;
    for (std::size_t row = begin, step = width(); row < end; ++row, code += step) {
      const Cell cell = rows.cell(row, column);
      if (cell.type() == Type::text && known != nullptr) {
        *code = recent.position(cell.text(), find);
      } else if (cell.type() == Type::number && is_number &&
                 std::abs(cell.number()) <= kMaxMagnitude) {
        *code = cell.number();
      } else {
        *code = code_of(cell, row, column);
      }
    }
  }
}

}  // namespace lpdcs
