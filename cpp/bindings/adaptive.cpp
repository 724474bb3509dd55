#include "call.hpp"
#include "tables.hpp"

namespace lpdcs::python {
namespace {

Model fit(py::handle table, const Labels& labels, const py::dict& given, py::handle settings) {
  const auto options = to_options<AdaptiveOptions>(given);
  const Declared declared(table);
  return Call(settings)(
      [&](const Run& run) { return fit_adaptive(declared.rows(), labels, options, run); });
}

}  // namespace

void bind_adaptive(py::module_& module) { module.def("fit_adaptive", fit); }

}  // namespace lpdcs::python
