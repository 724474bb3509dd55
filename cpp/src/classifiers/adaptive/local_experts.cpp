#include "classifiers/adaptive/local_experts.hpp"

#include <algorithm>
#include <cmath>

#include "core/numeric.hpp"

namespace lpdcs {
namespace {

void place_column(const double* point, std::size_t column, Matrix& by_feature) {
  double* out = by_feature[0] + column;
  for (std::size_t f = 0, width = by_feature.count; f < width; ++f) out[f * kRidgeSize] = point[f];
}

double reach_of(std::span<const Neighbor> near, const CountedRows& rows, std::size_t wanted) {
  double mass = 0;
  double squares = 0;
  for (std::size_t i = 0; i < near.size() && mass < static_cast<double>(wanted); ++i) {
    const double share = rows.mass(near[i].row);
    mass += share;
    squares += share * near[i].squared_distance;
  }
  return std::sqrt(squares / mass);
}

}  // namespace

void LocalExperts::search(const Inputs& inputs, Queries queries, bool are_stored) {
  const std::size_t classes = inputs.rows.stored.targets.classes;
  const std::size_t wanted = inputs.experts.class_rows;
  slots_ = wanted + 1;
  found_.reshape(queries.size(), classes * slots_);
  counts_.resize(classes);
  by_feature_.reset(inputs.rows.stored.points.width, kRidgeSize, 0);
  for (std::size_t label = 0; label < classes; ++label) {
    const Index& index = inputs.indexes[label];
    index.search(queries, are_stored ? slots_ : wanted, of_class_);
    counts_[label] = {of_class_.width, std::clamp<std::size_t>(index.size() - 1, 1, wanted)};
    for (std::size_t query = 0; query < queries.size(); ++query) {
      Neighbor* first = found_[query] + (label * slots_);
      Neighbor* last = std::copy_n(of_class_[query], of_class_.width, first);
      if (are_stored && first->squared_distance == 0) std::rotate(first, first + 1, last);
    }
  }
}

double LocalExperts::measure(const Inputs& inputs, std::size_t query, const double* point,
                             double* scores) {
  const Experts& experts = inputs.experts;
  nearest_.clear();
  double reach = kInfinity;
  for (std::size_t label = 0; label < counts_.size(); ++label) {
    const std::span<const Neighbor> near = found(query, label).first(counts_[label].used);
    reach = std::min(reach, reach_of(near, inputs.rows, experts.reach_rows));
    measure_centroids(inputs, near, point, scores + (label * experts.size()));
    nearest_.insert(nearest_.end(), near.begin(), near.end());
  }
  const Expert* solved = nullptr;
  for (std::size_t at = 0; at < experts.size(); ++at) {
    const Expert& expert = experts.list[at];
    if (!expert.is_local() || expert.kind == ExpertKind::centroid) continue;
    if (solved == nullptr || solved->kind != expert.kind || solved->ridge != expert.ridge) {
      weigh_rows(inputs, *(solved = &expert), point);
    }
    if (inputs.values.empty()) {
      add_votes(inputs, at, scores);
    } else {
      scores[at] = expert.gain * fitted(inputs, expert.corrects ? inputs.residuals : inputs.values);
    }
  }
  return reach;
}

Scatter LocalExperts::scatter(const Inputs& inputs, std::size_t query) const {
  const std::span<const Neighbor> near = found(query, 0).first(counts_[0].used);
  double mass = 0;
  double mean = 0;
  for (const Neighbor& neighbor : near) {
    mass += inputs.rows.mass(neighbor.row);
    mean += inputs.rows.mass(neighbor.row) * inputs.values[neighbor.row];
  }
  Scatter scatter{};
  for (const Neighbor& neighbor : near) {
    const double share = inputs.rows.mass(neighbor.row) / mass;
    scatter[0] += share * std::abs(inputs.values[neighbor.row] - (mean / mass));
    scatter[1] += share * std::abs(inputs.residuals[neighbor.row]);
  }
  return scatter;
}

void LocalExperts::add_votes(const Inputs& inputs, std::size_t expert, double* scores) const {
  const Experts& experts = inputs.experts;
  for (std::size_t i = 0; i < fit_rows_; ++i) {
    const ClassIndex label = inputs.rows.stored.targets[nearest_[i].row];
    scores[(label * experts.size()) + expert] += experts.list[expert].gain * shares_[i];
  }
}

// What the shares leave over goes to the rows' mean.
double LocalExperts::fitted(const Inputs& inputs, std::span<const double> values) const {
  double mass = 0;
  double sum = 0;
  double rest = 1;
  double fit = 0;
  for (std::size_t i = 0; i < fit_rows_; ++i) {
    const std::int32_t row = nearest_[i].row;
    mass += inputs.rows.mass(row);
    sum += inputs.rows.mass(row) * values[row];
    rest -= shares_[i];
    fit += shares_[i] * values[row];
  }
  return fit + (rest * sum / mass);
}

// Writes one class's distances, and zero for the other local experts.
void LocalExperts::measure_centroids(const Inputs& inputs, std::span<const Neighbor> near,
                                     const double* point, double* scores) {
  const Matrix& points = inputs.rows.stored.points;
  const std::size_t width = points.width;
  sum_.resize(width);
  double* __restrict sum = sum_.data();
  std::fill_n(sum, width, 0.0);
  double mass = 0;
  std::size_t taken = 0;
  for (const Expert& expert : inputs.experts.list) {
    double& score = *scores++;
    if (expert.is_local()) score = 0;
    if (expert.kind != ExpertKind::centroid) continue;
    for (; taken < near.size() && mass < static_cast<double>(expert.rows); ++taken) {
      const double* row = points[near[taken].row];
      const double share = inputs.rows.mass(near[taken].row);
      for (std::size_t f = 0; f < width; ++f) sum[f] += share * (row[f] - point[f]);
      mass += share;
    }
    score = std::sqrt(dot(sum, sum, width)) / mass;
  }
}

// Kernel ridge regression on the nearest rows. The kernel is Laplace's, as wide as their mean
// distance from the query, or for a smooth expert a wider Gaussian.
void LocalExperts::weigh_rows(const Inputs& inputs, const Expert& expert, const double* point) {
  constexpr double kSmoothWidth = 4;
  const bool is_smooth = expert.kind == ExpertKind::smooth;
  const Matrix& points = inputs.rows.stored.points;
  const Kernels& simd = kernels();
  const std::size_t size = fit_rows_ = std::min(nearest_.size(), expert.rows);
  const auto distances = is_smooth ? simd.squared_distances : simd.manhattan;
  if (nearest_.size() == size + 1) {
    std::iter_swap(std::max_element(nearest_.begin(), nearest_.end()), nearest_.end() - 1);
  } else if (counts_.size() > 1) {
    std::nth_element(nearest_.begin(), nearest_.begin() + static_cast<std::ptrdiff_t>(size),
                     nearest_.end());
    // Standard libraries leave different orders, which would round differently.
    std::sort(nearest_.data(), nearest_.data() + size);
  }
  for (std::size_t i = 0; i < size; ++i) place_column(points[nearest_[i].row], i, by_feature_);
  place_column(point, size, by_feature_);

  const std::size_t width = round_up(size + 1, kPadding);
  RidgeSystem system;  // NOLINT(*-member-init): each part is written before it is read
  system.size = size;
  double total = 0;
  for (std::size_t j = 0; j < size; ++j) {
    const std::size_t first = j / kPadding * kPadding;
    distances(by_feature_[0] + first, kRidgeSize, points[nearest_[j].row], points.width,
              width - first, &system.cells[j][first]);
    system.diagonal[j] = 1 + (expert.ridge / inputs.rows.mass(nearest_[j].row));
    total += system.cells[j][size];
  }
  const double mean = total / static_cast<double>(size);
  // The small terms keep the rate finite where all rows equal the query.
  const double rate = 1 / (is_smooth ? (kSmoothWidth * mean) + 1e-6 : mean + 1e-3);
  simd.solve_ridge(system, rate, shares_.data());
}

}  // namespace lpdcs
