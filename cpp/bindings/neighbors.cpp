#include "engine_call.hpp"
#include "tables.hpp"

namespace lpdcs::python {
namespace {

std::int64_t to_k(py::handle count) {
  if (PyLong_CheckExact(count.ptr())) return PyNumber_AsSsize_t(count.ptr(), nullptr);
  return options_from<FilterOptions>({{"k", to_value(count)}}).k;
}

py::tuple query(const KdTree& tree, py::handle values, py::handle count, py::handle settings) {
  const Rows queries = to_rows(values);
  const std::int64_t k = to_k(count);
  const std::array shape{queries.count(),
                         std::min<std::size_t>(std::max<std::int64_t>(k, 0), tree.size())};
  Array<double> distances(shape);
  Array<std::int64_t> rows(shape);
  const auto work = [&, to_distances = distances.mutable_data(),
                     to_rows = rows.mutable_data()](const Run& run) {
    return tree.query(queries, k, to_distances, to_rows, run);
  };
  const std::size_t compared = EngineCall(settings)(work);
  return py::make_tuple(distances, rows, compared);
}

Array<double> copy_rows(const KdTree& tree) {
  Array<double> rows(std::array{tree.size(), tree.width()});
  tree.rows().read(0, tree.size(), rows.mutable_data());
  return rows;
}

}  // namespace

void bind_neighbors(py::module_& module) {
  py::class_<KdTree>(module, "KdTree")
      .def(py::init([](py::handle values, py::handle settings) {
        const Rows rows = to_rows(values);
        return EngineCall(settings)([&](const Run& run) { return KdTree(rows, run); });
      }))
      .def("query", query)
      .def("rows", copy_rows);

  module.def("kdn",
             [](py::handle values, const Labels& labels, py::handle count, py::handle settings) {
               const Rows rows = to_rows(values);
               const std::int64_t k = to_k(count);
               return to_array(
                   EngineCall(settings)([&](const Run& run) { return kdn(rows, labels, k, run); }));
             });
  module.def("filter_rows", [](py::handle values, const Labels& labels, const py::dict& given,
                               py::handle settings) {
    const Rows rows = to_rows(values);
    const auto options = to_options<FilterOptions>(given);
    return to_array(EngineCall(settings)(
        [&](const Run& run) { return filter_rows(rows, labels, options, run); }));
  });
}

}  // namespace lpdcs::python
