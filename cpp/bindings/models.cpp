#include <pybind11/stl/filesystem.h>

#include "call.hpp"
#include "rows_alone.hpp"
#include "tables.hpp"

namespace lpdcs::python {
namespace {

using namespace py::literals;

Array<ClassIndex> predict(py::handle self, py::handle values, py::handle settings) {
  const auto& model = self.cast<const Model&>();
  const Rows rows = to_rows(values);
  Array<ClassIndex> indices(static_cast<py::ssize_t>(rows.count()));
  Call(settings,
       self)([&, out = indices.mutable_data()](const Run& run) { model.predict(rows, out, run); });
  return indices;
}

Array<double> predict_proba(py::handle self, py::handle values, py::handle settings) {
  const auto& model = self.cast<const Model&>();
  const Rows rows = to_rows(values);
  Array<double> shares(std::array{rows.count(), model.class_count()});
  Call(settings, self)(
      [&, out = shares.mutable_data()](const Run& run) { model.predict_proba(rows, out, run); });
  return shares;
}

Array<double> encode(const Model& model, py::handle values, py::handle settings) {
  const Rows rows = to_rows(values);
  Array<double> features(std::array{rows.count(), model.encoded_columns().size()});
  Call{settings}([&, out = features.mutable_data()](const Run&) { model.encode(rows, out); });
  return features;
}

template <class Item, class Field>
Array<Field> column(const std::vector<Item>& items, Field Item::* field) {
  Array<Field> values(std::ssize(items));
  Field* out = values.mutable_data();
  for (const Item& item : items) *out++ = item.*field;
  return values;
}

// Made once for a batch, and interned, so that Python matches them to arguments by identity.
std::vector<py::object> explanation_keys() {
  std::vector<py::object> keys;
  for (const char* key :
       {"label", "probabilities", "route", "neighbors", "distances", "hardness", "votes",
        "competences", "weights", "pruned", "hyperplanes", "neighborhoods"}) {
    keys.push_back(py::reinterpret_steal<py::object>(PyUnicode_InternFromString(key)));
    if (!keys.back()) throw py::error_already_set();
  }
  return keys;
}

py::dict to_dict(const Explanation& why, const std::vector<py::object>& keys) {
  py::list planes;
  for (const Hyperplane& plane : why.hyperplanes) {
    planes.append(py::make_tuple(to_array(plane.weights), plane.bias, plane.negative,
                                 plane.positive, plane.neighborhood));
  }
  py::list neighborhoods;
  for (const std::vector<std::int32_t>& rows : why.neighborhoods) {
    neighborhoods.append(to_array(rows));
  }
  const py::tuple values = py::make_tuple(
      why.label, to_array(why.probabilities), name_of(why.route), to_array(why.neighbors),
      to_array(why.distances), why.hardness, column(why.members, &MemberReport::vote),
      column(why.members, &MemberReport::competence), column(why.members, &MemberReport::weight),
      column(why.members, &MemberReport::pruned), planes, neighborhoods);
  py::dict record;
  for (std::size_t i = 0; i < values.size(); ++i) record[keys[i]] = values[i];
  return record;
}

py::list explain(py::handle self, py::handle values, py::handle settings) {
  const auto& model = self.cast<const Model&>();
  const Rows rows = to_rows(values);
  const std::vector<py::object> keys = explanation_keys();
  py::list records;
  for (Explanation& why :
       Call(settings, self)([&](const Run& run) { return model.explain(rows, run); })) {
    if (PyErr_CheckSignals() != 0) throw py::error_already_set();
    records.append(to_dict(std::exchange(why, {}), keys));
  }
  return records;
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
  model.described({model.description().classes, std::move(names), std::move(notes)}).save(path);
}

Model fit_selector(const Pool& pool, py::handle table, const Labels& labels, const py::dict& given,
                   const py::object& row_numbers, py::handle settings) {
  const Declared declared(table);
  const auto options = to_options<SelectionOptions>(given);
  const std::vector<std::int32_t> numbers = to_vector<std::int32_t>(row_numbers);
  return Call(settings)([&](const Run& run) {
    return fit_selection(pool, declared.rows(), labels, options, run, numbers);
  });
}

Model fit_local(py::handle table, const Labels& labels, const py::dict& given,
                py::handle settings) {
  const auto options = to_options<LocalPoolOptions>(given);
  const Declared declared(table);
  return Call(settings)(
      [&](const Run& run) { return fit_local_pool(declared.rows(), labels, options, run); });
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
      .def("explain", explain)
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

  module.def("fit_local_pool", fit_local);
  module.def("fit_selection", fit_selector);
  module.def("check_selection",
             [](const py::dict& given, std::size_t members, std::size_t classes, std::size_t rows) {
               check_selection(to_options<SelectionOptions>(given), members, classes, rows);
             });
}

}  // namespace lpdcs::python
