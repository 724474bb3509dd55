// Checking the caller's rows, and answering them.
#include <algorithm>
#include <cstdint>
#include <span>

#include "c_api/handle.hpp"

using namespace lpdcs;
using namespace lpdcs::c_api;

namespace {

Cell time_of(Cell::Type type, const lpdcs_cell& cell) {
  if (cell.nanoseconds < 0 || cell.nanoseconds > 999'999'999) {
    throw std::invalid_argument("a cell's nanoseconds must be between 0 and 999999999, got " +
                                std::to_string(cell.nanoseconds));
  }
  return Cell::of_seconds(type, cell.integer, cell.nanoseconds);
}

Cell converted(const lpdcs_cell& cell) {
  switch (cell.type) {
    case LPDCS_CELL_GAP:
      return {};
    case LPDCS_CELL_NUMBER:
      return cell.number;
    case LPDCS_CELL_INTEGER:
      return cell.integer;
    case LPDCS_CELL_TEXT:
      if (cell.text.size == 0) return {};
      return std::string_view(not_null(cell.text.data, "a cell's text"), cell.text.size);
    case LPDCS_CELL_TIME:
      return time_of(Cell::Type::time, cell);
    case LPDCS_CELL_INSTANT:
      return time_of(Cell::Type::instant, cell);
    case LPDCS_CELL_DURATION:
      return time_of(Cell::Type::duration, cell);
    default:
      throw std::invalid_argument("a cell has the unknown type " + std::to_string(cell.type));
  }
}

// `cells` is the memory for rows that must be converted.
Rows view_of(const lpdcs_rows& rows, std::vector<Cell>& cells) {
  switch (rows.layout) {
    case LPDCS_DOUBLES:
      return {static_cast<const double*>(rows.data), rows.count, rows.width};
    case LPDCS_FLOATS:
      return {static_cast<const float*>(rows.data), rows.count, rows.width};
    case LPDCS_CELLS: {
      const std::span given(static_cast<const lpdcs_cell*>(rows.data), rows.count * rows.width);
      cells.resize(given.size());
      std::ranges::transform(given, cells.begin(), converted);
      return {cells.data(), rows.count, rows.width};
    }
    default:
      throw std::invalid_argument("the rows have the unknown layout " +
                                  std::to_string(rows.layout));
  }
}

struct Output {
  const void* data;
  std::size_t capacity;
  std::size_t per_row;
};

void check_sizes(const Model& model, const lpdcs_rows& rows, const Output& out) {
  if (rows.width != model.feature_count()) {
    throw std::invalid_argument("a row has " + std::to_string(rows.width) +
                                " cells, but the model has " +
                                std::to_string(model.feature_count()) + " columns");
  }
  if (rows.count > PTRDIFF_MAX / sizeof(lpdcs_cell) / std::max<std::size_t>(rows.width, 1)) {
    throw std::invalid_argument("no memory can hold " + std::to_string(rows.count) + " rows");
  }
  if (out.per_row != 0 && rows.count > out.capacity / out.per_row) {
    throw std::invalid_argument("out has room for " + std::to_string(out.capacity) +
                                " values, but needs " + std::to_string(out.per_row) +
                                " for each of " + std::to_string(rows.count) + " rows");
  }
  not_null(rows.data, "rows->data");
  not_null(out.data, "out");
}

// The thread keeps room for one row, so that a first query of any layout warms it for the others.
std::vector<Cell>& cells_for_one_row(std::size_t width) {
  thread_local std::vector<Cell> cells;
  cells.reserve(width);
  return cells;
}

template <class Ask>
lpdcs_status answer(const lpdcs_model* handle, const lpdcs_rows* rows, const Output& out,
                    const Ask& ask) {
  return guarded([&] {
    const Model& model = model_of(handle);
    check_sizes(model, *not_null(rows, "rows"), out);
    std::vector<Cell> batch;
    ask(model, view_of(*rows, rows->count == 1 ? cells_for_one_row(rows->width) : batch));
  });
}

}  // namespace

lpdcs_status lpdcs_predict(const lpdcs_model* model, const lpdcs_rows* rows, int threads,
                           int16_t* out, size_t capacity) {
  return answer(model, rows, {out, capacity, 1}, [&](const Model& fitted, const Rows& view) {
    fitted.predict(view, out, {threads});
  });
}

lpdcs_status lpdcs_predict_proba(const lpdcs_model* model, const lpdcs_rows* rows, int threads,
                                 double* out, size_t capacity) {
  const Output output{out, capacity, lpdcs_class_count(model)};
  return answer(model, rows, output, [&](const Model& fitted, const Rows& view) {
    fitted.predict_proba(view, out, {threads});
  });
}

lpdcs_status lpdcs_predict_values(const lpdcs_model* model, const lpdcs_rows* rows, int threads,
                                  double* out, size_t capacity) {
  return answer(model, rows, {out, capacity, 1}, [&](const Model& fitted, const Rows& view) {
    fitted.predict_values(view, out, {threads});
  });
}

lpdcs_status lpdcs_predict_interval(const lpdcs_model* model, const lpdcs_rows* rows,
                                    double coverage, int threads, double* out, size_t capacity) {
  return answer(model, rows, {out, capacity, 2}, [&](const Model& fitted, const Rows& view) {
    fitted.predict_interval(view, coverage, out, {threads});
  });
}
