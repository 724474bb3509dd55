#include "engine_call.hpp"
#include "tables.hpp"

namespace lpdcs::python {
namespace {

AdaptiveExtras to_extras(const py::dict& given) {
  AdaptiveExtras extras;
  if (given.contains("weights")) extras.weights = to_vector<double>(py::object(given["weights"]));
  if (given.contains("groups")) {
    extras.groups = to_vector<std::int64_t>(py::object(given["groups"]));
  }
  if (given.contains("pool")) {
    extras.pool = given["pool"].cast<Pool>();
    extras.member_names = given["member_names"].cast<std::vector<std::string>>();
  }
  return extras;
}

Model fit(py::handle table, const Labels& labels, const py::dict& given, const py::dict& more,
          py::handle settings) {
  const auto options = to_options<AdaptiveOptions>(given);
  const AdaptiveExtras extras = to_extras(more);
  const NamedRows named(table);
  return EngineCall(settings)(
      [&](const Run& run) { return fit_adaptive(named.rows(), labels, options, run, extras); });
}

Model fit_regressor(py::handle table, const Array<double>& y, const py::dict& given,
                    const py::dict& more, py::handle settings) {
  const auto options = to_options<AdaptiveOptions>(given);
  const AdaptiveExtras extras = to_extras(more);
  const std::vector<double> targets = to_vector(y);
  const NamedRows named(table);
  return EngineCall(settings)([&](const Run& run) {
    return fit_adaptive_regressor(named.rows(), targets, options, run, extras);
  });
}

}  // namespace

void bind_adaptive(py::module_& module) {
  module.def("fit_adaptive", fit);
  module.def("fit_adaptive_regressor", fit_regressor);
}

}  // namespace lpdcs::python
