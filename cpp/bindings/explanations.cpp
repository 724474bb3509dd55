#include "explanations.hpp"

#include <unordered_map>

#include "call.hpp"
#include "tables.hpp"

namespace lpdcs::python {
namespace {

template <class Item, class Field>
Array<Field> column(const std::vector<Item>& items, Field Item::* field) {
  Array<Field> values(std::ssize(items));
  Field* out = values.mutable_data();
  for (const Item& item : items) *out++ = item.*field;
  return values;
}

// Turns explanations into dicts. A batch shares its keys and its parts' names.
class Converter {
 public:
  py::dict operator()(const Explanation& why) {
    py::list planes;
    for (const Hyperplane& plane : why.hyperplanes) {
      planes.append(py::make_tuple(to_array(plane.weights), plane.bias, plane.negative,
                                   plane.positive, plane.neighborhood));
    }
    py::list neighborhoods;
    for (const std::vector<std::int32_t>& rows : why.neighborhoods) {
      neighborhoods.append(to_array(rows));
    }
    py::dict record;
    record[text("label")] = why.label;
    record[text("probabilities")] = to_array(why.probabilities);
    record[text("route")] = name_of(why.route);
    record[text("neighbors")] = to_array(why.neighbors);
    record[text("neighbor_labels")] = to_array(why.neighbor_labels);
    record[text("distances")] = to_array(why.distances);
    record[text("hardness")] = why.hardness;
    record[text("votes")] = column(why.members, &MemberReport::vote);
    record[text("competences")] = column(why.members, &MemberReport::competence);
    record[text("weights")] = column(why.members, &MemberReport::weight);
    record[text("pruned")] = column(why.members, &MemberReport::pruned);
    record[text("hyperplanes")] = planes;
    record[text("neighborhoods")] = neighborhoods;
    record[text("prior")] = to_array(why.prior);
    record[text("parts")] = shares_of_parts(why);
    record[text("part_names")] = names_of_parts(why);
    if (!why.neighbor_values.empty()) {
      record[text("label")] = why.probabilities[0];
      record[text("neighbor_labels")] = to_array(why.neighbor_values);
      record[text("votes")] = column(why.members, &MemberReport::value);
    }
    return record;
  }

 private:
  // Interned, so that Python matches keys to arguments by identity.
  const py::object& text(std::string_view bytes) {
    py::object& known = texts_[bytes];
    if (!known) known = intern_(to_text(bytes));
    return known;
  }

  static Array<double> shares_of_parts(const Explanation& why) {
    const std::size_t outputs = why.probabilities.size();
    Array<double> shares(std::array{why.parts.size(), outputs});
    double* out = shares.mutable_data();
    for (const Part& part : why.parts) out = std::copy_n(part.shares.begin(), outputs, out);
    return shares;
  }

  // Most rows have the names of the row before.
  const py::tuple& names_of_parts(const Explanation& why) {
    if (!std::ranges::equal(why.parts, names_, {}, &Part::name)) {
      names_.clear();
      last_names_ = py::tuple(why.parts.size());
      for (const Part& part : why.parts) {
        last_names_[names_.size()] = to_text(part.name);
        names_.push_back(part.name);
      }
    }
    return last_names_;
  }

  py::object intern_ = py::module_::import("sys").attr("intern");
  std::unordered_map<std::string_view, py::object> texts_;  // Of literals only.
  std::vector<std::string> names_;
  py::tuple last_names_;
};

py::tuple to_arrays(const std::vector<Contributions>& found, std::size_t width) {
  Array<double> shares(std::array{found.size(), width});
  double* out = shares.mutable_data();
  for (const Contributions& row : found) out = std::ranges::copy(row.shares, out).out;
  return py::make_tuple(column(found, &Contributions::base), shares);
}

}  // namespace

py::list explain(py::handle self, py::handle values, py::handle settings) {
  const auto& model = self.cast<const Model&>();
  const Rows rows = to_rows(values);
  Converter to_dict;
  py::list records;
  for (Explanation& why :
       Call(settings, self)([&](const Run& run) { return model.explain(rows, run); })) {
    if (PyErr_CheckSignals() != 0) throw py::error_already_set();
    records.append(to_dict(std::exchange(why, {})));
  }
  return records;
}

py::tuple model_contributions(py::handle self, py::handle values, py::handle settings) {
  const auto& model = self.cast<const Model&>();
  const Rows rows = to_rows(values);
  const auto work = [&](const Run& run) { return model.contributions(rows, run); };
  return to_arrays(Call(settings, self)(work), rows.width());
}

py::tuple predictor_contributions(py::handle predict, std::size_t outputs, py::handle typical,
                                  py::handle values, py::handle settings) {
  const Rows starts = to_rows(typical);
  const Rows rows = to_rows(values);
  const auto predictor = [&](const double* mixed, std::size_t count, double* out) {
    const HeldGil held;
    const Array<double> said(call(predict, to_array(mixed, {count, rows.width()})));
    if (std::cmp_not_equal(said.size(), count * outputs)) {
      throw std::invalid_argument("the predictor gave the wrong number of outputs");
    }
    std::copy_n(said.data(), said.size(), out);
  };
  const auto work = [&](const Run& run) {
    return contributions(predictor, outputs, starts, rows, run);
  };
  return to_arrays(Call(settings)(work), rows.width());
}

}  // namespace lpdcs::python
