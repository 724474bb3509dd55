#include <algorithm>
#include <cmath>

#include "check.hpp"
#include "problem.hpp"

namespace {

using namespace lpdcs;

void compare_with_brute_force(const Problem& data, const Problem& queries, std::size_t k) {
  const std::size_t count = queries.labels.size();
  const std::size_t found = std::min(k, data.labels.size());
  std::vector<double> distances(count * found);
  std::vector<std::int64_t> rows(count * found);
  KdTree(data.rows())
      .query(queries.rows(), static_cast<std::int64_t>(k), distances.data(), rows.data());
  for (std::size_t query = 0; query < count; ++query) {
    std::vector<std::pair<double, std::int64_t>> all;
    for (std::size_t row = 0; row < data.labels.size(); ++row) {
      double sum = 0;
      for (std::size_t f = 0; f < data.width; ++f) {
        const double gap =
            data.values[(row * data.width) + f] - queries.values[(query * data.width) + f];
        sum += gap * gap;
      }
      all.emplace_back(sum, row);
    }
    std::sort(all.begin(), all.end());
    for (std::size_t i = 0; i < found; ++i) {
      CHECK(rows[(query * found) + i] == all[i].second);
      CHECK(distances[(query * found) + i] == std::sqrt(all[i].first));
    }
  }
}

}  // namespace

TEST_CASE("every kernel equals brute force") {
  using Warp = double (*)(double);
  const std::vector<Warp> warps{[](double x) { return x; },
                                [](double x) { return std::round(x / 2); },
                                [](double x) { return (x > 0 ? 4e6 : 0) + (x / 100); },
                                [](double x) { return std::exp(30 * x); }};
  const std::vector<std::string> kernels = available_kernels();
  for (auto kernel = kernels.rbegin(); kernel != kernels.rend(); ++kernel) {
    use_kernel(*kernel);
    for (const Warp warp : warps) {
      for (const auto& [count, width] : {std::pair(3, 1), {1500, 2}, {2100, 40}}) {
        Problem data(count, width, 2);
        Problem queries(12, width, 2, 1);
        for (double& value : data.values) value = warp(value);
        for (double& value : queries.values) value = warp(value);
        for (const std::size_t k : {7, 19, 150}) compare_with_brute_force(data, queries, k);
      }
    }
  }
}

TEST_CASE("pairing rows finds what searching for each does") {
  constexpr std::size_t kRows = 2100;
  constexpr std::int64_t kNeighbors = 3;
  const Problem data(kRows, 33, 2);
  std::vector<int> labels(kRows);
  for (std::size_t row = 0; row < kRows; ++row) labels[row] = static_cast<int>(row / 2 % 2);
  std::vector<double> distances(kRows * (kNeighbors + 1));
  std::vector<std::int64_t> near(distances.size());
  KdTree(data.rows()).query(data.rows(), kNeighbors + 1, distances.data(), near.data());

  bool has_paired = false;
  const auto watch = [&](const char* stage, std::size_t, std::size_t) {
    has_paired = has_paired || std::string(stage) == "pairing rows";
  };
  const std::vector<double> hardness = kdn(data.rows(), labels, kNeighbors, {3, watch});
  CHECK(has_paired);
  for (std::size_t row = 0; row < kRows; ++row) {
    const std::int64_t* first = &near[row * (kNeighbors + 1)];
    const auto differs = [&](std::int64_t other) { return labels[other] != labels[row]; };
    CHECK(hardness[row] * kNeighbors ==
          doctest::Approx(std::count_if(first, first + kNeighbors + 1, differs)));
  }
}

TEST_CASE("a row is not its own neighbor") {
  const std::vector<float> values{0, 0, 5, 5};
  const std::vector<std::string> labels{"a", "b", "a", "b"};
  CHECK(kdn({values.data(), 4, 1}, labels, 1) == std::vector<double>{1, 1, 1, 1});
}

TEST_CASE("filters remove a stray row") {
  const std::vector<double> values{0, 1, 2, 3, 4, 20, 21, 22, 23};
  const std::vector<int> labels{0, 0, 0, 0, 0, 1, 1, 0, 1};
  for (const Filter filter : {Filter::enn, Filter::rng}) {
    CHECK(filter_rows({values.data(), 9, 1}, labels, {filter}) ==
          std::vector<std::int32_t>{0, 1, 2, 3, 4, 5, 6, 8});
  }
}
