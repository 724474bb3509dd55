#include "explanations.hpp"

#include "engine_call.hpp"
#include "tables.hpp"

namespace lpdcs::python {
namespace {

using namespace py::literals;

template <class Items, class Item, class Field>
Array<Field> column(const Items& items, Field Item::* field) {
  Array<Field> values(std::ssize(items));
  Field* out = values.mutable_data();
  for (const Item& item : items) *out++ = item.*field;
  return values;
}

// A list for each of `owners`, laid end to end. add(owner, values) appends one.
template <class Value, class Owners, class Add>
py::dict lists(const Owners& owners, const Add& add) {
  std::vector<Value> values;
  std::vector<std::size_t> ends;
  for (const auto& owner : owners) {
    add(owner, values);
    ends.push_back(values.size());
  }
  return py::dict("values"_a = to_array(values), "ends"_a = ends);
}

template <class Owners, class Owner, class Value>
py::dict lists_of(const Owners& owners, std::vector<Value> Owner::* field) {
  return lists<Value>(owners, [field](const Owner& owner, std::vector<Value>& values) {
    values.insert(values.end(), (owner.*field).begin(), (owner.*field).end());
  });
}

template <class Value>
py::dict of_each_member(std::span<const Explanation> rows, Value MemberReport::* field) {
  return lists<Value>(rows, [field](const Explanation& why, std::vector<Value>& values) {
    for (const MemberReport& member : why.members) values.push_back(member.*field);
  });
}

// The positions of the members whose field is not zero.
template <class Value>
py::dict members_with(std::span<const Explanation> rows, Value MemberReport::* field) {
  return lists<py::ssize_t>(rows, [field](const Explanation& why, auto& positions) {
    for (py::ssize_t m = 0; m < std::ssize(why.members); ++m) {
      if (why.members[m].*field != Value()) positions.push_back(m);
    }
  });
}

py::dict shares_of_parts(std::span<const Explanation> rows) {
  return lists<double>(rows, [](const Explanation& why, std::vector<double>& shares) {
    for (const Part& part : why.parts) {
      for (const double share : part.shares) shares.push_back(share);
    }
  });
}

// Most rows share the names of the row before.
py::list names_of_parts(std::span<const Explanation> rows) {
  py::list all;
  py::tuple names;
  std::span<const Part> named;
  for (const Explanation& why : rows) {
    if (!std::ranges::equal(why.parts, named, {}, &Part::name, &Part::name)) {
      named = why.parts;
      names = py::tuple(named.size());
      for (std::size_t at = 0; at < named.size(); ++at) names[at] = to_text(named[at].name);
    }
    all.append(names);
  }
  return all;
}

// Moves every row's items into one list, and notes where each row's end.
template <class Item>
std::vector<Item> take_all(std::span<Explanation> rows, std::vector<Item> Explanation::* field,
                           std::vector<std::size_t>& ends) {
  std::vector<Item> items;
  for (Explanation& why : rows) {
    std::ranges::move(why.*field, std::back_inserter(items));
    ends.push_back(items.size());
  }
  return items;
}

py::dict take_hyperplanes(std::span<Explanation> rows) {
  std::vector<std::size_t> ends;
  const std::vector<Hyperplane> planes = take_all(rows, &Explanation::hyperplanes, ends);
  return py::dict("weights"_a = lists_of(planes, &Hyperplane::weights),
                  "bias"_a = column(planes, &Hyperplane::bias),
                  "negative"_a = column(planes, &Hyperplane::negative),
                  "positive"_a = column(planes, &Hyperplane::positive),
                  "neighborhood"_a = column(planes, &Hyperplane::neighborhood), "ends"_a = ends);
}

py::dict take_neighborhoods(std::span<Explanation> rows) {
  std::vector<std::size_t> ends;
  const auto each = lists<std::int32_t>(
      take_all(rows, &Explanation::neighborhoods, ends),
      [](const auto& own, auto& values) { values.insert(values.end(), own.begin(), own.end()); });
  return py::dict("rows"_a = each, "ends"_a = ends);
}

// A field at a time, since an array for each row and field would cost more than the answers did.
py::dict take_fields(std::span<Explanation> rows) {
  py::list routes;
  for (const Explanation& why : rows) routes.append(name_of(why.route));
  py::dict fields;
  fields["label"] = column(rows, &Explanation::label);
  fields["probabilities"] = lists_of(rows, &Explanation::probabilities);
  fields["route"] = routes;
  fields["neighbors"] = lists_of(rows, &Explanation::neighbors);
  fields["neighbor_labels"] = lists_of(rows, &Explanation::neighbor_labels);
  fields["neighbor_values"] = lists_of(rows, &Explanation::neighbor_values);
  fields["distances"] = lists_of(rows, &Explanation::distances);
  fields["hardness"] = column(rows, &Explanation::hardness);
  fields["votes"] = of_each_member(rows, &MemberReport::vote);
  fields["member_values"] = of_each_member(rows, &MemberReport::value);
  fields["competences"] = of_each_member(rows, &MemberReport::competence);
  fields["weights"] = of_each_member(rows, &MemberReport::weight);
  fields["selected"] = members_with(rows, &MemberReport::weight);
  fields["pruned"] = members_with(rows, &MemberReport::pruned);
  fields["hyperplanes"] = take_hyperplanes(rows);
  fields["neighborhoods"] = take_neighborhoods(rows);
  fields["prior"] = lists_of(rows, &Explanation::prior);
  fields["parts"] = shares_of_parts(rows);
  fields["part_names"] = names_of_parts(rows);
  for (Explanation& why : rows) why = {};
  return fields;
}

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
  std::vector<Explanation> all =
      EngineCall(settings, self)([&](const Run& run) { return model.explain(rows, run); });
  // A record is a view of its group's arrays, and keeps them alive.
  constexpr std::size_t kRowsPerGroup = 128;
  py::list groups;
  for (std::size_t first = 0; first < all.size(); first += kRowsPerGroup) {
    if (PyErr_CheckSignals() != 0) throw py::error_already_set();
    groups.append(take_fields({&all[first], std::min(kRowsPerGroup, all.size() - first)}));
  }
  return groups;
}

py::tuple model_contributions(py::handle self, py::handle values, py::handle settings) {
  const auto& model = self.cast<const Model&>();
  const Rows rows = to_rows(values);
  const auto work = [&](const Run& run) { return model.contributions(rows, run); };
  return to_arrays(EngineCall(settings, self)(work), rows.width());
}

py::tuple predictor_contributions(py::handle predict, std::size_t outputs, py::handle typical,
                                  py::handle values, py::handle settings) {
  const Rows starts = to_rows(typical);
  const Rows rows = to_rows(values);
  const auto predictor = [&](const double* mixed, std::size_t count, double* out) {
    const HeldGil held;
    const Array<double> said(call_python(predict, to_array(mixed, {count, rows.width()})));
    if (std::cmp_not_equal(said.size(), count * outputs)) {
      throw std::invalid_argument("the predictor gave the wrong number of outputs");
    }
    std::copy_n(said.data(), said.size(), out);
  };
  const auto work = [&](const Run& run) {
    return contributions(predictor, outputs, starts, rows, run);
  };
  return to_arrays(EngineCall(settings)(work), rows.width());
}

}  // namespace lpdcs::python
