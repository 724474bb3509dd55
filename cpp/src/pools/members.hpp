// What one member says of one row.
#pragma once

#include <span>

#include "core/fields.hpp"
#include "forms/fields.hpp"
#include "forms/stage.hpp"
#include "lpdcs/pool.hpp"

namespace lpdcs {

template <class... Cases>
struct Overloaded : Cases... {
  using Cases::operator()...;
};
template <class... Cases>
Overloaded(Cases...) -> Overloaded<Cases...>;

// Throws unless the member is safe to evaluate; a ChainRunner checks the forms of a ChainMember.
// Works out each leaf's label.
void prepare_member(Member& member, std::size_t features, std::size_t classes, int depth = 0);

// Of a prepared tree. A leaf has no children, so its `right` is free to hold this.
inline ClassIndex label_of(const TreeNode& leaf) { return static_cast<ClassIndex>(leaf.right); }

bool has_probabilities(const Member& member);

void renumber_classes(Member& member, std::span<const ClassIndex> new_index);

// Thrown by a member that meets a gap which it cannot read.
struct UnreadableGap : std::exception {
  explicit UnreadableGap(std::size_t column) : column(column) {}
  std::size_t column;
};

// These return the label. `probabilities` may be empty; if not, the member's are added to it, or
// one vote if it has none. `scores` is overwritten.
ClassIndex answer_scores(const LinearMember& member, double* scores,
                         std::span<double> probabilities);
ClassIndex answer_row(const Member& member, std::span<const double> row, std::size_t classes,
                      std::span<double> probabilities, double* scratch);

// The doubles of scratch that answer_row needs.
constexpr std::size_t member_scratch(std::size_t classes) { return (kMaxNesting + 1) * classes; }

inline const char* kind_name(const LinearMember& /*tag*/) { return "linear"; }
template <class Visit>
void for_each_field(LinearMember& member, Visit&& visit) {
  visit("classes", member.classes);
  visit("weights", member.weights);
  visit("biases", member.biases);
  visit("link", member.link);
}

inline const char* kind_name(const TreeMember& /*tag*/) { return "tree"; }
Value as_value(const TreeMember& tree);
void read_value(std::string_view name, const Value& value, TreeMember& tree);

inline const char* kind_name(const AverageMember& /*tag*/) { return "average"; }
template <class Visit>
void for_each_field(AverageMember& member, Visit&& visit) {
  visit("parts", member.parts);
}

inline const char* kind_name(const ChainMember& /*tag*/) { return "chain"; }
template <class Visit>
void for_each_field(ChainMember& member, Visit&& visit) {
  visit("classes", member.classes);
  visit("scores", member.scores);
  visit("vote", member.vote);
  visit("probabilities", member.probabilities);
  visit("has_probabilities", member.has_probabilities);
}

inline const char* kind_name(const HostMember& /*tag*/) { return "host"; }
template <class Visit>
void for_each_field(HostMember& member, Visit&& visit) {
  visit("has_probabilities", member.has_probabilities);
}

}  // namespace lpdcs
