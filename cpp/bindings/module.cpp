#include <filesystem>

#include "convert.hpp"

namespace {

void translate_error(std::exception_ptr thrown) {  // NOLINT(*-value-param): pybind11's signature
  try {
    if (thrown) std::rethrow_exception(thrown);
  } catch (const std::filesystem::filesystem_error& error) {
    // OSError picks its subclass, such as FileNotFoundError, from errno.
    errno = error.code().default_error_condition().value();
    PyErr_SetFromErrnoWithFilename(PyExc_OSError, error.path1().string().c_str());
  } catch (const std::invalid_argument& error) {
    // It may quote the user's text, which need not be UTF-8.
    py::set_error(PyExc_ValueError, lpdcs::python::to_text(error.what()));
  } catch (const std::length_error&) {
    PyErr_NoMemory();
  }
}

template <class Options>
py::object as_dict(const Options& options) {
  return lpdcs::python::to_python(lpdcs::parameters_of(options));
}

// Python takes its default parameters from here.
py::dict default_options() {
  using namespace lpdcs;
  py::dict defaults;
  for (std::size_t method = 0; method < names_of(Method{}).size(); ++method) {
    defaults[names_of(Method{})[method]] = as_dict(SelectionOptions(static_cast<Method>(method)));
  }
  defaults["fire-des"] = as_dict(SelectionOptions::fire_des());
  defaults["local-pool"] = as_dict(LocalPoolOptions());
  defaults["adaptive"] = as_dict(AdaptiveOptions());
  defaults["regression"] = as_dict(AdaptiveOptions());
  defaults["filter"] = as_dict(FilterOptions());
  defaults["perceptrons"] = as_dict(PerceptronOptions());
  return defaults;
}

}  // namespace

PYBIND11_MODULE(_core, module) {
  using namespace lpdcs;
  py::register_local_exception_translator(translate_error);
  module.def("available_kernels", available_kernels);
  module.def("active_kernel", active_kernel);
  module.def("use_kernel", use_kernel, py::arg("name"));
  module.attr("METHODS") = names_of(Method{});
  module.attr("DEFAULTS") = default_options();

  py::class_<Labels>(module, "Labels")
      .def(py::init(
          [](const py::object& indices, std::vector<std::string> names, bool are_integers) {
            return Labels(python::to_vector<ClassIndex>(indices), {std::move(names), are_integers});
          }));
  python::bind_tables(module);
  python::bind_neighbors(module);
  python::bind_pools(module);
  python::bind_models(module);
  python::bind_adaptive(module);
}
