#include "input/background.hpp"

#include <algorithm>
#include <cmath>

namespace lpdcs {
namespace {

constexpr std::size_t kMostRows = 64;

bool is_code_of(const Column& column, double code) {
  if (std::isnan(code)) return true;
  if (column.kind != ColumnKind::text) return std::abs(code) <= kMaxMagnitude;
  return code >= kUnseen && code < static_cast<double>(column.categories.size()) &&
         code == std::trunc(code);
}

}  // namespace

std::vector<std::int32_t> typical_among(std::span<const std::int32_t> order) {
  std::vector<std::int32_t> rows(std::min(order.size(), kMostRows));
  for (std::size_t i = 0; i < rows.size(); ++i) rows[i] = order[i * order.size() / rows.size()];
  return rows;
}

Matrix read_background(const Schema& schema, const Rows& rows,
                       std::span<const std::int32_t> order) {
  const std::vector<std::int32_t> typical = typical_among(order);
  Matrix codes(typical.size(), rows.width());
  for (std::size_t i = 0; i < codes.count; ++i) {
    schema.read(rows, typical[i], typical[i] + 1, codes[i]);
  }
  return codes;
}

void check_background(const Schema& schema, const Matrix& background) {
  bool fits = background.count == 0 ||
              (background.count <= kMostRows && background.width == schema.width());
  for (std::size_t row = 0; row < background.count && fits; ++row) {
    fits =
        std::equal(schema.columns().begin(), schema.columns().end(), background[row], is_code_of);
  }
  require(fits, "the background does not fit the columns");
}

}  // namespace lpdcs
