#include "classifiers/adaptive/sample.hpp"

#include <algorithm>
#include <utility>

#include "input/copies.hpp"

namespace lpdcs {

CountedRows count_copies(StoredRows rows, std::vector<std::int32_t>& point_of_row) {
  point_of_row = row_numbers(rows.size());
  if (rows.first_copy.empty()) return {std::move(rows)};

  const Copies copies(rows);
  std::vector<std::int32_t> counts(rows.size());
  // Repeating every row alike is no new evidence.
  std::int32_t repeats = 0;
  for (const std::int32_t original : copies.originals()) {
    copies.for_each_class(original, [&](const Tally& tally) {
      counts[tally.first_row] = tally.count;
      repeats = std::gcd(repeats, tally.count);
    });
  }
  std::vector<std::int32_t> kept = std::move(point_of_row);
  std::erase_if(kept, [&](std::int32_t row) { return counts[row] == 0; });
  CountedRows counted;
  point_of_row = {};
  for (const std::int32_t row : kept) {
    counted.counts.push_back(static_cast<double>(counts[row]) / repeats);
    counted.totals.push_back(static_cast<double>(copies.count(row)) / repeats);
    point_of_row.push_back(copies.original(row));
  }
  if (*std::max_element(counted.totals.begin(), counted.totals.end()) == 1) counted = {};
  rows.keep(kept);
  counted.stored = std::move(rows);
  return counted;
}

std::vector<std::int32_t> choose_sample(const Targets& targets, std::int64_t seed) {
  // This many keep fitting near-linear.
  constexpr std::size_t kSampleRows = 2000;
  std::vector<std::size_t> sizes = targets.class_sizes();
  std::sort(sizes.begin(), sizes.end());
  std::size_t cap = 0;
  for (std::size_t i = 0, left = kSampleRows; i < sizes.size(); left -= sizes[i++]) {
    cap = left / (sizes.size() - i);
    if (sizes[i] > cap) break;
  }
  Random random(seed);
  std::vector<std::int32_t> rows = row_numbers(targets.of_row.size());
  std::size_t wanted = 0;
  for (const std::size_t size : sizes) wanted += std::min(size, cap);
  std::vector<std::int32_t> sample;
  std::vector<std::size_t> taken(targets.classes);
  for (std::size_t left = rows.size(); sample.size() < wanted; --left) {
    const std::int32_t row = std::exchange(rows[random.below(left)], rows[left - 1]);
    if (taken[targets[row]]++ < cap) sample.push_back(row);
  }
  random.shuffle(sample);
  return sample;
}

std::vector<double> class_masses(const CountedRows& rows) {
  constexpr double kMostOverMedian = 4;
  std::vector<double> masses;
  for (const std::vector<std::int32_t>& of_class : rows.stored.targets.rows_by_class()) {
    double& mass = masses.emplace_back(static_cast<double>(of_class.size()));
    if (rows.counts.empty()) continue;
    std::vector<double> totals;
    totals.reserve(of_class.size());
    for (const std::int32_t row : of_class) totals.push_back(rows.totals[row]);
    const auto middle = totals.begin() + (std::ssize(totals) / 2);
    std::nth_element(totals.begin(), middle, totals.end());
    mass = 0;
    for (const std::int32_t row : of_class) {
      mass += rows.share(row) * std::min(rows.totals[row], kMostOverMedian * *middle);
    }
  }
  return masses;
}

}  // namespace lpdcs
