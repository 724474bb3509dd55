// The first step of the input stage: every raw cell becomes one double, its code. A number is its
// own code, a time its seconds, text its position among the column's categories, and a gap NaN.
// Members read these rows; the Space turns them into points.
#pragma once

#include <memory>

#include "core/lookup.hpp"
#include "core/records.hpp"
#include "lpdcs/rows.hpp"
#include "lpdcs/run.hpp"

namespace lpdcs {

// The code of text that is not among its column's categories.
inline constexpr double kUnseen = -1;

// A column of more distinct values than this, none of which repeats, is an id.
inline constexpr std::size_t kFewLevels = 6;

inline bool is_categorical(ColumnKind kind) {
  return kind == ColumnKind::code || kind == ColumnKind::text;
}

// Immutable and cheap to copy.
class Schema {
 public:
  Schema() : Schema(std::vector<Column>()) {}
  explicit Schema(std::vector<Column> columns);

  // The columns of training rows. Those that are `known` keep their kinds and the positions of
  // their categories; otherwise kinds are as the rows declare, or as their cells suggest.
  static Schema learn(const Rows& rows, const Run& run, const Schema& known = Schema());

  const std::vector<Column>& columns() const { return data_->columns; }
  std::size_t width() const { return columns().size(); }

  // One per column, or none.
  std::vector<std::string> names() const;
  Schema renamed(const std::vector<std::string>& names) const;

  // Writes the codes of rows [begin, end), row-major.
  void read(const Rows& rows, std::size_t begin, std::size_t end, double* codes) const;

 private:
  struct Categories {
    Lookup<std::string_view> by_text;
    NumberLookup spelled;                 // The numbers that categories spell,
    std::vector<std::int32_t> by_number;  // and which category that is, unless there are several.
  };

  struct Data {
    std::vector<Column> columns;
    std::vector<std::unique_ptr<Categories>> categories;
    bool is_all_numbers = true;
  };

  // For what read() has no quick way for: neither takes text in a column of categories.
  double code_of(const Cell& cell, std::size_t row, std::size_t column) const;
  double category_of(const Cell& cell, std::size_t row, std::size_t column) const;

  std::shared_ptr<const Data> data_;
};

template <class Visit>
void for_each_field(Column& column, Visit&& visit) {
  visit("name", column.name);
  visit("kind", column.kind);
  visit("categories", column.categories);
}

inline Value as_value(const Schema& schema) { return to_value(schema.columns()); }

inline void read_value(std::string_view name, const Value& value, Schema& schema) {
  schema = Schema(from_value<std::vector<Column>>(name, value));
}

}  // namespace lpdcs
