// Reading text that arrives in a column of another kind.
#pragma once

#include <optional>
#include <string_view>

#include "lpdcs/cell.hpp"

namespace lpdcs {

// Also "true" and "false", as 1 and 0.
std::optional<double> parse_number(std::string_view text);

// ISO 8601, such as "2024-01-31" or "2024-01-31 12:30:00.5+01:00". With a zone it is an instant.
std::optional<Cell> parse_time(std::string_view text);

// "02:30:00", or after days as pandas and Python write them: "-1 days +02:30:00", "1 day, 2:30:00".
std::optional<Cell> parse_duration(std::string_view text);

}  // namespace lpdcs
