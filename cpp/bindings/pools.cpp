#include "engine_call.hpp"
#include "tables.hpp"

namespace lpdcs::python {
namespace {

using namespace py::literals;

// Answers the wanted entries, in place, for the members that the engine holds.
void answer(const Pool& pool, py::handle values, py::array_t<ClassIndex, py::array::c_style> labels,
            std::optional<py::array_t<double, py::array::c_style>> probabilities) {
  const Rows rows = to_rows(values);
  const Answers all{rows.count(), pool.members().size(), pool.classes().names.size(),
                    labels.mutable_data(), probabilities ? probabilities->mutable_data() : nullptr};
  const auto entries = static_cast<py::ssize_t>(all.rows * all.members);
  if (labels.size() != entries ||
      (probabilities && probabilities->size() != entries * std::ssize(pool.classes().names))) {
    throw std::invalid_argument("the answers do not fit the pool");
  }
  const ReleasedGil released;
  pool.answer(rows, all);
}

// What a pool needs to know of a model that is to be one of its members.
py::dict as_member(const Model& model) {
  py::list columns;
  for (const Column& column : model.columns()) {
    py::list categories;
    for (const std::string& text : column.categories) categories.append(to_text(text));
    columns.append(py::dict("kind"_a = name_of(column.kind), "categories"_a = categories));
  }
  return py::dict("file"_a = py::bytes(model.to_bytes()), "columns"_a = columns);
}

// Each row's distances, neighbors and competences. Those are NaN where no member was scored.
py::tuple selection_arrays(py::handle self, py::handle values, py::handle settings) {
  const auto& model = self.cast<const Model&>();
  const Rows rows = to_rows(values);
  const std::vector<Explanation> all =
      EngineCall(settings, self)([&](const Run& run) { return model.explain(rows, run); });
  std::size_t k = 0;
  for (const Explanation& why : all) k = std::max(k, why.neighbors.size());
  const std::size_t members = model.member_count();
  std::vector<double> distances(all.size() * k, NAN);
  std::vector<std::int32_t> neighbors(all.size() * k, -1);
  std::vector<double> competences(all.size() * members, NAN);
  for (std::size_t row = 0; row < all.size(); ++row) {
    std::ranges::copy(all[row].distances, distances.data() + (row * k));
    std::ranges::copy(all[row].neighbors, neighbors.data() + (row * k));
    std::ranges::transform(all[row].members, competences.data() + (row * members),
                           &MemberReport::competence);
  }
  return py::make_tuple(to_array(distances.data(), {all.size(), k}),
                        to_array(neighbors.data(), {all.size(), k}),
                        to_array(competences.data(), {all.size(), members}));
}

py::dict pair_diversity(double both, double only_first, double only_second, double neither) {
  const Agreement pair{both, only_first, only_second, neither};
  return py::dict("double_fault"_a = pair.double_fault(), "disagreement"_a = pair.disagreement(),
                  "q_statistic"_a = pair.q_statistic(), "correlation"_a = pair.correlation(),
                  "error_ratio"_a = pair.error_ratio());
}

template <class Train>
py::object trained(py::handle table, py::handle settings, const Train& train) {
  const NamedRows named(table);
  const Pool pool = EngineCall(settings)([&](const Run& run) { return train(named.rows(), run); });
  return to_python(pool.state());
}

}  // namespace

void bind_pools(py::module_& module) {
  module.attr("WANTED") = kWanted;
  py::class_<Pool>(module, "Pool")
      .def(py::init([](const py::dict& state) { return Pool(to_value(state)); }))
      .def("answer", answer, py::arg("rows"), py::arg("labels").noconvert(),
           py::arg("probabilities").noconvert());

  module.def("train_perceptrons", [](py::handle table, const Labels& labels, const py::dict& given,
                                     py::handle settings) {
    const auto options = to_options<PerceptronOptions>(given);
    return trained(table, settings, [&](const Rows& rows, const Run& run) {
      return train_perceptrons(rows, labels, options, run);
    });
  });
  module.def("train_sgh", [](py::handle table, const Labels& labels, const py::dict& given,
                             py::handle settings) {
    const Pair pair = to_options<LocalPoolOptions>(given).pair;
    return trained(table, settings, [&](const Rows& rows, const Run& run) {
      return train_sgh(rows, labels, pair, run);
    });
  });
  module.def("as_member", as_member);
  module.def("selection_arrays", selection_arrays);
  module.def("pair_diversity", pair_diversity);
}

}  // namespace lpdcs::python
