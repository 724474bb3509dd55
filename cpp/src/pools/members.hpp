// What one member says of one raw row.
#pragma once

#include <span>

#include "lpdcs/pool.hpp"

namespace lpdcs {

template <class... Cases>
struct Overloaded : Cases... {
  using Cases::operator()...;
};
template <class... Cases>
Overloaded(Cases...) -> Overloaded<Cases...>;

inline constexpr int kMaxNesting = 8;

// Throws unless the member is safe to evaluate. Notes each leaf's label in its `right`.
void prepare_member(Member& member, std::size_t features, std::size_t classes, int depth = 0);

bool has_probabilities(const Member& member);

void renumber_classes(Member& member, std::span<const ClassIndex> new_index);

// These return the label. `probabilities` may be empty; if not, the member's are added to it, or
// one vote if it has none. `scores` is overwritten.
ClassIndex answer_scores(const LinearMember& member, double* scores,
                         std::span<double> probabilities);
ClassIndex answer_row(const Member& member, std::span<const double> row, std::size_t classes,
                      std::span<double> probabilities, double* scratch);

// One row's way down one tree, and where its answer goes.
struct TreeWalk {
  const TreeMember* tree;
  const double* row;
  ClassIndex* label;
  std::span<double> probabilities;
  const TreeNode* nodes;
  const TreeNode* node;
};

inline constexpr std::size_t kWalksTogether = 128;

// As answer_row, for up to kWalksTogether walks.
void answer_walks(std::span<TreeWalk> walks);

// The doubles of scratch that answer_row needs.
constexpr std::size_t member_scratch(std::size_t classes) { return (kMaxNesting + 1) * classes; }

}  // namespace lpdcs
