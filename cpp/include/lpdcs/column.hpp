#pragma once

#include <cstddef>
#include <cstdint>
#include <string>
#include <vector>

namespace lpdcs {

class Rows;

/// What a column holds. It is settled at fit, and later cells are read in its light.
enum class ColumnKind : std::uint8_t {
  number,    ///< Quantities and booleans. Text is read as a number.
  code,      ///< Categories that are numbers.
  text,      ///< Categories that are text. A number means the category that spells it.
  time,      ///< Dates and times with no zone. Text is read as ISO 8601.
  instant,   ///< The same with a zone.
  duration,  ///< Also a time of day. Text is read as "1 days 02:30:00" or "02:30:00".
};

struct Column {
  std::string name;  ///< Empty if the columns have no names.
  ColumnKind kind = ColumnKind::number;
  std::vector<std::string> categories = {};  ///< Of text: those that fit met, unless all differ.
};

/// The kind that fit gives to a column of `rows` that is not declared. With `is_categorical`,
/// numbers are codes. Throws if the cells mix kinds.
ColumnKind kind_of(const Rows& rows, std::size_t column, bool is_categorical = false);

}  // namespace lpdcs
