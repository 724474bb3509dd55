#include "few_rows.hpp"

#include "objects.hpp"
#include "tables.hpp"

namespace lpdcs::python {
namespace {

constexpr std::size_t kFewRows = 4;

// In the order of the columns. Empty if `row` is not a plain one.
py::object values_of(py::handle row, py::handle keys, py::ssize_t width) {
  if (PyList_Check(row.ptr()) || PyTuple_Check(row.ptr())) {
    if (PySequence_Fast_GET_SIZE(row.ptr()) != width) return {};
    return py::tuple(py::reinterpret_borrow<py::object>(row));
  }
  if (!PyDict_Check(row.ptr()) || PyDict_GET_SIZE(row.ptr()) != width ||
      !PyTuple_Check(keys.ptr()) || PyTuple_GET_SIZE(keys.ptr()) != width) {
    return {};
  }
  py::tuple values(width);
  for (py::ssize_t place = 0; place < width; ++place) {
    PyObject* value = PyDict_GetItem(row.ptr(), PyTuple_GET_ITEM(keys.ptr(), place));
    if (value == nullptr) return {};
    PyTuple_SET_ITEM(values.ptr(), place, Py_NewRef(value));
  }
  return std::move(values);
}

// Returns whether it could call use(rows).
template <class Use>
bool with_row(const Model& model, py::handle row, py::handle keys, const Use& use) {
  const std::size_t width = model.feature_count();
  if (const std::optional<Rows> numbers = view(row, 1)) {
    if (numbers->width() == width) use(*numbers);
    return numbers->width() == width;
  }
  const py::object values = values_of(row, keys, static_cast<py::ssize_t>(width));
  if (!values) return false;
  ObjectReader reader;
  std::vector<Cell> cells(width);
  try {
    for (std::size_t place = 0; place < width; ++place) {
      cells[place] = reader.read(PyTuple_GET_ITEM(values.ptr(), place));
    }
  } catch (const py::error_already_set& error) {
    if (error.matches(PyExc_TypeError)) return false;  // Python will name the column.
    throw;
  }
  use(Row(cells));
  return true;
}

std::optional<Rows> few_rows(const Model& model, py::handle value) {
  const std::optional<Rows> rows = view(value, 2);
  const bool fits = rows && rows->width() == model.feature_count() && rows->count() >= 1 &&
                    rows->count() <= kFewRows;
  return fits ? rows : std::nullopt;
}

}  // namespace

int predict_one(const Model& model, py::handle row, py::handle keys) {
  ClassIndex index = -1;
  with_row(model, row, keys, [&](const Rows& rows) { model.predict(rows, &index); });
  return index;
}

py::object predict_proba_one(const Model& model, py::handle row, py::handle keys) {
  Array<double> shares(static_cast<py::ssize_t>(model.class_count()));
  const auto fill = [&](const Rows& rows) { model.predict_proba(rows, shares.mutable_data()); };
  if (!with_row(model, row, keys, fill)) return py::none();
  return std::move(shares);
}

std::optional<double> predict_value(const Model& model, py::handle row, py::handle keys) {
  std::optional<double> value;
  with_row(model, row, keys,
           [&](const Rows& rows) { model.predict_values(rows, &value.emplace()); });
  return value;
}

py::object predict_few(const Model& model, py::handle rows) {
  const std::optional<Rows> few = few_rows(model, rows);
  if (!few) return py::none();
  std::array<ClassIndex, kFewRows> indices{};
  model.predict(*few, indices.data());
  // NumPy indexes fastest by its own integer type.
  Array<py::ssize_t> wide(static_cast<py::ssize_t>(few->count()));
  std::copy_n(indices.begin(), few->count(), wide.mutable_data());
  return std::move(wide);
}

py::object predict_proba_few(const Model& model, py::handle rows) {
  const std::optional<Rows> few = few_rows(model, rows);
  if (!few) return py::none();
  Array<double> shares(std::array{few->count(), model.class_count()});
  model.predict_proba(*few, shares.mutable_data());
  return std::move(shares);
}

}  // namespace lpdcs::python
