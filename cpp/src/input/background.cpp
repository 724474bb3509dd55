#include "input/background.hpp"

#include <algorithm>

namespace lpdcs {

Matrix read_background(const Schema& schema, const Rows& rows,
                       std::span<const std::int32_t> order) {
  constexpr std::size_t kMostRows = 64;
  Matrix codes(std::min(order.size(), kMostRows), rows.width());
  for (std::size_t i = 0; i < codes.count; ++i) {
    const std::size_t row = order[i * order.size() / codes.count];
    schema.read(rows, row, row + 1, codes[i]);
  }
  return codes;
}

}  // namespace lpdcs
