#include "objects.hpp"

#include <datetime.h>

#include "gil.hpp"

namespace lpdcs::python {
namespace {

using Type = Cell::Type;

constexpr std::int64_t kSecondsPerDay = 86'400;
constexpr std::int64_t kNanosecondsPerSecond = 1'000'000'000;

py::handle simplifier;

std::int64_t seconds_of_clock(std::int64_t hour, std::int64_t minute, std::int64_t second) {
  return (3600 * hour) + (60 * minute) + second;
}

std::int64_t seconds_of_delta(PyObject* delta) {
  return (kSecondsPerDay * PyDateTime_DELTA_GET_DAYS(delta)) + PyDateTime_DELTA_GET_SECONDS(delta);
}

std::int64_t seconds_of_date(PyObject* date) {
  using namespace std::chrono;
  const sys_days day = year(PyDateTime_GET_YEAR(date)) / PyDateTime_GET_MONTH(date) /
                       static_cast<int>(PyDateTime_GET_DAY(date));
  return kSecondsPerDay * day.time_since_epoch().count();
}

// pandas's subclasses are finer than Python's own.
std::int64_t field(py::handle object, const char* name) {
  return py::getattr(object, name, py::int_(0)).cast<std::int64_t>();
}

Cell read_duration(PyObject* object) {
  if (PyDelta_CheckExact(object)) {
    return Cell::of_seconds(Type::duration, seconds_of_delta(object),
                            std::int64_t{1000} * PyDateTime_DELTA_GET_MICROSECONDS(object));
  }
  // In some units, pandas leaves the base class's fields at zero.
  return Cell::of_seconds(Type::duration,
                          (kSecondsPerDay * field(object, "days")) + field(object, "seconds"),
                          (1000 * field(object, "microseconds")) + field(object, "nanoseconds"));
}

Cell read_datetime(PyObject* object) {
  const py::handle handle(object);
  const bool is_exact = PyDateTime_CheckExact(object);
  if (!is_exact) {
    const auto differs =
        py::reinterpret_steal<py::object>(PyObject_RichCompare(object, object, Py_NE));
    if (!differs) throw py::error_already_set();
    if (differs.ptr() == Py_True) return {};  // NaT.
  }
  const std::int64_t seconds =
      seconds_of_date(object) + seconds_of_clock(PyDateTime_DATE_GET_HOUR(object),
                                                 PyDateTime_DATE_GET_MINUTE(object),
                                                 PyDateTime_DATE_GET_SECOND(object));
  const std::int64_t part = (std::int64_t{1000} * PyDateTime_DATE_GET_MICROSECOND(object)) +
                            (is_exact ? 0 : field(handle, "nanosecond"));
  const py::object offset = PyDateTime_DATE_GET_TZINFO(object) == Py_None
                                ? py::none()
                                : call_python(handle.attr("utcoffset"));
  if (!PyDelta_Check(offset.ptr())) return Cell::of_seconds(Type::time, seconds, part);
  return Cell::of_seconds(Type::instant, seconds - seconds_of_delta(offset.ptr()), part);
}

std::optional<Cell> read_usual(PyObject* object) {
  if (PyLong_Check(object)) {
    int overflow = 0;
    const std::int64_t integer = PyLong_AsLongLongAndOverflow(object, &overflow);
    return overflow == 0 ? std::optional<Cell>(integer) : std::nullopt;
  }
  if (PyUnicode_Check(object)) {
    Py_ssize_t length = 0;
    if (const char* text = PyUnicode_AsUTF8AndSize(object, &length)) {
      return std::string_view(text, length);
    }
    PyErr_Clear();
    return std::nullopt;
  }
  if (PyBytes_Check(object)) {
    return std::string_view(PyBytes_AS_STRING(object), PyBytes_GET_SIZE(object));
  }
  if (PyDateTime_Check(object)) return read_datetime(object);
  if (PyDate_Check(object)) return Cell::of_seconds(Type::time, seconds_of_date(object), 0);
  if (PyDelta_Check(object)) return read_duration(object);
  if (!PyTime_Check(object)) return std::nullopt;
  return Cell::of_seconds(
      Type::duration,
      seconds_of_clock(PyDateTime_TIME_GET_HOUR(object), PyDateTime_TIME_GET_MINUTE(object),
                       PyDateTime_TIME_GET_SECOND(object)),
      std::int64_t{1000} * PyDateTime_TIME_GET_MICROSECOND(object));
}

template <std::int64_t PerSecond>
void split_ticks(const py::array& values, Type type, std::span<Cell> cells) {
  const auto* first = static_cast<const char*>(values.data());
  const py::ssize_t stride = values.strides(0);
  for (py::ssize_t row = 0; row < std::ssize(cells); ++row) {
    std::int64_t ticks = 0;
    std::memcpy(&ticks, first + (row * stride), sizeof ticks);
    cells[row] = ticks == std::numeric_limits<std::int64_t>::min()  // NaT.
                     ? Cell()
                     : Cell::of_seconds(type, ticks / PerSecond,
                                        ticks % PerSecond * (kNanosecondsPerSecond / PerSecond));
  }
}

}  // namespace

void ObjectReader::prepare(py::handle simplify) {
  PyDateTime_IMPORT;
  if (PyDateTimeAPI == nullptr) throw py::error_already_set();
  simplifier = simplify.inc_ref();
}

void ObjectReader::read_ticks(const py::array& values, bool has_zone, std::span<Cell> cells) {
  const auto code = values.dtype().attr("str").cast<std::string>();
  const Type type = code[1] == 'm' ? Type::duration : has_zone ? Type::instant : Type::time;
  if (values.ndim() != 1 || values.size() != std::ssize(cells) ||
      (code[1] != 'm' && code[1] != 'M')) {
    throw std::invalid_argument("a column of times was expected");
  }
  if (code.ends_with("[s]")) {
    split_ticks<1>(values, type, cells);
  } else if (code.ends_with("[ms]")) {
    split_ticks<1000>(values, type, cells);
  } else if (code.ends_with("[us]")) {
    split_ticks<1'000'000>(values, type, cells);
  } else {
    split_ticks<kNanosecondsPerSecond>(values, type, cells);
  }
}

Cell ObjectReader::read_other(PyObject* object) {
  if (const std::optional<Cell> cell = read_usual(object)) return *cell;
  py::object simple = call_python(simplifier, py::handle(object));
  Cell cell;
  if (simple.is_none()) {
    last_gap_ = py::reinterpret_borrow<py::object>(object);
  } else if (py::isinstance<py::array>(simple)) {
    read_ticks(py::reinterpret_borrow<py::array>(simple).reshape({1}), false, {&cell, 1});
  } else {
    cell = read(simple.ptr());
    if (cell.type() == Type::text) kept_.push_back(std::move(simple));
  }
  return cell;
}

}  // namespace lpdcs::python
