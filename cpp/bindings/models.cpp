#include <pybind11/stl/filesystem.h>

#include "engine_call.hpp"
#include "explanations.hpp"
#include "few_rows.hpp"
#include "tables.hpp"

namespace lpdcs::python {
namespace {

using namespace py::literals;

Array<ClassIndex> predict(py::handle self, py::handle values, py::handle settings) {
  const auto& model = self.cast<const Model&>();
  const Rows rows = to_rows(values);
  Array<ClassIndex> indices(static_cast<py::ssize_t>(rows.count()));
  EngineCall(settings, self)(
      [&, out = indices.mutable_data()](const Run& run) { model.predict(rows, out, run); });
  return indices;
}

Array<double> predict_proba(py::handle self, py::handle values, py::handle settings) {
  const auto& model = self.cast<const Model&>();
  const Rows rows = to_rows(values);
  Array<double> shares(std::array{rows.count(), model.class_count()});
  EngineCall(settings, self)(
      [&, out = shares.mutable_data()](const Run& run) { model.predict_proba(rows, out, run); });
  return shares;
}

Array<double> predict_values(py::handle self, py::handle values, py::handle settings) {
  const auto& model = self.cast<const Model&>();
  const Rows rows = to_rows(values);
  Array<double> numbers(static_cast<py::ssize_t>(rows.count()));
  EngineCall(settings, self)(
      [&, out = numbers.mutable_data()](const Run& run) { model.predict_values(rows, out, run); });
  return numbers;
}

Array<double> predict_interval(py::handle self, py::handle values, py::handle settings,
                               double coverage) {
  const auto& model = self.cast<const Model&>();
  const Rows rows = to_rows(values);
  Array<double> bounds(std::array<std::size_t, 2>{rows.count(), 2});
  EngineCall(settings, self)([&, out = bounds.mutable_data()](const Run& run) {
    model.predict_interval(rows, coverage, out, run);
  });
  return bounds;
}

Array<double> encode(const Model& model, py::handle values, py::handle settings) {
  const Rows rows = to_rows(values);
  Array<double> features(std::array{rows.count(), model.encoded_columns().size()});
  EngineCall{settings}([&, out = features.mutable_data()](const Run&) { model.encode(rows, out); });
  return features;
}

py::dict describe(const Model& model) {
  const Description& description = model.description();
  const std::vector<std::string>& classes = description.classes.names;
  py::list names;
  for (const std::string& name : description.feature_names) names.append(to_text(name));
  return py::dict("kind"_a = name_of(model.kind()), "parameters"_a = to_python(model.parameters()),
                  "classes"_a = std::vector<py::bytes>(classes.begin(), classes.end()),
                  "are_integers"_a = description.classes.are_integers, "names"_a = names,
                  "notes"_a = py::bytes(description.notes));
}

std::vector<const char*> column_kinds(const Model& model) {
  std::vector<const char*> kinds;
  for (const Column& column : model.columns()) kinds.push_back(name_of(column.kind));
  return kinds;
}

void save(const Model& model, const std::filesystem::path& path, std::vector<std::string> names,
          std::string notes) {
  Description description = model.description();
  description.feature_names = std::move(names);
  description.notes = std::move(notes);
  model.described(std::move(description)).save(path);
}

Model with_member_names(const Model& model, std::vector<std::string> names) {
  Description description = model.description();
  description.member_names = std::move(names);
  return model.described(std::move(description));
}

Model fit_selector(const Pool& pool, py::handle table, const Labels& labels, const py::dict& given,
                   const py::object& row_numbers, py::handle settings) {
  const NamedRows named(table);
  const auto options = to_options<SelectionOptions>(given);
  const std::vector<std::int32_t> numbers = to_vector<std::int32_t>(row_numbers);
  return EngineCall(settings)([&](const Run& run) {
    return fit_selection(pool, named.rows(), labels, options, run, numbers);
  });
}

Model fit_local(py::handle table, const Labels& labels, const py::dict& given,
                py::handle settings) {
  const auto options = to_options<LocalPoolOptions>(given);
  const NamedRows named(table);
  return EngineCall(settings)(
      [&](const Run& run) { return fit_local_pool(named.rows(), labels, options, run); });
}

}  // namespace

void bind_models(py::module_& module) {
  using Released = py::call_guard<ReleasedGil>;
  py::class_<Model>(module, "Model")
      .def(py::init(
          [](const py::bytes& bytes) { return Model::from_bytes(std::string_view(bytes)); }))
      .def("__reduce__",
           [](py::handle self) {
             return py::make_tuple(py::type::of(self),
                                   py::make_tuple(py::bytes(self.cast<const Model&>().to_bytes())));
           })
      // It is immutable.
      .def("__deepcopy__", [](const py::object& self, py::handle /*memo*/) { return self; })
      .def("predict_one", predict_one)
      .def("predict_proba_one", predict_proba_one)
      .def("predict_few", predict_few)
      .def("predict_proba_few", predict_proba_few)
      .def("predict", predict)
      .def("predict_proba", predict_proba)
      .def("predict_value", predict_value)
      .def("predict_values", predict_values)
      .def("predict_interval", predict_interval, py::arg("rows"), py::arg("run"),
           py::arg("coverage"))
      .def("explain", explain)
      .def("contributions", model_contributions)
      .def("typical_rows", [](const Model& model) { return to_array(model.typical_rows()); })
      .def("with_member_names", with_member_names)
      .def("encode", encode)
      .def("encoded_columns", &Model::encoded_columns)
      .def("column_kinds", column_kinds)
      .def("hardness", [](const Model& model) { return to_array(model.hardness()); })
      .def("feature_weights", [](const Model& model) { return to_array(model.feature_weights()); })
      .def("feature_importances",
           [](const Model& model) { return to_array(model.feature_importances()); })
      .def("describe", describe)
      .def("save", save, Released())
      .def_static("load", &Model::load, Released());

  module.def("contributions", predictor_contributions);
  module.def("fit_local_pool", fit_local);
  module.def("fit_selection", fit_selector);
  module.def("check_selection",
             [](const py::dict& given, std::size_t members, std::size_t classes, std::size_t rows) {
               check_selection(to_options<SelectionOptions>(given), members, classes, rows);
             });
}

}  // namespace lpdcs::python
