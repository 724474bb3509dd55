#include <pybind11/stl/filesystem.h>

#include "call.hpp"
#include "classifiers/adaptive/adaptive_pool.hpp"
#include "classifiers/local_pool.hpp"
#include "classifiers/selector.hpp"

namespace lpdcs::python {
namespace {

// Returns -1 for anything but a plain row of the right width, which Python then converts or
// refuses.
int predict_one(const Model& model, py::handle value) {
  const std::optional<Rows> row = view(value, 1);
  if (!row || row->width() != model.feature_count()) return -1;
  ClassIndex index = 0;
  model.predict(*row, &index);
  return index;
}

// A plain batch so small that releasing the GIL and polling for signals would outweigh it.
constexpr std::size_t kFewRows = 4;

std::optional<Rows> few_rows(const Model& model, py::handle value) {
  const std::optional<Rows> rows = view(value, 2);
  const bool fits = rows && rows->width() == model.feature_count() && rows->count() >= 1 &&
                    rows->count() <= kFewRows;
  return fits ? rows : std::nullopt;
}

// These two return None for any other input.
py::object predict_few(const Model& model, py::handle value) {
  const std::optional<Rows> rows = few_rows(model, value);
  if (!rows) return py::none();
  std::array<ClassIndex, kFewRows> indices{};
  model.predict(*rows, indices.data());
  // NumPy indexes fastest by its own integer type.
  Array<py::ssize_t> wide(static_cast<py::ssize_t>(rows->count()));
  std::copy_n(indices.begin(), rows->count(), wide.mutable_data());
  return std::move(wide);
}

py::object predict_proba_few(const Model& model, py::handle value) {
  const std::optional<Rows> rows = few_rows(model, value);
  if (!rows) return py::none();
  Array<double> shares(std::array{rows->count(), model.class_count()});
  model.predict_proba(*rows, shares.mutable_data());
  return std::move(shares);
}

Array<ClassIndex> predict(py::handle self, const py::array& array, py::handle settings) {
  const auto& model = self.cast<const Model&>();
  const Rows rows = to_rows(array);
  Array<ClassIndex> indices(static_cast<py::ssize_t>(rows.count()));
  Call(settings,
       self)([&, out = indices.mutable_data()](const Run& run) { model.predict(rows, out, run); });
  return indices;
}

Array<double> predict_proba(py::handle self, const py::array& array, py::handle settings) {
  const auto& model = self.cast<const Model&>();
  const Rows rows = to_rows(array);
  Array<double> shares(std::array{rows.count(), model.class_count()});
  Call(settings, self)(
      [&, out = shares.mutable_data()](const Run& run) { model.predict_proba(rows, out, run); });
  return shares;
}

template <class Item, class Value>
Array<Value> column(const std::vector<Item>& items, Value Item::* field) {
  Array<Value> values(std::ssize(items));
  Value* out = values.mutable_data();
  for (const Item& item : items) *out++ = item.*field;
  return values;
}

py::tuple to_tuple(const Explanation& why) {
  py::list planes;
  for (const Hyperplane& plane : why.hyperplanes) {
    planes.append(py::make_tuple(to_array(plane.weights), plane.bias, plane.negative,
                                 plane.positive, plane.neighborhood));
  }
  py::list neighborhoods;
  for (const std::vector<std::int32_t>& rows : why.neighborhoods) {
    neighborhoods.append(to_array(rows));
  }
  return py::make_tuple(
      why.label, to_array(why.probabilities), name_of(why.route), to_array(why.neighbors),
      to_array(why.distances), why.hardness, column(why.members, &MemberReport::vote),
      column(why.members, &MemberReport::competence), column(why.members, &MemberReport::weight),
      column(why.members, &MemberReport::pruned), planes, neighborhoods);
}

py::list explain(py::handle self, const py::array& array, py::handle settings) {
  const auto& model = self.cast<const Model&>();
  const Rows rows = to_rows(array);
  py::list records;
  for (Explanation& why :
       Call(settings, self)([&](const Run& run) { return model.explain(rows, run); })) {
    if (PyErr_CheckSignals() != 0) throw py::error_already_set();
    records.append(to_tuple(std::exchange(why, {})));
  }
  return records;
}

py::tuple kind_and_options(const Model& model) {
  if (const auto* local = dynamic_cast<const LocalPool*>(&model.classifier())) {
    return py::make_tuple("local-pool", to_dict(local->state().options));
  }
  if (const auto* adaptive = dynamic_cast<const AdaptivePool*>(&model.classifier())) {
    return py::make_tuple("adaptive", to_dict(adaptive->state().options));
  }
  return py::make_tuple("selection",
                        to_dict(dynamic_cast<const Selector&>(model.classifier()).state().options));
}

py::tuple describe(const Model& model) {
  const auto as_bytes = [](const std::vector<std::string>& texts) {
    return std::vector<py::bytes>(texts.begin(), texts.end());
  };
  const Description& description = model.description();
  return py::make_tuple(as_bytes(description.classes.names), description.classes.are_integers,
                        as_bytes(description.feature_names), py::bytes(description.notes));
}

void save(const Model& model, const std::filesystem::path& path,
          std::vector<std::string> feature_names, std::string notes) {
  model.described({model.description().classes, std::move(feature_names), std::move(notes)})
      .save(path);
}

Model fit_selector(const Pool& pool, const py::array& array, const Labels& labels,
                   const py::dict& given, const py::object& row_numbers, py::handle settings) {
  const Rows rows = to_rows(array);
  const auto options =
      to_options(given, SelectionOptions(to_option<Method>("method", given["method"])));
  const std::vector<std::int32_t> numbers = to_vector<std::int32_t>(row_numbers);
  return Call(settings)(
      [&](const Run& run) { return fit_selection(pool, rows, labels, options, run, numbers); });
}

template <class Options>
auto fitter(Model (*fit)(const Rows&, const Labels&, const Options&, const Run&)) {
  return [fit](const py::array& array, const Labels& labels, const py::dict& given,
               py::handle settings) {
    const Rows rows = to_rows(array);
    const auto options = to_options<Options>(given);
    return Call(settings)([&](const Run& run) { return fit(rows, labels, options, run); });
  };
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
      .def("predict_one", predict_one)
      .def("predict_few", predict_few)
      .def("predict_proba_few", predict_proba_few)
      .def("predict", predict)
      .def("predict_proba", predict_proba)
      .def("explain", explain)
      .def("feature_count", &Model::feature_count)
      .def("hardness", [](const Model& model) { return to_array(model.hardness()); })
      .def("feature_weights", [](const Model& model) { return to_array(model.feature_weights()); })
      .def("kind_and_options", kind_and_options)
      .def("describe", describe)
      .def("save", save, Released())
      .def_static("load", &Model::load, Released());

  module.attr("METHODS") = names_of(Method{});
  module.def("fit_local_pool", fitter(fit_local_pool));
  module.def("fit_adaptive", fitter(fit_adaptive));
  module.def(
      "fit_adaptive_without", [](py::handle part, const py::array& array, const Labels& labels) {
        return fit_adaptive_without(to_option<Omit>("part", part), to_rows(array), labels, {}, {});
      });
  module.def("fit_selection", fit_selector);
}

}  // namespace lpdcs::python
