#include "pools/members.hpp"

#include <algorithm>
#include <cmath>

#include "core/checks.hpp"
#include "core/numeric.hpp"

namespace lpdcs {
namespace {

void check_classes(const std::vector<ClassIndex>& own, std::size_t classes) {
  require(!own.empty() && own.size() <= classes && all_below(own, classes),
          "a member names a class that the pool does not have");
}

void check_linear(const LinearMember& member, std::size_t features, std::size_t classes) {
  check_classes(member.classes, classes);
  const std::size_t scores = member.biases.size();
  require(scores == member.classes.size() || (scores == 1 && member.classes.size() == 2),
          "a linear member needs one score per class, or one for two classes");
  require(member.weights.size() == scores * features, "a linear member needs ", features,
          " weights per score");
  require(member.link <= Link::modified_huber, "a linear member's link is out of range");
  constexpr double kLargest = std::numeric_limits<double>::max();
  require(within_limits(member.weights, kLargest) && within_limits(member.biases, kLargest),
          "a linear member has NaN or infinity among its weights");
}

void prepare_tree(TreeMember& tree, std::size_t features, std::size_t classes) {
  check_classes(tree.classes, classes);
  const std::size_t columns = tree.classes.size();
  require(!tree.nodes.empty() && are_probabilities(tree.probabilities),
          "a tree needs nodes, and probabilities between 0 and 1");
  require(tree.gaps_go_left.empty() || tree.gaps_go_left.size() == tree.nodes.size(),
          "a tree needs a direction for gaps at every node, or at none");
  const auto below = [](std::int32_t index, std::size_t limit) {
    return static_cast<std::size_t>(index) < limit;
  };
  for (std::int32_t at = 0; at < std::ssize(tree.nodes); ++at) {
    TreeNode& node = tree.nodes[at];
    if (node.feature == -1) {
      require(below(node.left, tree.probabilities.size() / columns), "a leaf has no probabilities");
      node.right = tree.classes[argmax(&tree.probabilities[node.left * columns], columns)];
    } else {
      require(below(node.feature, features) && std::min(node.left, node.right) > at &&
                  below(std::max(node.left, node.right), tree.nodes.size()),
              "a tree node has a feature or a child out of range");
    }
  }
}

double squash(Link link, double score) {
  return link == Link::modified_huber ? (std::clamp(score, -1.0, 1.0) + 1) / 2 : sigmoid(score);
}

const TreeNode& leaf_of(const TreeMember& tree, const double* row) {
  for (std::int32_t at = 0;;) {
    const TreeNode& node = tree.nodes[at];
    if (node.feature < 0) return node;
    const double value = row[node.feature];
    if (std::isnan(value) && tree.gaps_go_left.empty()) throw UnreadableGap(node.feature);
    const bool goes_left = std::isnan(value) ? tree.gaps_go_left[at] != 0
                                             : static_cast<float>(value) <= node.threshold;
    at = goes_left ? node.left : node.right;
  }
}

// A member that was trained on some columns has no weight on the others, and ignores their gaps.
double score_of(const double* weights, std::span<const double> row) {
  double sum = dot(weights, row.data(), row.size());
  if (!std::isnan(sum)) return sum;
  sum = 0;
  for (std::size_t f = 0; f < row.size(); ++f) {
    if (weights[f] == 0) continue;
    if (std::isnan(row[f])) throw UnreadableGap(f);
    sum += weights[f] * row[f];
  }
  return sum;
}

ClassIndex answer_leaf(const TreeMember& tree, const TreeNode& leaf,
                       std::span<double> probabilities) {
  if (!probabilities.empty()) {
    const double* shares = &tree.probabilities[leaf.left * tree.classes.size()];
    for (const ClassIndex label : tree.classes) probabilities[label] += *shares++;
  }
  return label_of(leaf);
}

}  // namespace

void prepare_member(Member& member, std::size_t features, std::size_t classes, int depth) {
  std::visit(Overloaded{
                 [&](LinearMember& linear) { check_linear(linear, features, classes); },
                 [&](TreeMember& tree) { prepare_tree(tree, features, classes); },
                 [&](AverageMember& average) {
                   require(!average.parts.empty() && depth < kMaxNesting,
                           "an average needs parts, nested at most ", kMaxNesting, " deep");
                   for (Member& part : average.parts) {
                     prepare_member(part, features, classes, depth + 1);
                   }
                 },
                 [&](ChainMember& chain) {
                   require(depth == 0, "an average cannot hold a chain member");
                   check_classes(chain.classes, classes);
                 },
                 [&](HostMember&) { require(depth == 0, "an average cannot hold a host member"); },
             },
             member);
}

bool has_probabilities(const Member& member) {
  if (const auto* linear = std::get_if<LinearMember>(&member)) return linear->link != Link::none;
  if (const auto* hosted = std::get_if<HostMember>(&member)) return hosted->has_probabilities;
  if (const auto* chain = std::get_if<ChainMember>(&member)) return chain->has_probabilities;
  return true;
}

void renumber_classes(Member& member, std::span<const ClassIndex> new_index) {
  std::visit(Overloaded{
                 [&](auto& single) {
                   for (ClassIndex& label : single.classes) label = new_index[label];
                 },
                 [&](AverageMember& average) {
                   for (Member& part : average.parts) renumber_classes(part, new_index);
                 },
                 [](HostMember&) {},
             },
             member);
}

ClassIndex answer_scores(const LinearMember& member, double* scores,
                         std::span<double> probabilities) {
  const std::size_t count = member.biases.size();
  for (std::size_t i = 0; i < count; ++i) scores[i] += member.biases[i];
  const bool is_binary = count != member.classes.size();
  const ClassIndex label =
      member.classes[is_binary ? (scores[0] > 0 ? 1 : 0) : argmax(scores, count)];
  if (probabilities.empty()) return label;

  if (member.link == Link::none) {
    probabilities[label] += 1;
  } else if (is_binary) {
    const double positive = squash(member.link, scores[0]);
    probabilities[member.classes[0]] += 1 - positive;
    probabilities[member.classes[1]] += positive;
  } else {
    const std::span<double> shares(scores, count);
    if (member.link == Link::logistic) {
      softmax(shares);
    } else {
      for (double& share : shares) share = squash(member.link, share);
      normalize(shares);
    }
    for (std::size_t i = 0; i < count; ++i) probabilities[member.classes[i]] += shares[i];
  }
  return label;
}

ClassIndex answer_row(const Member& member, std::span<const double> row, std::size_t classes,
                      std::span<double> probabilities, double* scratch) {
  if (const auto* tree = std::get_if<TreeMember>(&member)) {
    return answer_leaf(*tree, leaf_of(*tree, row.data()), probabilities);
  }
  if (const auto* linear = std::get_if<LinearMember>(&member)) {
    for (std::size_t i = 0; i < linear->biases.size(); ++i) {
      scratch[i] = score_of(&linear->weights[i * row.size()], row);
    }
    return answer_scores(*linear, scratch, probabilities);
  }
  const std::vector<Member>& parts = std::get<AverageMember>(member).parts;
  const std::span<double> mean(scratch, classes);
  std::fill(mean.begin(), mean.end(), 0.0);
  for (const Member& part : parts) answer_row(part, row, classes, mean, scratch + classes);
  for (double& share : mean) share /= static_cast<double>(parts.size());
  for (std::size_t label = 0; label < probabilities.size(); ++label) {
    probabilities[label] += mean[label];
  }
  return static_cast<ClassIndex>(argmax(mean.data(), classes));
}

}  // namespace lpdcs
