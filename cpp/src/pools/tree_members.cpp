#include "pools/tree_members.hpp"

#include <algorithm>

#include "core/scratch.hpp"
#include "pools/members.hpp"

namespace lpdcs {
namespace {

// Forest::prefers_block is set for sums of trees. Members need this many times the rows.
constexpr std::size_t kWantedRowsPerForestRow = 3;

// Its leaves keep the order of their nodes, and hold nothing.
form::Tree as_form(const TreeMember& member) {
  std::vector<std::int32_t> numbers;
  std::int32_t splits = 0;
  std::int32_t leaves = 0;
  numbers.reserve(member.nodes.size());
  for (const TreeNode& node : member.nodes) {
    numbers.push_back(node.feature < 0 ? ~leaves++ : splits++);
  }
  form::Tree tree{.reads_floats = true};
  for (std::size_t at = 0; at < member.nodes.size() && numbers[0] == 0; ++at) {
    const TreeNode& node = member.nodes[at];
    if (node.feature < 0) continue;
    tree.features.push_back(node.feature);
    tree.thresholds.push_back(node.threshold);
    tree.gaps_right.push_back(member.gaps_go_left.empty() || member.gaps_go_left[at] == 0);
    tree.left.push_back(numbers[node.left]);
    tree.right.push_back(numbers[node.right]);
  }
  return tree;
}

Forest forest_of(std::span<const Member> members, std::span<const std::size_t> places,
                 std::size_t width) {
  std::vector<form::Tree> trees(places.size());
  std::vector<const form::Tree*> each(places.size());
  for (std::size_t at = 0; at < places.size(); ++at) {
    trees[at] = as_form(std::get<TreeMember>(members[places[at]]));
    each[at] = &trees[at];
  }
  return {each, width};
}

}  // namespace

struct TreeMembers::Memory {
  Matrix prepared;
  Buffer<std::uint8_t> planes;
  Buffer<std::uint8_t> exits;
  Buffer<std::uint32_t> rows;  // This and the next two have an entry for each walk.
  Buffer<std::uint32_t> trees;
  Buffer<Forest::NodeIndex> leaves;
};

TreeMembers::TreeMembers(std::span<const Member> members, std::vector<std::size_t> places,
                         std::size_t width)
    : members_(members),
      places_(std::move(places)),
      width_(width),
      forest_(forest_of(members, places_, width)),
      leaves_(places_.size()) {
  for (std::size_t tree = 0; tree < places_.size(); ++tree) {
    const auto& member = std::get<TreeMember>(members[places_[tree]]);
    std::vector<Leaf> own;
    for (const TreeNode& node : member.nodes) {
      if (node.feature >= 0) continue;
      own.push_back({&member.probabilities[node.left * member.classes.size()], label_of(node)});
    }
    for (const std::int32_t leaf : forest_.leaves_of(tree)) leaves_[tree].push_back(own[leaf]);
  }
}

inline void TreeMembers::answer(std::size_t tree, std::size_t leaf, std::size_t row,
                                const Answers& answers) const {
  const std::size_t entry = (row * answers.members) + places_[tree];
  auto [own, label] = leaves_[tree][leaf];
  answers.labels[entry] = label;
  if (answers.probabilities == nullptr) return;
  double* shares = answers.probabilities + (entry * answers.classes);
  for (std::size_t at = 0; at < answers.classes; ++at) shares[at] = 0;
  for (const ClassIndex at : std::get<TreeMember>(members_[places_[tree]]).classes) {
    shares[at] += *own++;
  }
}

void TreeMembers::ask(const double* rows, const Answers& answers) const {
  const Scratch<Memory> memory;
  for (std::size_t first = 0; first < answers.rows; first += kBlockRows) {
    Answers some = answers;
    some.rows = std::min(kBlockRows, answers.rows - first);
    some.labels += first * some.members;
    if (some.probabilities != nullptr) some.probabilities += first * some.members * some.classes;
    // A block costs the same however few of its entries are wanted.
    const std::size_t wanted =
        std::count(some.labels, some.labels + (some.rows * some.members), kWanted);
    if (forest_.prefers_block(wanted / some.members / kWantedRowsPerForestRow)) {
      ask_block(rows + (first * width_), some, *memory);
    } else {
      ask_by_walks(rows + (first * width_), some, *memory);
    }
  }
}

void TreeMembers::ask_block(const double* rows, const Answers& answers, Memory& memory) const {
  forest_.bin(rows, answers.rows, memory.planes);
  forest_.prepare(rows, answers.rows, memory.prepared);
  for (std::size_t tree = 0; tree < places_.size(); ++tree) {
    forest_.descend(memory.planes, answers.rows, tree, memory.exits);
    forest_.finish(memory.prepared, tree, memory.exits, memory.leaves);
    for (std::size_t row = 0; row < answers.rows; ++row) {
      answer(tree, memory.leaves[row], row, answers);
    }
  }
}

void TreeMembers::ask_by_walks(const double* rows, const Answers& answers, Memory& memory) const {
  forest_.prepare(rows, answers.rows, memory.prepared);
  for (auto* each : {&memory.rows, &memory.trees, &memory.leaves}) {
    each->resize(answers.rows * places_.size());
  }
  // One tree at a time keeps its nodes in cache.
  std::size_t walks = 0;
  for (std::uint32_t tree = 0; tree < places_.size(); ++tree) {
    for (std::uint32_t row = 0; row < answers.rows; ++row) {
      memory.rows[walks] = row;
      memory.trees[walks] = memory.leaves[walks] = tree;
      walks += answers.labels[(row * answers.members) + places_[tree]] == kWanted ? 1 : 0;
    }
  }
  forest_.walk(memory.prepared, memory.rows.data(), std::span(memory.leaves).first(walks));
  for (std::size_t at = 0; at < walks; ++at) {
    answer(memory.trees[at], memory.leaves[at], memory.rows[at], answers);
  }
}

}  // namespace lpdcs
