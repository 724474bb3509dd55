// A tree as a record of arrays, in the layout that scikit-learn's trees have too.
#include "forms/forest.hpp"
#include "pools/members.hpp"

namespace lpdcs {
namespace {

struct TreeArrays {
  std::vector<ClassIndex> classes;
  std::vector<std::int32_t> features;
  std::vector<double> thresholds;
  std::vector<std::int32_t> left;  // Negative for a leaf.
  std::vector<std::int32_t> right;
  std::vector<std::uint8_t> gaps_go_left;
  std::vector<double> probabilities;  // A row per leaf, in the order of the nodes.
};

template <class Visit>
void for_each_field(TreeArrays& tree, Visit&& visit) {
  visit("classes", tree.classes);
  visit("features", tree.features);
  visit("thresholds", tree.thresholds);
  visit("left", tree.left);
  visit("right", tree.right);
  visit("gaps_go_left", tree.gaps_go_left);
  visit("probabilities", tree.probabilities);
}

}  // namespace

Value as_value(const TreeMember& tree) {
  TreeArrays arrays{.classes = tree.classes, .gaps_go_left = tree.gaps_go_left};
  for (const TreeNode& node : tree.nodes) {
    const bool is_leaf = node.feature < 0;
    arrays.features.push_back(node.feature);
    arrays.thresholds.push_back(node.threshold);
    arrays.left.push_back(is_leaf ? -1 : node.left);
    arrays.right.push_back(is_leaf ? -1 : node.right);
    if (!is_leaf) continue;
    const double* shares = &tree.probabilities[node.left * tree.classes.size()];
    arrays.probabilities.insert(arrays.probabilities.end(), shares, shares + tree.classes.size());
  }
  return to_value(arrays);
}

void read_value(std::string_view name, const Value& value, TreeMember& tree) {
  auto arrays = from_value<TreeArrays>(name, value);
  const std::size_t nodes = arrays.left.size();
  require(arrays.right.size() == nodes && arrays.features.size() == nodes &&
              arrays.thresholds.size() == nodes,
          "a tree's arrays differ in length");
  tree = {std::move(arrays.classes), std::vector<TreeNode>(nodes), std::move(arrays.probabilities),
          std::move(arrays.gaps_go_left)};
  std::int32_t leaves = 0;
  for (std::size_t at = 0; at < nodes; ++at) {
    tree.nodes[at] = arrays.left[at] < 0
                         ? TreeNode{-1, 0, leaves++, 0}
                         : TreeNode{arrays.features[at], round_down(arrays.thresholds[at]),
                                    arrays.left[at], arrays.right[at]};
  }
}

}  // namespace lpdcs
