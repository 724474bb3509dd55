#include "classifiers/adaptive/experts.hpp"

#include <algorithm>
#include <cmath>

#include "core/numeric.hpp"

namespace lpdcs {
namespace {

// The most that the ridge expert's rows and the query can be together.
constexpr std::size_t kRidgeSize = 32;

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

double reach_of(std::span<const Neighbor> near, const CountedRows& rows, std::size_t wanted) {
  double mass = 0;
  double squares = 0;
  for (std::size_t i = 0; i < near.size() && mass < static_cast<double>(wanted); ++i) {
    const double share = rows.share(near[i].row);
    mass += share;
    squares += share * near[i].squared_distance;
  }
  return std::sqrt(squares / mass);
}

}  // namespace

Experts Experts::of_kinds(std::span<const ExpertKind> kinds) {
  // The gains make one weight suit all experts, which is what small data is shrunk toward.
  Experts experts{.class_rows = 16, .reach_rows = 8};
  for (const std::size_t rows : {1, 2, 4, 8, 16}) {
    experts.list.push_back({.kind = ExpertKind::centroid, .rows = rows, .gain = 1});
  }
  experts.list.push_back({.kind = ExpertKind::ridge, .rows = 31, .ridge = 0.1, .gain = 2});
  experts.list.push_back({.kind = ExpertKind::trend, .gain = 4});
  std::erase_if(experts.list, [&](const Expert& expert) {
    return std::find(kinds.begin(), kinds.end(), expert.kind) == kinds.end();
  });
  experts.check();
  return experts;
}

void Experts::check() const {
  constexpr std::size_t kMost = 64;
  constexpr double kLargest = 1e50;
  require_between("the number of experts", size(), 1, kMost);
  require_between("the rows of a class", class_rows, 1, kMost);
  require_between("the rows of the reach", reach_rows, 1, kMost);
  for (const Expert& expert : list) {
    require(within_limits(std::array{expert.gain, expert.weight}, kLargest),
            "an expert's weight is not finite");
    if (expert.kind == ExpertKind::trend) continue;
    require_between("an expert's rows", expert.rows, 1, kRidgeSize - 1);
    if (expert.kind == ExpertKind::ridge) require_between("a ridge", expert.ridge, 1e-6, kLargest);
  }
}

void CountedRows::check() const {
  stored.check();
  require(counts.size() == totals.size() && (counts.empty() || counts.size() == stored.size()) &&
              std::equal(counts.begin(), counts.end(), totals.begin(),
                         [](double count, double total) {
                           return count >= 1 && count <= total && total <= kMaxRows;
                         }),
          "the counts do not fit the rows");
}

void LocalExperts::search(const Sources& sources, Queries queries, bool are_stored) {
  const std::size_t classes = sources.rows.stored.targets.classes;
  const std::size_t wanted = sources.experts.class_rows;
  slots_ = wanted + 1;
  found_.reshape(queries.size(), classes * slots_);
  counts_.resize(classes);
  by_feature_.reset(sources.rows.stored.points.width, kRidgeSize, 0);
  for (std::size_t label = 0; label < classes; ++label) {
    const Index& tree = sources.trees[label];
    tree.search(queries, are_stored ? slots_ : wanted, of_class_);
    counts_[label] = {of_class_.width, std::clamp<std::size_t>(tree.size() - 1, 1, wanted)};
    for (std::size_t query = 0; query < queries.size(); ++query) {
      Neighbor* first = found_[query] + (label * slots_);
      Neighbor* last = std::copy_n(of_class_[query], of_class_.width, first);
      if (are_stored && first->squared_distance == 0) std::rotate(first, first + 1, last);
    }
  }
}

double LocalExperts::measure(const Sources& sources, std::size_t query, const double* point,
                             double* scores) {
  const Experts& experts = sources.experts;
  nearest_.clear();
  double reach = kInfinity;
  for (std::size_t label = 0; label < counts_.size(); ++label) {
    const std::span<const Neighbor> near = found(query, label).first(counts_[label].used);
    reach = std::min(reach, reach_of(near, sources.rows, experts.reach_rows));
    measure_centroids(sources, near, point, scores + (label * experts.size()));
    nearest_.insert(nearest_.end(), near.begin(), near.end());
  }
  for (std::size_t expert = 0; expert < experts.size(); ++expert) {
    if (experts.list[expert].kind == ExpertKind::ridge) fit_ridge(sources, expert, point, scores);
  }
  return reach;
}

// Writes one class's distances, and zero for the other experts. A point that the class shares with
// others counts as a part of a row.
void LocalExperts::measure_centroids(const Sources& sources, std::span<const Neighbor> near,
                                     const double* point, double* scores) {
  const Matrix& points = sources.rows.stored.points;
  const std::size_t width = points.width;
  sum_.resize(width);
  double* __restrict sum = sum_.data();
  std::fill_n(sum, width, 0.0);
  double mass = 0;
  std::size_t taken = 0;
  for (const Expert& expert : sources.experts.list) {
    double& score = *scores++ = 0;
    if (expert.kind != ExpertKind::centroid) continue;
    for (; taken < near.size() && mass < static_cast<double>(expert.rows); ++taken) {
      const double* row = points[near[taken].row];
      const double share = sources.rows.share(near[taken].row);
      for (std::size_t f = 0; f < width; ++f) sum[f] += share * (row[f] - point[f]);
      mass += share;
    }
    score = std::sqrt(dot(sum, sum, width)) / mass;
  }
}

// Kernel ridge regression of the classes on the nearest rows, with a Laplace kernel as wide as
// their mean distance from the query.
void LocalExperts::fit_ridge(const Sources& sources, std::size_t expert, const double* point,
                             double* scores) {
  const Expert& own = sources.experts.list[expert];
  const Matrix& points = sources.rows.stored.points;
  const Kernels& simd = kernels();
  const std::size_t size = std::min(nearest_.size(), own.rows);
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
    gram[j][j] = 1 + (own.ridge / sources.rows.share(nearest_[j].row));
  }
  std::array<double, kRidgeSize> shares{};
  solve_symmetric(gram, size, shares.data());
  for (std::size_t i = 0; i < size; ++i) {
    const ClassIndex label = sources.rows.stored.targets[nearest_[i].row];
    scores[(label * sources.experts.size()) + expert] += shares[i];
  }
}

}  // namespace lpdcs
