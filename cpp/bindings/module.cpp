#include <filesystem>

#include "convert.hpp"

namespace {

void translate_file_error(
    std::exception_ptr thrown) {  // NOLINT(*-value-param): pybind11's signature
  try {
    if (thrown) std::rethrow_exception(thrown);
  } catch (const std::filesystem::filesystem_error& error) {
    // OSError picks its subclass, such as FileNotFoundError, from errno.
    errno = error.code().default_error_condition().value();
    PyErr_SetFromErrnoWithFilename(PyExc_OSError, error.path1().string().c_str());
  } catch (const std::length_error&) {
    PyErr_NoMemory();
  }
}

}  // namespace

PYBIND11_MODULE(_core, module) {
  using namespace lpdcs;
  py::register_local_exception_translator(translate_file_error);
  module.def("available_kernels", available_kernels);
  module.def("active_kernel", active_kernel);
  module.def("use_kernel", use_kernel, py::arg("name"));

  py::class_<Labels>(module, "Labels")
      .def(py::init(
          [](const py::object& indices, std::vector<std::string> names, bool are_integers) {
            return Labels(python::to_vector<ClassIndex>(indices), {std::move(names), are_integers});
          }));
  python::bind_neighbors(module);
  python::bind_pools(module);
  python::bind_models(module);
}
