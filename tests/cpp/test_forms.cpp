#include <algorithm>
#include <cmath>
#include <lpdcs/lpdcs.hpp>
#include <random>

#include "check.hpp"

namespace {

using namespace lpdcs;

constexpr std::size_t kColumns = 6;
constexpr std::size_t kCategorical = 4;  // This column and the next.

struct Shape {
  std::size_t trees;
  std::size_t most_splits;
  int values;  // That a column takes.
  bool has_sets = false;
  bool is_symmetric = false;
};

class Grower {
 public:
  explicit Grower(const Shape& shape) : shape_(shape) {}

  int below(std::size_t limit) { return static_cast<int>(random_() % limit); }

  form::Tree tree(std::size_t leaf_width) {
    form::Tree tree;
    const int splits = shape_.is_symmetric ? (1 << below(9)) - 1 : below(shape_.most_splits + 1);
    tree.left.resize(splits);
    tree.right.resize(splits);
    std::vector<std::int32_t*> open;
    for (int at = 0; at < splits; ++at) {
      if (at > 0) {
        const auto parent = open.begin() + (shape_.is_symmetric ? 0 : below(open.size()));
        **parent = at;
        open.erase(parent);
      }
      open.insert(open.end(), {&tree.left[at], &tree.right[at]});
      add_split(tree, shape_.is_symmetric && (at & (at + 1)) != 0);
    }
    std::shuffle(open.begin(), open.end(), random_);
    for (std::size_t leaf = 0; leaf < open.size(); ++leaf) *open[leaf] = ~static_cast<int>(leaf);
    tree.leaves.resize((splits + 1) * leaf_width);
    for (double& value : tree.leaves) value = below(1000) / (1001.0 * shape_.trees);
    return tree;
  }

  // At a threshold or beside one, a gap, or out of range.
  double cell() {
    const double value = below(shape_.values + 4) - 2;
    const double choices[] = {value, std::nextafter(value, 1e9), std::nextafter(value, -1e9), NAN};
    return choices[below(10) % 4];
  }

 private:
  void add_split(form::Tree& tree, bool repeats) {
    tree.features.push_back(repeats ? tree.features.back() : below(kColumns));
    tree.thresholds.push_back(repeats ? tree.thresholds.back() : below(shape_.values));
    tree.gaps_right.push_back(repeats ? tree.gaps_right.back() : below(2));
    if (!shape_.has_sets) return;
    const std::size_t before = tree.categories.size();
    if (static_cast<std::size_t>(tree.features.back()) >= kCategorical && below(4) != 0) {
      for (int at = below(shape_.values); at < shape_.values;) {
        tree.categories.push_back(at);
        at += below(20) == 0 ? 1 + below(shape_.values) : 1;
      }
    }
    tree.category_counts.push_back(static_cast<int>(tree.categories.size() - before));
  }

  Shape shape_;
  std::mt19937 random_{1};
};

int plain_leaf(const form::Tree& tree, const double* row) {
  int at = tree.features.empty() ? ~0 : 0;
  while (at >= 0) {
    const double value = row[tree.features[at]];
    bool goes_right = value > tree.thresholds[at];
    if (!tree.category_counts.empty() && tree.category_counts[at] != 0) {
      auto first = tree.categories.begin();
      for (int before = 0; before < at; ++before) first += tree.category_counts[before];
      goes_right = std::count(first, first + tree.category_counts[at], std::floor(value)) != 0;
    }
    at = (std::isnan(value) ? tree.gaps_right[at] != 0 : goes_right) ? tree.right[at]
                                                                     : tree.left[at];
  }
  return ~at;
}

std::vector<double> plain_sums(const form::TreeSum& sum, const std::vector<double>& rows) {
  std::vector<double> all;
  for (std::size_t first = 0; first < rows.size(); first += kColumns) {
    std::vector<double> sums = sum.biases;
    for (const form::Tree& tree : sum.trees) {
      const double* leaf = &tree.leaves[plain_leaf(tree, &rows[first]) * sum.leaf_width];
      for (int at = 0; at < sum.leaf_width; ++at) {
        double& total = sums[tree.output + at];
        total = sum.single_precision ? static_cast<float>(total) + static_cast<float>(leaf[at])
                                     : total + leaf[at];
      }
    }
    all.insert(all.end(), sums.begin(), sums.end());
  }
  return all;
}

Pool pool_of(form::Chain chain) {
  return {
      {ChainMember{{0, 1, 2}, std::move(chain), {}, {}, true}}, kColumns, {{"a", "b", "c"}, false}};
}

std::vector<double> answers(const Pool& pool, const std::vector<double>& rows, std::size_t step) {
  const std::size_t count = rows.size() / kColumns;
  std::vector<ClassIndex> labels(count, kWanted);
  std::vector<double> shares(3 * count);
  for (std::size_t first = 0; first < count; first += step) {
    const std::size_t some = std::min(step, count - first);
    pool.answer({&rows[first * kColumns], some, kColumns},
                {some, 1, 3, &labels[first], &shares[3 * first]});
  }
  return shares;
}

form::TreeSum stump() {
  return {{{{0}, {0.5}, {0}, {~0}, {~1}, {}, {}, {0.25, 0.5}, 0}}, {0, 0, 0}};
}

struct GaussianSum {
  static constexpr std::size_t kCenters = 37;

  GaussianSum() {
    Grower grower({0, 0, 5});
    sum.centers.resize(kCenters * kColumns);
    sum.weights.resize(kCenters * 3);
    for (auto* numbers : {&sum.centers, &sum.weights, &rows}) {
      for (double& value : *numbers) value = grower.below(1000) / 999.0;
    }
  }

  form::KernelSum sum{form::Kernel::gaussian, 0.3};
  std::vector<double> rows = std::vector<double>(20 * kColumns);
};

}  // namespace

TEST_CASE("every way through a tree sum gives the plain one") {
  const Shape shapes[] = {{150, 30, 10},
                          {130, 60, 3000},
                          {70, 255, 600},
                          {5, 900, 5000},
                          {150, 20, 30, true},
                          {70, 30, 700, true},
                          {4, 600, 700, true},
                          {140, 0, 900, false, true},
                          {3, 0, 5}};
  for (const Shape& shape : shapes) {
    Grower grower(shape);
    for (const int variant : {0, 1, 2}) {
      form::TreeSum sum{{}, {0, 0.125, 0}, variant == 2 ? 2 : 1, variant == 1};
      while (sum.trees.size() < shape.trees) {
        sum.trees.push_back(grower.tree(sum.leaf_width));
        sum.trees.back().output = variant == 2 ? 1 : grower.below(3);
      }
      std::vector<double> rows(300 * kColumns);
      for (double& cell : rows) cell = grower.cell();
      const std::vector<double> expected = plain_sums(sum, rows);
      const Pool pool = pool_of({sum});
      for (const std::string& kernel : available_kernels()) {
        use_kernel(kernel);
        for (const std::size_t step : {1, 41, 300}) CHECK(answers(pool, rows, step) == expected);
      }
    }
  }
  use_kernel(available_kernels()[0]);
}

TEST_CASE_FIXTURE(GaussianSum, "a kernel sum gives the plain one") {
  double plain = 0;
  for (std::size_t at = 0; at < kCenters; ++at) {
    double distance = 0;
    for (std::size_t f = 0; f < kColumns; ++f) {
      distance += std::pow(rows[f] - sum.centers[(at * kColumns) + f], 2);
    }
    plain += sum.weights[at] * std::exp(-sum.gamma * distance);
  }
  const Pool pool = pool_of({sum});
  const std::vector<double> together = answers(pool, rows, 20);
  CHECK(std::abs(together[0] - plain) < 1e-12);
  CHECK(answers(pool, rows, 1) == together);
}

TEST_CASE_FIXTURE(GaussianSum, "kernel sums have the same bits on every kernel" *
                                   doctest::skip(available_kernels().size() < 2)) {
  const Pool pool = pool_of({sum});
  const std::vector<double> first = answers(pool, rows, 20);
  for (const std::string& kernel : available_kernels()) {
    CAPTURE(kernel);
    use_kernel(kernel);
    CHECK(answers(pool, rows, 1) == first);
  }
  use_kernel(available_kernels()[0]);
}

TEST_CASE("an affine form gives the same bits whether or not its one-hot columns are written out") {
  constexpr std::int32_t kLevels = 90;
  const form::Chain one_hot{form::Select{{4, 5}}, form::OneHot{{kLevels, 3}}};
  const form::Join join{{{form::Select{{0}}}, one_hot, {form::Select{{1}}}}};
  Grower grower({0, 0, kLevels + 9});
  form::Affine affine{std::vector<double>(3 * (kLevels + 5)), {0.1, 0.2, 0.3}};
  for (double& weight : affine.weights) weight = grower.below(1000) / 7.0;
  std::vector<double> rows(300 * kColumns);
  for (std::size_t at = 0; at < rows.size(); ++at) {
    rows[at] = at % kColumns < kCategorical ? grower.below(1000) / 3.0 : grower.cell();
  }
  const form::Columnwise between{form::Operation::multiply, std::vector<double>(kLevels + 5, 1)};
  const form::Link no_gaps{form::Function::no_gaps};
  CHECK(answers(pool_of({join, no_gaps, affine}), rows, 41) ==
        answers(pool_of({join, between, affine}), rows, 41));
  affine.weights.resize(3 * kLevels);
  CHECK_REFUSES("weights", pool_of({join, affine}));
}

TEST_CASE("unsound forms are refused") {
  CHECK_REFUSES("column that is not there", pool_of({form::Select{{0, 1, 6}}}));
  CHECK_REFUSES("for each class", pool_of({form::Select{{0, 1}}}));
  CHECK_REFUSES("weights", pool_of({form::Affine{{1, 2, 3}, {0, 0, 0}}}));
  CHECK_REFUSES("ascending", pool_of({form::Lookup{0, {2, 1}, {0, 0}, {}, {}}}));
  CHECK_REFUSES("pair of classes",
                pool_of({form::Select{{0, 1}}, form::Link{form::Function::couple}}));
  CHECK_REFUSES("k must", pool_of({form::NeighborVote{std::vector<double>(kColumns), {2}, 2}}));
  CHECK_REFUSES("lpdcs", pool_of({form::Nested{{1, 2, 3}}}));

  form::TreeSum loop = stump();
  loop.trees[0].left[0] = 0;
  CHECK_REFUSES("do not form a tree", pool_of({loop}));
  form::TreeSum beyond = stump();
  beyond.trees[0].right[0] = ~2;
  CHECK_REFUSES("leaf that is not there", pool_of({beyond}));
  beyond.trees[0].output = 3;
  CHECK_REFUSES("output that is not there", pool_of({beyond}));

  form::Chain deep{stump()};
  for (int depth = 0; depth < 9; ++depth) deep = {form::Join{{deep}}};
  CHECK_REFUSES("nested", pool_of(deep));
}
