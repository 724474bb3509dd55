#include "classifiers/adaptive/counted_rows.hpp"

#include <algorithm>
#include <functional>

namespace lpdcs {
namespace {

constexpr double kLeastMass = 1e-9;

// The weight of each row's point.
std::vector<double> totals_of(const DistinctSet& set, std::span<const double> weights) {
  std::vector<double> of_point(set.points.back() + 1);
  for (std::size_t row = 0; row < weights.size(); ++row) of_point[set.points[row]] += weights[row];
  std::vector<double> totals;
  totals.reserve(weights.size());
  for (const std::int32_t point : set.points) totals.push_back(of_point[point]);
  return totals;
}

// A few points with very many copies say little about the others.
double cap_on(std::vector<double> totals) {
  constexpr std::ptrdiff_t kFewPoints = 20;
  constexpr double kMostOverTheRest = 4;
  const auto rest = totals.begin() + std::min(kFewPoints, (std::ssize(totals) - 1) / 2);
  std::ranges::nth_element(totals, rest, std::greater());
  return kMostOverTheRest * *rest;
}

// Scales them to add up to the effective number of points.
void to_effective_rows(const DistinctSet& set, std::vector<double>& weights) {
  const double largest = std::ranges::max(weights);
  for (double& weight : weights) weight = std::max(weight / largest, 1e-100);
  const std::vector<double> totals = totals_of(set, weights);
  const double unit = std::accumulate(weights.begin(), weights.end(), 0.0) /
                      std::inner_product(weights.begin(), weights.end(), totals.begin(), 0.0);
  for (double& weight : weights) weight *= unit;
}

bool are_all_one(std::span<const double> values) {
  return std::ranges::all_of(values, [](double value) { return value == 1; });
}

}  // namespace

void CountedRows::keep(std::span<const std::int32_t> rows) {
  stored.keep(rows);
  counts = totals = masses = {};
  marks = {};
}

void CountedRows::check() const {
  stored.check();
  const auto fits = [&](const auto& list) { return list.empty() || list.size() == stored.size(); };
  const auto is_part = [](double count, double total) {
    return count >= 0 && count <= total && total > 0.5 && total <= 1e20;
  };
  require(fits(counts) && fits(marks) && fits(masses) &&
              std::ranges::equal(counts, totals, is_part) &&
              std::ranges::all_of(masses, [](double x) { return x >= kLeastMass && x <= 1; }),
          "the counts do not fit the rows");
}

CountedRows count_rows(DistinctSet& set, std::vector<double>& weights) {
  CountedRows rows{std::move(set.rows)};
  const std::size_t size = rows.stored.size();
  weights.assign(size, 1);
  const bool has_shared_points = set.points.back() + 1 != std::ssize(set.points);
  if (!has_shared_points && are_all_one(set.weights) && are_all_one(set.observations)) return rows;

  const std::vector<double> totals = totals_of(set, set.weights);
  rows.counts.resize(size);
  rows.masses.resize(size);
  for (const std::vector<std::int32_t>& of_class : rows.stored.targets.rows_by_class()) {
    std::vector<double> own;
    own.reserve(of_class.size());
    for (const std::int32_t row : of_class) own.push_back(totals[row]);
    const double cap = cap_on(own);
    // A point is a whole row unless it has under half of this, the mean for its class.
    double usual = 0;
    for (const double total : own) usual += std::min(total, cap) / static_cast<double>(own.size());
    for (const std::int32_t row : of_class) {
      const double share = set.weights[row] / totals[row];
      weights[row] = share * std::min(totals[row], cap);
      rows.counts[row] = share * set.observations[row];
      rows.masses[row] = std::max(share * std::min(2 * totals[row] / usual, 1.0), kLeastMass);
    }
  }
  to_effective_rows(set, weights);
  rows.totals = std::move(set.observations);
  rows.marks = std::move(set.marks);
  if (are_all_one(rows.totals)) rows.counts = rows.totals = {};
  if (are_all_one(rows.masses)) rows.masses = {};
  return rows;
}

}  // namespace lpdcs
