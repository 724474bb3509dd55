// Checks trees, and lays them out for walks and for blocks.
#include <algorithm>
#include <cmath>
#include <functional>
#include <limits>
#include <map>
#include <utility>

#include "core/checks.hpp"
#include "core/numeric.hpp"
#include "forms/forest.hpp"

namespace lpdcs {
namespace {

constexpr std::size_t kMaxNodes = 1'000'000'000;
constexpr std::size_t kMaxCategory = 1'000'000;
constexpr std::size_t kMaxSetBits = 1'000'000'000;
constexpr std::size_t kCrownSplits = 255;

struct Split {
  std::uint32_t column = 0;
  double threshold = 0;
  bool gaps_right = false;
  std::span<const std::int32_t> categories;

  bool asks_the_same(const Split& other) const {
    return column == other.column && threshold == other.threshold &&
           gaps_right == other.gaps_right && categories.empty() && other.categories.empty();
  }
};

// The largest double that is at most `threshold` once it is rounded to float.
double widened(double threshold) {
  const float low = round_down(threshold);
  if (std::isinf(low)) return low;
  const double middle = (double{low} + std::nextafter(low, HUGE_VALF)) / 2;
  return static_cast<float>(middle) == low ? middle : std::nextafter(middle, -kInfinity);
}

std::vector<Split> checked_splits(const form::Tree& tree, std::size_t width) {
  const std::size_t count = tree.features.size();
  require(tree.thresholds.size() == count && tree.gaps_right.size() == count &&
              tree.left.size() == count && tree.right.size() == count &&
              (tree.category_counts.empty() || tree.category_counts.size() == count),
          "a tree's arrays differ in length");
  require(all_below(tree.features, width), "a tree reads a column that is not there");
  require(all_below(tree.categories, kMaxCategory), "a tree's categories must be below ",
          kMaxCategory);
  std::vector<Split> splits;
  splits.reserve(count);
  std::span<const std::int32_t> categories = tree.categories;
  for (std::size_t at = 0; at < count; ++at) {
    const std::size_t own = tree.category_counts.empty() ? 0 : tree.category_counts[at];
    require(own <= categories.size() && std::ranges::is_sorted(categories.first(own)),
            "a split's categories are missing or out of order");
    require(!std::isnan(tree.thresholds[at]), "a tree's threshold is NaN");
    // In a walk, infinity stands for a gap that goes right.
    const double threshold =
        std::min(tree.reads_floats ? widened(tree.thresholds[at]) : tree.thresholds[at],
                 std::numeric_limits<double>::max());
    splits.push_back({static_cast<std::uint32_t>(tree.features[at]), threshold,
                      tree.gaps_right[at] != 0, categories.first(own)});
    categories = categories.subspan(own);
  }
  return splits;
}

// Calls visit(low, high) for each run of values, low < x <= high, that goes right.
template <class Visit>
void for_each_run(const Split& split, const Visit& visit) {
  if (split.categories.empty()) visit(split.threshold, kInfinity);
  const auto just_below = [](double value) { return std::nextafter(value, -kInfinity); };
  const std::span<const std::int32_t> set = split.categories;
  for (std::size_t first = 0, last = 0; first < set.size(); first = ++last) {
    while (last + 1 < set.size() && set[last + 1] <= set[last] + 1) ++last;
    visit(just_below(set[first]), just_below(set[last] + 1));
  }
}

struct Cuts {
  std::vector<double> cuts;
  std::size_t first_plane = 0;
};

// Lays out ascending cuts as CutColumn describes, and returns the number of levels.
std::size_t add_search_tree(const std::vector<double>& cuts, Buffer<double>& tree) {
  constexpr std::size_t kWays = kCutsPerNode + 1;
  std::size_t levels = 1;
  std::size_t stride = 1;
  for (; stride * kWays <= cuts.size(); stride *= kWays) ++levels;
  for (std::size_t places = kWays; stride > 0; stride /= kWays, places *= kWays) {
    for (std::size_t place = 1; place < places; ++place) {
      if (place % kWays == 0) continue;  // That cut is on a level above.
      tree.push_back(place * stride <= cuts.size() ? cuts[(place * stride) - 1] : kInfinity);
    }
  }
  return levels;
}

}  // namespace

class Forest::Builder {
 public:
  explicit Builder(Forest& forest) : forest_(forest), nodes_(forest.nodes_) {}

  void build(std::span<const form::Tree* const> trees) {
    std::size_t most = 0;
    for (const form::Tree* tree : trees) most += (2 * tree->features.size()) + 1;
    require(most <= kMaxNodes, "trees may have ", kMaxNodes, " nodes in all");
    nodes_.reserve(most);
    splits_.reserve(most);
    for (const form::Tree* tree : trees) {
      const auto root = static_cast<NodeIndex>(nodes_.size());
      forest_.roots_.push_back(root);
      add_nodes(*tree, root);
      number_leaves(root);
      choose_crown(root);
    }
    assign_slots();
    assign_planes();
    forest_.is_symmetric_ =
        std::ranges::all_of(forest_.roots_, [&](NodeIndex root) { return is_symmetric(root); });
    for (const NodeIndex root : forest_.roots_) {
      forest_.first_exits_.push_back(forest_.exits_.size());
      add_branch(root, 0);
      forest_.first_steps_.push_back(forest_.steps_.size());
    }
    if (forest_.is_shallow_ && forest_.planes_ <= kPlanesAbreast) line_up_steps();
  }

 private:
  bool is_leaf(NodeIndex at) const { return nodes_[at].left == at; }

  bool in_crown(NodeIndex at) const { return exits_below_[at] > 1; }

  // Level by level, so that siblings stand together.
  void add_nodes(const form::Tree& tree, NodeIndex root) {
    const std::vector<Split> splits = checked_splits(tree, forest_.width_);
    std::vector<std::int32_t> queue{splits.empty() ? ~0 : 0};
    for (std::size_t at = 0; at < queue.size(); ++at) {
      const std::int32_t child = queue[at];
      if (child < 0) {
        require(~child <= std::ssize(splits), "a tree names a leaf that is not there");
        nodes_.push_back({static_cast<double>(~child), 0, static_cast<NodeIndex>(root + at)});
        splits_.emplace_back();
        continue;
      }
      require(child < std::ssize(splits) && queue.size() < 2 * splits.size(),
              "a tree's splits do not form a tree");
      nodes_.push_back({splits[child].threshold, 0, static_cast<NodeIndex>(root + queue.size())});
      splits_.push_back(splits[child]);
      queue.push_back(tree.left[child]);
      queue.push_back(tree.right[child]);
    }
  }

  void number_leaves(NodeIndex root) {
    std::vector<std::int32_t>& leaves = forest_.leaves_;
    for (std::vector<NodeIndex> stack{root}; !stack.empty();) {
      Node& node = nodes_[stack.back()];
      if (is_leaf(stack.back())) {
        leaves.push_back(static_cast<std::int32_t>(node.threshold));
        node.threshold = static_cast<double>(leaves.size() - 1 - forest_.first_leaves_.back());
        stack.pop_back();
      } else {
        stack.back() = node.left + 1;
        stack.push_back(node.left);
      }
    }
    forest_.first_leaves_.push_back(leaves.size());
  }

  // The splits with the most nodes below them, where most rows are likely to pass.
  void choose_crown(NodeIndex root) {
    std::vector<std::size_t> below(nodes_.size() - root);
    for (std::size_t at = below.size(); at-- > 0;) {
      const std::size_t left = nodes_[root + at].left - root;
      if (left != at) below[at] = 1 + below[left] + below[left + 1];
    }
    std::vector<std::size_t> sorted = below;
    sorted.resize(std::max(sorted.size(), kCrownSplits + 1));
    std::ranges::nth_element(sorted, sorted.begin() + kCrownSplits, std::greater());
    exits_below_.resize(nodes_.size(), 1);
    for (std::size_t at = nodes_.size(); at-- > root;) {
      if (below[at - root] <= sorted[kCrownSplits]) continue;
      exits_below_[at] = exits_below_[nodes_[at].left] + exits_below_[nodes_[at].left + 1];
    }
  }

  void assign_slots() {
    std::vector<std::uint32_t> numeric(2 * forest_.width_);  // By column, and the way of its gaps.
    std::map<std::uint32_t, std::int32_t> others;
    std::vector<Slot>& slots = forest_.slots_;
    slots.emplace_back();
    for (NodeIndex at = 0; at < nodes_.size(); ++at) {
      const Split& split = splits_[at];
      if (!split.categories.empty()) {
        others[split.column] = std::max(others[split.column], split.categories.back() + 1);
      } else if (!is_leaf(at)) {
        std::uint32_t& slot = numeric[(2 * split.column) + (split.gaps_right ? 1 : 0)];
        if (slot == 0) {
          slot = slots.size();
          slots.push_back({split.column, split.gaps_right ? kInfinity : -kInfinity, 0});
        }
        nodes_[at].slot = slot;
      }
    }
    forest_.first_set_slot_ = slots.size();
    std::map<std::uint32_t, std::uint32_t> slot_of;
    for (const auto& [column, first_other] : others) {
      slot_of[column] = slots.size();
      slots.push_back({column, first_other + 1.0, first_other + 0.0});
    }
    std::size_t bits = 1;  // Other splits read bit 0.
    for (NodeIndex at = 0; at < nodes_.size(); ++at) {
      const Split& split = splits_[at];
      if (split.categories.empty()) continue;
      nodes_[at].slot = slot_of[split.column];
      nodes_[at].threshold = static_cast<double>(bits);
      const std::size_t start = std::exchange(bits, bits + others[split.column] + 2);
      require(bits <= kMaxSetBits, "splits times categories must not exceed ", kMaxSetBits);
      forest_.sets_.resize(words_for(bits));
      for (const std::int32_t category : split.categories) {
        set_bit(forest_.sets_.data(), start + category);
      }
      if (split.gaps_right) set_bit(forest_.sets_.data(), bits - 1);
    }
  }

  void assign_planes() {
    for (NodeIndex at = 0; at < nodes_.size(); ++at) {
      if (!in_crown(at)) continue;
      std::vector<double>& cuts = columns_[splits_[at].column].cuts;
      for_each_run(splits_[at], [&](double low, double high) {
        cuts.push_back(low);
        if (high != kInfinity) cuts.push_back(high);
      });
    }
    for (auto& [column, own] : columns_) {
      std::ranges::sort(own.cuts);
      own.cuts.erase(std::unique(own.cuts.begin(), own.cuts.end()), own.cuts.end());
      own.first_plane = forest_.planes_;
      const std::size_t planes = divide_up(own.cuts.size(), kPlaneRanks);
      const std::size_t first_cut = forest_.cuts_.size();
      const std::size_t levels = add_search_tree(own.cuts, forest_.cuts_);
      forest_.columns_.push_back({column, first_cut, levels, own.first_plane, planes});
      forest_.planes_ += planes;
    }
  }

  void add_steps(const Split& split, std::size_t from, std::size_t to) {
    const Cuts& column = columns_[split.column];
    const auto add = [&](std::size_t plane, std::size_t low, std::size_t high) {
      forest_.steps_.push_back({static_cast<std::uint32_t>(column.first_plane + plane),
                                static_cast<std::uint8_t>(128 - low),
                                static_cast<std::int8_t>(high - low - 127),
                                static_cast<std::uint8_t>(from), static_cast<std::uint8_t>(to)});
    };
    const auto rank = [&](double cut) { return count_below(column.cuts, cut); };
    for_each_run(split, [&](double low, double high) {
      const std::size_t first = rank(low);
      if (high == kInfinity) {
        add(first / kPlaneRanks, (first % kPlaneRanks) + 1, kGapBin - (split.gaps_right ? 0 : 1));
        return;
      }
      for (std::size_t plane = first / kPlaneRanks; plane * kPlaneRanks < rank(high); ++plane) {
        const std::size_t base = plane * kPlaneRanks;
        add(plane, std::max(first, base) - base + 1, std::min(rank(high) - base, kPlaneRanks));
      }
    });
    if (!split.categories.empty() && split.gaps_right) add(0, kGapBin, kGapBin);
  }

  // Whether two parts of a crown ask the same questions in the same places.
  bool are_alike(NodeIndex first, NodeIndex second) const {
    if (!in_crown(first) || !in_crown(second)) return in_crown(first) == in_crown(second);
    return splits_[first].asks_the_same(splits_[second]) &&
           are_alike(nodes_[first].left, nodes_[second].left) &&
           are_alike(nodes_[first].left + 1, nodes_[second].left + 1);
  }

  bool is_symmetric(NodeIndex at) const {
    const NodeIndex left = nodes_[at].left;
    return !in_crown(at) ||
           (splits_[at].categories.empty() && are_alike(left, left + 1) && is_symmetric(left));
  }

  // `from` is the number of its leftmost exit.
  void add_branch(NodeIndex at, std::size_t from) {
    if (!in_crown(at)) {
      forest_.exits_.push_back(at);
      forest_.is_shallow_ = forest_.is_shallow_ && is_leaf(at);
      return;
    }
    const std::size_t to = from + exits_below_[nodes_[at].left];
    if (!forest_.is_symmetric_ || from == 0) add_steps(splits_[at], from, to);
    add_branch(nodes_[at].left, from);
    add_branch(nodes_[at].left + 1, to);
  }

  void line_up_steps() {
    Buffer<StepsAbreast>& lines = forest_.steps_abreast_;
    std::vector<std::size_t>& starts = forest_.first_steps_abreast_;
    for (std::size_t tree = 0; tree < forest_.size(); ++tree) {
      const std::size_t lane = tree % kTreesAbreast;
      std::size_t line = starts.back();
      for (std::size_t at = forest_.first_steps_[tree]; at < forest_.first_steps_[tree + 1]; ++at) {
        if (line == lines.size()) lines.push_back({});  // Steps that lead to exit 0 do nothing.
        const CrownStep& step = forest_.steps_[at];
        StepsAbreast& own = lines[line++];
        own.plane[lane] = static_cast<std::uint8_t>(step.plane);
        own.shift[lane] = step.shift;
        own.limit[lane] = step.limit;
        own.from[lane] = step.from;
        own.to[lane] = step.to;
      }
      if (lane + 1 == kTreesAbreast || tree + 1 == forest_.size()) starts.push_back(lines.size());
    }
    // Rough costs in nanoseconds, from profiles of LightGBM, XGBoost and CatBoost models.
    const std::size_t planes = forest_.planes_;
    if ((lines.size() * (2 + (planes / 32))) + (2 * planes) > 12 * forest_.size()) lines = {};
  }

  Forest& forest_;
  std::vector<Node>& nodes_;
  std::vector<Split> splits_;  // This and the next have an entry for each node.
  std::vector<std::uint16_t> exits_below_;
  std::map<std::size_t, Cuts> columns_;
};

Forest::Forest(std::span<const form::Tree* const> trees, std::size_t width) : width_(width) {
  Builder(*this).build(trees);
}

}  // namespace lpdcs
