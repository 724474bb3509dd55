#include <cmath>

#include "call.hpp"
#include "core/input.hpp"
#include "pools/pool_engine.hpp"
#include "selection/diversity.hpp"

namespace lpdcs::python {
namespace {

// Opaque to Python, where a bare variant would be unpacked.
struct Copy {
  Member member;
};

std::vector<Member> members_of(const std::vector<const Copy*>& copies) {
  std::vector<Member> members;
  for (const Copy* copy : copies) {
    if (copy == nullptr) refuse("a member is None");
    members.push_back(copy->member);
  }
  return members;
}

// A float is at most `threshold` exactly when it is at most this.
float round_down(double threshold) {
  const auto nearest = static_cast<float>(threshold);
  return nearest > threshold ? std::nextafter(nearest, -HUGE_VALF) : nearest;
}

// From scikit-learn's arrays, in which a leaf's left child is -1.
Copy copy_tree(const Array<ClassIndex>& classes, const Array<std::int32_t>& left,
               const Array<std::int32_t>& right, const Array<std::int32_t>& feature,
               const Array<double>& threshold, const Array<double>& value) {
  const py::ssize_t nodes = left.size();
  require(right.size() == nodes && feature.size() == nodes && threshold.size() == nodes &&
              value.size() == nodes * classes.size(),
          "a tree's arrays differ in length");
  TreeMember tree{to_vector(classes), {}, {}};
  std::int32_t leaves = 0;
  for (py::ssize_t at = 0; at < nodes; ++at) {
    if (left.data()[at] >= 0) {
      tree.nodes.push_back({feature.data()[at], round_down(threshold.data()[at]), left.data()[at],
                            right.data()[at]});
    } else {
      tree.nodes.push_back({-1, 0, leaves++, 0});
      const double* shares = value.data() + (at * classes.size());
      tree.probabilities.insert(tree.probabilities.end(), shares, shares + classes.size());
    }
  }
  return {std::move(tree)};
}

// Answers the wanted entries, in place, for the members that the engine holds.
void answer(const Pool& pool, const py::array& array,
            py::array_t<ClassIndex, py::array::c_style> labels,
            std::optional<py::array_t<double, py::array::c_style>> probabilities) {
  const Rows rows = to_rows(array);
  check_width(rows, pool.feature_count());
  const Answers all{rows.count(), pool.members().size(), pool.classes().names.size(),
                    labels.mutable_data(), probabilities ? probabilities->mutable_data() : nullptr};
  const auto entries = static_cast<py::ssize_t>(all.rows * all.members);
  require(
      labels.size() == entries &&
          (!probabilities || probabilities->size() == entries * std::ssize(pool.classes().names)),
      "the answers do not fit the pool");
  const ReleasedGil released;
  pool.engine().ask_own(read_all(rows, Run{})[0], all);
}

py::list linear_members(const Pool& pool) {
  py::list members;
  for (const Member& member : pool.members()) {
    const auto& linear = std::get<LinearMember>(member);
    members.append(py::make_tuple(
        to_array(linear.classes),
        to_array(linear.weights.data(), {linear.biases.size(), pool.feature_count()}),
        to_array(linear.biases)));
  }
  return members;
}

py::dict pair_diversity(const Array<bool>& first, const Array<bool>& second) {
  require(first.size() == second.size() && first.size() > 0,
          "the predictions differ in length or are empty");
  Table<Word> hits(2, words_for(first.size()), 0);
  for (py::ssize_t row = 0; row < first.size(); ++row) {
    if (first.data()[row]) set_bit(hits[0], row);
    if (second.data()[row]) set_bit(hits[1], row);
  }
  const Agreement pair = Agreement::between(hits[0], hits[1], first.size());
  using namespace py::literals;
  return py::dict("double_fault"_a = pair.double_fault(), "disagreement"_a = pair.disagreement(),
                  "q_statistic"_a = pair.q_statistic(), "correlation"_a = pair.correlation(),
                  "error_ratio"_a = pair.error_ratio());
}

}  // namespace

void bind_pools(py::module_& module) {
  module.attr("WANTED") = kWanted;
  py::class_<Copy>(module, "Member")
      .def_static("linear",
                  [](const Array<ClassIndex>& classes, const Array<double>& weights,
                     const Array<double>& biases, py::handle link) {
                    return Copy{LinearMember{to_vector(classes), to_vector(weights),
                                             to_vector(biases), to_option<Link>("link", link)}};
                  })
      .def_static("tree", copy_tree)
      .def_static("average",
                  [](const std::vector<const Copy*>& parts) {
                    return Copy{AverageMember{members_of(parts)}};
                  })
      .def_static("hosted",
                  [](bool has_probabilities) { return Copy{HostMember{has_probabilities}}; });

  py::class_<Pool>(module, "Pool")
      .def(py::init(
          [](const std::vector<const Copy*>& members, std::size_t features, const Labels& labels) {
            return Pool(members_of(members), features, labels.classes());
          }))
      .def("answer", answer, py::arg("rows"), py::arg("labels").noconvert(),
           py::arg("probabilities").noconvert());

  module.def("train_perceptrons", [](const py::array& array, const Labels& labels,
                                     const py::dict& given, py::handle settings) {
    const Rows rows = to_rows(array);
    const auto options = to_options<PerceptronOptions>(given);
    return linear_members(Call(settings)(
        [&](const Run& run) { return train_perceptrons(rows, labels, options, run); }));
  });
  module.def("train_sgh", [](const py::array& array, const Labels& labels, py::handle rule,
                             py::handle settings) {
    const Rows rows = to_rows(array);
    const auto pair = to_option<Pair>("pair", rule);
    return linear_members(
        Call(settings)([&](const Run& run) { return train_sgh(rows, labels, pair, run); }));
  });
  module.def("pair_diversity", pair_diversity);
}

}  // namespace lpdcs::python
