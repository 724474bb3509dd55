// Translates a version 1 file, whose fields go by position, into the record of version 2. This file
// is frozen: it uses no struct of the engine, and spells out the constants that version 1 assumed.
#include <array>

#include "core/random.hpp"
#include "core/records.hpp"
#include "model_file/payload.hpp"

namespace lpdcs {
namespace {

using Fields = Value::Fields;
using List = Value::List;

class Translator {
 public:
  explicit Translator(std::string_view bytes) : in_(bytes) {}

  // The items of a braced list are evaluated in order, and so are read in order.
  Value model() {
    List names = texts();
    class_count_ = names.size();
    classes_ = Fields{{"names", std::move(names)}, {"are_integers", in_.flag()}};
    const List column_names = texts();
    Fields model{{"classes", classes_}, {"notes", text()}};
    const auto kind = in_.get<std::uint8_t>();
    require(kind <= 2, "the model is of an unknown kind");
    model.push_back({"kind", std::array{"local-pool", "selection", "adaptive"}[kind]});
    Fields parameters = kind == 0   ? local_pool_options()
                        : kind == 1 ? selection_options()
                                    : adaptive_options();
    model.push_back({"parameters", std::move(parameters)});
    model.push_back({"space", training_set()});
    model.push_back({"columns", columns(column_names)});
    model.push_back({"state", kind == 0 ? local_pool() : kind == 1 ? selection() : adaptive()});
    require(in_.at_end(), "bytes follow the model");
    return model;
  }

 private:
  Value integer() { return in_.get<std::int64_t>(); }
  Value real() { return in_.get<double>(); }
  Value maybe_integer() { return in_.flag() ? integer() : Value(); }
  Value maybe_real() { return in_.flag() ? real() : Value(); }
  Value text() { return std::string(in_.take(in_.count(1))); }
  NumberArray reals() { return in_.numbers('f', 8, false); }
  NumberArray table() { return in_.numbers('f', 8, true); }
  NumberArray class_list() { return in_.numbers('i', 2, false); }
  NumberArray row_list() { return in_.numbers('i', 4, false); }

  template <class Read>
  List list_of(const Read& read) {
    List list;
    for (std::size_t left = in_.count(2); left > 0; --left) list.push_back(read());
    return list;
  }

  List texts() {
    return list_of([&] { return text(); });
  }

  Fields local_pool_options() {
    return {{"k", integer()},
            {"pool_size", integer()},
            {"method", text()},
            {"region", text()},
            {"pair", text()},
            {"hardness_k", maybe_integer()},
            {"hardness_threshold", real()},
            {"scale", is_scaled_ = in_.flag()}};
  }

  Fields selection_options() {
    return {{"method", method_ = text()},
            {"k", maybe_integer()},
            {"region", text()},
            {"dfp", in_.flag()},
            {"dsel_filter", text()},
            {"filter_k", integer()},
            {"filter_rule", text()},
            {"hardness_threshold", maybe_real()},
            {"hardness_k", maybe_integer()},
            {"voting", text()},
            {"scale", is_scaled_ = in_.flag()},
            {"seed", integer()},
            {"selection_method", text()},
            {"diff_thresh", real()},
            {"similarity_threshold", real()},
            {"mode", text()},
            {"selection_threshold", maybe_real()},
            {"pct_accuracy", real()},
            {"pct_diversity", real()},
            {"more_diverse", in_.flag()},
            {"metric", text()},
            {"alpha", real()},
            {"Kp", integer()},
            {"Hc", real()}};
  }

  Fields adaptive_options() {
    return {{"balanced", in_.flag()},
            {"class_weight", reals()},
            {"scale", in_.flag()},
            {"seed", integer()},
            {"experts", List{"centroid", "ridge", "trend"}},
            {"ranks", true},
            {"learn_metric", true}};
  }

  // Returns the space. Version 1 knew no gaps; one is now filled with its column's mean.
  Value training_set() {
    const NumberArray means = reals();
    const NumberArray deviations = reals();
    points_ = table();
    labels_ = class_list();
    require(points_.rows != 0 && points_.width == means.rows, "the scaling does not fit the rows");
    auto fills = from_value<std::vector<double>>("the means", means);
    if (!is_scaled_) {
      const auto cells = from_value<std::vector<double>>("the rows", points_);
      for (std::size_t i = 0; i < cells.size(); ++i) {
        fills[i % fills.size()] += cells[i] / static_cast<double>(points_.rows);
      }
    }
    List encoding;
    for (const double fill : fills) {
      encoding.emplace_back(Fields{{"kind", "number"}, {"fill", fill}});
    }
    return Fields{{"encoding", std::move(encoding)}, {"means", means}, {"deviations", deviations}};
  }

  std::size_t width() const { return points_.width.value_or(0); }

  List columns(const List& names) const {
    require(names.empty() || names.size() == width(),
            "there must be one name per feature, or none");
    List columns(width(), Fields{});
    for (std::size_t i = 0; i < names.size(); ++i) columns[i] = Fields{{"name", names[i]}};
    return columns;
  }

  Value rows(Value numbers) const {
    return Fields{{"points", points_},
                  {"classes", class_count_},
                  {"labels", labels_},
                  {"row_numbers", std::move(numbers)}};
  }

  Fields local_pool() {
    require(labels_.rows == points_.rows, "the labels do not fit the rows");
    return {{"rows", rows(to_value(row_numbers(points_.rows)))}, {"hardness", reals()}};
  }

  Fields selection() {
    Fields state{{"rows", rows(row_list())}, {"votes", in_.numbers('i', 2, true)}};
    Fields rule{{"probabilities", table()}, {"sources", table()}};
    const Fields meta{{"binned_weights", reals()}};
    const Fields clusters{{"centers", table()}, {"competences", table()}, {"weights", table()}};
    const auto method = from_value<std::string>("the method", method_);
    if (method.starts_with("meta-des")) rule.push_back({"learned", meta});
    if (method == "des-clustering" || method == "static-selection") {
      rule.push_back({"learned", clusters});
    }
    state.push_back({"rule", std::move(rule)});
    Fields pool{{"classes", classes_}, {"columns", width()}};
    pool.push_back({"members", members(0)});
    state.push_back({"pool", std::move(pool)});
    return state;
  }

  List members(int depth) {
    require(depth <= 8, "members are nested too deeply");
    return list_of([&]() -> Fields {
      switch (in_.get<std::uint8_t>()) {
        case 0:
          return {{"kind", "linear"},
                  {"classes", class_list()},
                  {"weights", reals()},
                  {"biases", reals()},
                  {"link", text()}};
        case 1:
          return tree();
        case 2:
          return {{"kind", "average"}, {"parts", members(depth + 1)}};
        case 3:
          return {{"kind", "host"}, {"has_probabilities", in_.flag()}};
        default:
          refuse("a member is of an unknown kind");
      }
    });
  }

  // A leaf had feature -1, and its `left` was its row of probabilities.
  Fields tree() {
    const NumberArray classes = class_list();
    std::vector<std::int32_t> features;
    std::vector<float> thresholds;
    std::vector<std::int32_t> left;
    std::vector<std::int32_t> right;
    for (std::size_t nodes = in_.count(16); nodes > 0; --nodes) {
      features.push_back(in_.get<std::int32_t>());
      thresholds.push_back(in_.get<float>());
      left.push_back(in_.get<std::int32_t>());
      right.push_back(in_.get<std::int32_t>());
    }
    const auto all = from_value<std::vector<double>>("a tree's probabilities", reals());
    require(classes.rows != 0 && classes.rows <= kMaxClasses, "a tree has no classes");
    std::vector<double> probabilities;
    for (std::size_t at = 0; at < features.size(); ++at) {
      if (features[at] != -1) continue;
      const auto row = static_cast<std::size_t>(std::exchange(left[at], -1));
      require(row < all.size() / classes.rows, "a leaf has no probabilities");
      const double* shares = &all[row * classes.rows];
      probabilities.insert(probabilities.end(), shares, shares + classes.rows);
    }
    return {{"kind", "tree"},
            {"classes", classes},
            {"features", to_value(features)},
            {"thresholds", to_value(thresholds)},
            {"left", to_value(left)},
            {"right", to_value(right)},
            {"probabilities", to_value(probabilities)}};
  }

  Fields adaptive() {
    const auto lists = [&] { return list_of([&] { return reals(); }); };
    Fields state{{"rows", rows(row_list())},
                 {"space", Fields{{"knots", lists()}, {"ranks", lists()}, {"weights", reals()}}},
                 {"trend", Fields{{"features", row_list()},
                                  {"coefficients", table()},
                                  {"ramps", 4},
                                  {"ramp_height", 1.224744871391589},
                                  {"constant", 100}}}};
    const Value floor = real();
    const auto weights = from_value<std::vector<double>>("the weights", reals());
    require(weights.size() == 7, "there must be seven experts");
    List experts;
    for (int i = 0; i < 5; ++i) {
      experts.emplace_back(
          Fields{{"kind", "centroid"}, {"rows", 1 << i}, {"gain", 1}, {"weight", weights[i]}});
    }
    experts.emplace_back(Fields{
        {"kind", "ridge"}, {"rows", 31}, {"ridge", 0.1}, {"gain", 2}, {"weight", weights[5]}});
    experts.emplace_back(Fields{{"kind", "trend"}, {"gain", 4}, {"weight", weights[6]}});
    state.push_back({"experts", Fields{{"list", experts}, {"class_rows", 16}, {"reach_rows", 8}}});
    state.push_back({"blend", Fields{{"floor", floor}, {"offsets", reals()}}});
    return state;
  }

  ByteReader in_;
  Value classes_;
  std::size_t class_count_ = 0;
  bool is_scaled_ = true;
  Value method_;
  NumberArray points_;
  NumberArray labels_;
};

}  // namespace

Value translate_version_1(std::string_view bytes) { return Translator(bytes).model(); }

}  // namespace lpdcs
