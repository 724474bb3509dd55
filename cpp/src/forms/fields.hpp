// The names of the forms and their fields, which Python and the model file both use.
#pragma once

#include <array>

#include "lpdcs/forms.hpp"

namespace lpdcs::form {

// In the order of each enum.
constexpr auto names_of(Operation /*tag*/) {
  return std::array{"subtract", "multiply",  "divide",   "at-least",
                    "at-most",  "mark-gaps", "fill-gaps"};
}
constexpr auto names_of(Kernel /*tag*/) { return std::array{"gaussian", "polynomial", "sigmoid"}; }
constexpr auto names_of(Function /*tag*/) {
  return std::array{"no-gaps", "is-gap",      "is-positive", "square",   "log",
                    "exp",     "tanh",        "logistic",    "softsign", "softmax",
                    "shares",  "unit-length", "winner",      "couple"};
}

inline const char* kind_name(const Select& /*tag*/) { return "select"; }
template <class Visit>
void for_each_field(Select& form, Visit&& visit) {
  visit("columns", form.columns);
}

inline const char* kind_name(const Columnwise& /*tag*/) { return "columnwise"; }
template <class Visit>
void for_each_field(Columnwise& form, Visit&& visit) {
  visit("operation", form.operation);
  visit("operands", form.operands);
}

inline const char* kind_name(const Lookup& /*tag*/) { return "lookup"; }
template <class Visit>
void for_each_field(Lookup& form, Visit&& visit) {
  visit("column", form.column);
  visit("keys", form.keys);
  visit("values", form.values);
  visit("unseen", form.unseen);
  visit("gap", form.gap);
}

inline const char* kind_name(const OneHot& /*tag*/) { return "one-hot"; }
template <class Visit>
void for_each_field(OneHot& form, Visit&& visit) {
  visit("sizes", form.sizes);
}

inline const char* kind_name(const Curve& /*tag*/) { return "curve"; }
template <class Visit>
void for_each_field(Curve& form, Visit&& visit) {
  visit("column", form.column);
  visit("knots", form.knots);
  visit("values", form.values);
}

inline const char* kind_name(const Affine& /*tag*/) { return "affine"; }
template <class Visit>
void for_each_field(Affine& form, Visit&& visit) {
  visit("weights", form.weights);
  visit("biases", form.biases);
}

template <class Visit>
void for_each_field(Tree& form, Visit&& visit) {
  visit("features", form.features);
  visit("thresholds", form.thresholds);
  visit("gaps_right", form.gaps_right);
  visit("left", form.left);
  visit("right", form.right);
  visit("category_counts", form.category_counts);
  visit("categories", form.categories);
  visit("leaves", form.leaves);
  visit("output", form.output);
  visit("reads_floats", form.reads_floats);
}

inline const char* kind_name(const TreeSum& /*tag*/) { return "tree-sum"; }
template <class Visit>
void for_each_field(TreeSum& form, Visit&& visit) {
  visit("trees", form.trees);
  visit("biases", form.biases);
  visit("leaf_width", form.leaf_width);
  visit("single_precision", form.single_precision);
}

inline const char* kind_name(const KernelSum& /*tag*/) { return "kernel-sum"; }
template <class Visit>
void for_each_field(KernelSum& form, Visit&& visit) {
  visit("kernel", form.kernel);
  visit("gamma", form.gamma);
  visit("offset", form.offset);
  visit("degree", form.degree);
  visit("centers", form.centers);
  visit("weights", form.weights);
}

inline const char* kind_name(const NeighborVote& /*tag*/) { return "neighbor-vote"; }
template <class Visit>
void for_each_field(NeighborVote& form, Visit&& visit) {
  visit("points", form.points);
  visit("labels", form.labels);
  visit("k", form.k);
  visit("by_distance", form.by_distance);
}

inline const char* kind_name(const Nested& /*tag*/) { return "nested"; }
template <class Visit>
void for_each_field(Nested& form, Visit&& visit) {
  visit("file", form.file);
}

inline const char* kind_name(const Link& /*tag*/) { return "link"; }
template <class Visit>
void for_each_field(Link& form, Visit&& visit) {
  visit("function", form.function);
}

inline const char* kind_name(const Join& /*tag*/) { return "join"; }
template <class Visit>
void for_each_field(Join& form, Visit&& visit) {
  visit("branches", form.branches);
  visit("adds", form.adds);
}

}  // namespace lpdcs::form
