#include "classifiers/adaptive/experts.hpp"

#include <algorithm>
#include <cmath>

#include "core/numeric.hpp"

namespace lpdcs {
namespace {

// The scale whose distance serves as the unit for the others.
constexpr std::size_t kUnitScale = 3;
// The ridge expert's rows and the query together.
constexpr std::size_t kRidgeSize = 32;
constexpr double kRidge = 0.1;

using Square = std::array<std::array<double, kRidgeSize>, kRidgeSize>;

void place_column(const double* point, std::size_t column, Matrix& by_feature) {
  double* out = by_feature[0] + column;
  for (std::size_t f = 0, width = by_feature.count; f < width; ++f) out[f * kRidgeSize] = point[f];
}

// Row j of `gram` holds its entries from the diagonal on, and in column `size` the right-hand side.
// Factors it in place as U' D U and solves.
void solve_symmetric(Square& gram, std::size_t size, double* solution) {
  const Kernels& simd = kernels();
  const std::size_t width = round_up(size + 1, kPadding);
  std::array<double, kRidgeSize> inverse_pivots{};
  std::array<double, kRidgeSize> factors{};
  for (std::size_t j = 0; j < size; ++j) {
    const std::size_t first = j / kPadding * kPadding;
    for (std::size_t i = 0; i < j; ++i) factors[i] = -gram[i][j] * inverse_pivots[i];
    factors[j] = 1;
    simd.combine_rows(&gram[0][first], kRidgeSize, factors.data(), j + 1, width - first,
                      &gram[j][first]);
    inverse_pivots[j] = 1 / gram[j][j];
  }
  for (std::size_t j = size; j-- > 0;) {
    double rest = gram[j][size];
    for (std::size_t i = size - 1; i > j; --i) rest -= gram[j][i] * solution[i];
    solution[j] = rest * inverse_pivots[j];
  }
}

}  // namespace

void LocalExperts::search(const ClassIndexes& trees, std::size_t classes, std::size_t width,
                          Queries queries, std::span<const std::int32_t> selves) {
  found_.reshape(queries.size(), classes * kSlots);
  counts_.resize(classes);
  by_feature_.reset(width, kRidgeSize, 0);
  for (std::size_t label = 0; label < classes; ++label) {
    trees[label].search(queries, selves.empty() ? kSlots - 1 : kSlots, of_class_);
    counts_[label] = {of_class_.width,
                      std::clamp<std::size_t>(trees[label].size() - 1, 1, kSlots - 1)};
    for (std::size_t query = 0; query < queries.size(); ++query) {
      Neighbor* first = found_[query] + (label * kSlots);
      Neighbor* last = std::copy_n(of_class_[query], of_class_.width, first);
      if (selves.empty()) continue;
      Neighbor* self =
          std::find_if(first, last, [&](const Neighbor& n) { return n.row == selves[query]; });
      if (self != last) std::rotate(self, self + 1, last);
    }
  }
}

double LocalExperts::measure(const Matrix& points, const Targets& targets, std::size_t query,
                             const double* point, double* scores) {
  sum_.resize(points.width);
  nearest_.clear();
  double reach = kInfinity;
  for (std::size_t label = 0; label < counts_.size(); ++label) {
    const std::span<const Neighbor> rows = found(query, label).first(counts_[label].used);
    reach = std::min(reach, measure_class(points, rows, point, scores + (label * kExperts)));
    nearest_.insert(nearest_.end(), rows.begin(), rows.end());
  }
  fit_ridge(points, targets, point, scores);
  return reach;
}

double LocalExperts::measure_class(const Matrix& points, std::span<const Neighbor> rows,
                                   const double* point, double* scores) {
  const std::size_t width = points.width;
  double* __restrict sum = sum_.data();
  std::fill_n(sum, width, 0.0);
  double squares = 0;
  double reach = 0;
  for (std::size_t scale = 0, taken = 0; scale < kScales.size(); ++scale) {
    for (; taken < std::min(kScales[scale], rows.size()); ++taken) {
      const double* row = points[rows[taken].row];
      for (std::size_t f = 0; f < width; ++f) sum[f] += row[f] - point[f];
      squares += rows[taken].squared_distance;
    }
    const auto count = static_cast<double>(taken);
    scores[scale] = std::sqrt(dot(sum, sum, width)) / count;
    if (scale == kUnitScale) reach = std::sqrt(squares / count);
  }
  scores[kRidgeExpert] = 0;
  return reach;
}

// Kernel ridge regression of the classes on the nearest rows, with a Laplace kernel as wide as
// their mean distance from the query.
void LocalExperts::fit_ridge(const Matrix& points, const Targets& targets, const double* point,
                             double* scores) {
  const Kernels& simd = kernels();
  const std::size_t size = std::min(nearest_.size(), kRidgeSize - 1);
  if (nearest_.size() == size + 1) {
    std::iter_swap(std::max_element(nearest_.begin(), nearest_.end()), nearest_.end() - 1);
  } else {
    std::nth_element(nearest_.begin(), nearest_.begin() + static_cast<std::ptrdiff_t>(size),
                     nearest_.end());
    // Standard libraries leave different orders, which would round differently.
    std::sort(nearest_.data(), nearest_.data() + size);
  }
  for (std::size_t i = 0; i < size; ++i) place_column(points[nearest_[i].row], i, by_feature_);
  place_column(point, size, by_feature_);

  const std::size_t width = round_up(size + 1, kPadding);
  alignas(64) Square gram;  // NOLINT(*-member-init): each part is written before it is read
  double total = 0;
  for (std::size_t j = 0; j < size; ++j) {
    const std::size_t first = j / kPadding * kPadding;
    simd.manhattan(by_feature_[0] + first, kRidgeSize, points[nearest_[j].row], points.width,
                   width - first, &gram[j][first]);
    total += gram[j][size];
  }
  const double rate = 1 / ((total / static_cast<double>(size)) + 1e-3);
  for (std::size_t j = 0; j < size; ++j) {
    const std::size_t first = j / kPadding * kPadding;
    simd.decay(&gram[j][first], width - first, rate);
    gram[j][j] = 1 + kRidge;
  }
  std::array<double, kRidgeSize> shares{};
  solve_symmetric(gram, size, shares.data());
  for (std::size_t i = 0; i < size; ++i) {
    scores[(targets[nearest_[i].row] * kExperts) + kRidgeExpert] += shares[i];
  }
}

}  // namespace lpdcs
