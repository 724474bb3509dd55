#include "call.hpp"
#include "tables.hpp"

namespace lpdcs::python {
namespace {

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

py::dict pair_diversity(double both, double only_first, double only_second, double neither) {
  using namespace py::literals;
  const Agreement pair{both, only_first, only_second, neither};
  return py::dict("double_fault"_a = pair.double_fault(), "disagreement"_a = pair.disagreement(),
                  "q_statistic"_a = pair.q_statistic(), "correlation"_a = pair.correlation(),
                  "error_ratio"_a = pair.error_ratio());
}

template <class Train>
py::object trained(py::handle table, py::handle settings, const Train& train) {
  const Declared declared(table);
  const Pool pool = Call(settings)([&](const Run& run) { return train(declared.rows(), run); });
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
  module.def("pair_diversity", pair_diversity);
}

}  // namespace lpdcs::python
