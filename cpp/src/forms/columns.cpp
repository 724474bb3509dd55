// The forms that pick, rescale and encode columns.
#include <algorithm>
#include <cmath>
#include <functional>
#include <numeric>

#include "core/checks.hpp"
#include "core/numeric.hpp"
#include "forms/stage.hpp"

namespace lpdcs {
namespace {

template <class Operate>
Stage each_column(const std::vector<double>& operands, Operate operate) {
  const std::size_t width = operands.size();
  return row_by_row(width, width, [operands, operate](const double* in, double* out) {
    for (std::size_t at = 0; at < operands.size(); ++at) out[at] = operate(in[at], operands[at]);
  });
}

void check_table(std::int32_t column, const std::vector<double>& keys,
                 const std::vector<double>& values, std::size_t width) {
  require(static_cast<std::size_t>(column) < width, "a form reads a column that is not there");
  require(keys.size() == values.size() && within_limits(keys) &&
              std::ranges::adjacent_find(keys, std::greater_equal()) == keys.end(),
          "a table needs ascending keys, and a value for each");
}

}  // namespace

Stage compile(const form::Select& select, std::size_t width) {
  require(all_below(select.columns, width), "a form reads a column that is not there");
  return row_by_row(width, select.columns.size(), [select](const double* in, double* out) {
    for (const std::int32_t column : select.columns) *out++ = in[column];
  });
}

Stage compile(const form::Columnwise& columnwise, std::size_t width) {
  const std::vector<double>& operands = columnwise.operands;
  require(operands.size() == width, "a form has ", operands.size(), " operands for ", width,
          " columns");
  switch (columnwise.operation) {
    case form::Operation::subtract:
      return each_column(operands, std::minus());
    case form::Operation::multiply:
      return each_column(operands, std::multiplies());
    case form::Operation::divide:
      return each_column(operands, std::divides());
    case form::Operation::at_least:
      return each_column(operands, [](double x, double low) { return x < low ? low : x; });
    case form::Operation::at_most:
      return each_column(operands, [](double x, double high) { return x > high ? high : x; });
    case form::Operation::mark_gaps:
      return each_column(operands, [](double x, double mark) { return x == mark ? NAN : x; });
    case form::Operation::fill_gaps:
      return each_column(operands, [](double x, double fill) { return std::isnan(x) ? fill : x; });
  }
  refuse("a form's operation is out of range");
}

Stage compile(const form::Lookup& lookup, std::size_t width) {
  check_table(lookup.column, lookup.keys, lookup.values, width);
  return row_by_row(width, 1, [lookup](const double* in, double* out) {
    const double key = in[lookup.column];
    const std::size_t count = count_below(lookup.keys, key);
    if (count < lookup.keys.size() && lookup.keys[count] == key) {
      *out = lookup.values[count];
      return;
    }
    const std::optional<double>& other = std::isnan(key) ? lookup.gap : lookup.unseen;
    if (!other) {
      refuse("its encoder refuses ", std::isnan(key) ? "a gap" : "an unknown category",
             ". Give the encoder a handle_unknown that accepts it");
    }
    *out = *other;
  });
}

Stage compile(const form::OneHot& one_hot, std::size_t width) {
  require(one_hot.sizes.size() == width && all_below(one_hot.sizes, kMaxStageWidth),
          "a one-hot form needs a size for each column");
  const auto total = std::accumulate(one_hot.sizes.begin(), one_hot.sizes.end(), std::size_t{0});
  return row_by_row(width, total, [one_hot, total](const double* in, double* out) {
    std::fill_n(out, total, 0.0);
    for (const std::int32_t size : one_hot.sizes) {
      const double place = *in++;
      if (place >= 0 && place < size) out[static_cast<std::int32_t>(place)] = 1;
      out += size;
    }
  });
}

Stage compile(const form::Curve& curve, std::size_t width) {
  check_table(curve.column, curve.knots, curve.values, width);
  require(!curve.knots.empty(), "a curve needs a knot");
  return row_by_row(width, 1, [curve](const double* in, double* out) {
    const auto& [column, knots, values] = curve;
    const std::size_t next = count_below(knots, in[column]);
    if (next == 0 || next == knots.size()) {
      *out = next == 0 ? values.front() : values.back();
      return;
    }
    const double slope = (values[next] - values[next - 1]) / (knots[next] - knots[next - 1]);
    *out = in[column] == knots[next] ? values[next]
                                     : (slope * (in[column] - knots[next - 1])) + values[next - 1];
  });
}

}  // namespace lpdcs
