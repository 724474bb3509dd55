#include "convert.hpp"

#include <cstring>

namespace lpdcs::python {
namespace {

bool is_number(py::handle object, const char* kind) {
  return py::isinstance(object, py::module_::import("numbers").attr(kind));
}

// The numbers are copied, so that the result can outlive the GIL.
NumberArray to_numbers(const py::array& given) {
  const py::array array = py::array::ensure(given, py::array::c_style);
  if (!array) throw std::bad_alloc();
  const char kind = array.dtype().kind();
  const auto copy = std::make_shared<std::string>(static_cast<const char*>(array.data()),
                                                  static_cast<std::size_t>(array.nbytes()));
  NumberArray numbers{kind == 'b' ? 'u' : kind,
                      static_cast<std::size_t>(array.itemsize()),
                      static_cast<std::size_t>(array.size()),
                      std::nullopt,
                      copy->data(),
                      copy};
  if (array.ndim() == 2) {
    numbers.rows = array.shape(0);
    numbers.width = array.shape(1);
  }
  return numbers;
}

struct ToPython {
  py::object operator()(std::monostate /*nothing*/) const { return py::none(); }
  py::object operator()(const std::string& text) const { return to_text(text); }
  py::object operator()(const auto& number) const { return py::cast(number); }

  py::object operator()(const NumberArray& numbers) const {
    std::vector<std::size_t> shape{numbers.rows};
    if (numbers.width) shape.push_back(*numbers.width);
    py::array array(py::dtype(numbers.kind + std::to_string(numbers.item_bytes)), shape);
    if (array.size() != 0) std::memcpy(array.mutable_data(), numbers.data, array.nbytes());
    return std::move(array);
  }

  py::object operator()(const Value::List& items) const {
    py::list list;
    for (const Value& item : items) list.append(to_python(item));
    return std::move(list);
  }

  py::object operator()(const Value::Fields& fields) const {
    py::dict dict;
    for (const auto& [name, value] : fields) dict[to_text(name)] = to_python(value);
    return std::move(dict);
  }
};

}  // namespace

Value to_value(py::handle object) {
  if (object.is_none()) return {};
  if (py::isinstance<py::str>(object)) return from_text(object);
  if (py::isinstance<py::bytes>(object)) return object.cast<std::string>();
  if (py::isinstance<py::array>(object)) {
    return to_numbers(py::reinterpret_borrow<py::array>(object));
  }
  if (py::isinstance<py::dict>(object)) {
    Value::Fields fields;
    for (const auto& [name, value] : py::reinterpret_borrow<py::dict>(object)) {
      fields.push_back({from_text(name), to_value(value)});
    }
    return fields;
  }
  if (py::isinstance<py::list>(object)) {
    // A list may hold itself.
    if (Py_EnterRecursiveCall(" in a parameter") != 0) throw py::error_already_set();
    const std::shared_ptr<void> leave(nullptr, [](void*) { Py_LeaveRecursiveCall(); });
    Value::List list;
    for (const py::handle item : object) list.push_back(to_value(item));
    return list;
  }
  if (py::isinstance<py::float_>(object)) return object.cast<double>();
  if (PyBool_Check(object.ptr()) || py::isinstance(object, py::dtype::of<bool>().attr("type"))) {
    return object.cast<bool>();
  }
  if (py::isinstance<py::int_>(object) || is_number(object, "Integral")) {
    return PyNumber_AsSsize_t(object.ptr(), nullptr);  // Saturates.
  }
  if (is_number(object, "Real")) return object.cast<double>();
  return from_text(py::repr(object));
}

py::object to_python(const Value& value) { return std::visit(ToPython(), value.held); }

py::str to_text(std::string_view bytes) {
  for (const char* errors : {"surrogatepass", "surrogateescape"}) {
    PyErr_Clear();
    PyObject* text =
        PyUnicode_DecodeUTF8(bytes.data(), static_cast<Py_ssize_t>(bytes.size()), errors);
    if (text != nullptr) return py::reinterpret_steal<py::str>(text);
  }
  throw py::error_already_set();
}

std::string from_text(py::handle text) {
  PyObject* bytes = PyUnicode_AsEncodedString(text.ptr(), "utf-8", "surrogatepass");
  if (bytes == nullptr) throw py::error_already_set();
  return py::reinterpret_steal<py::bytes>(bytes);
}

}  // namespace lpdcs::python
