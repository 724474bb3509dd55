#include "editing/filters.hpp"

#include <cmath>

#include "core/fields.hpp"
#include "editing/hardness.hpp"
#include "editing/relative_neighbors.hpp"
#include "lpdcs/editing.hpp"

namespace lpdcs {
namespace {

// A row's noise is the share of its neighbors that oppose it, or zero if the filter's rule spares
// it. Shared places give fractions of a vote, so the comparisons allow for rounding.
constexpr double kRounding = 1e-9;

double if_any_opposes(const Ballot::Opposition& against, double voters) {
  return against.total >= 1 - kRounding ? against.total / voters : 0;
}

double if_outvoted(const Ballot::Opposition& against, double voters) {
  return against.strongest > voters - against.total + kRounding ? against.total / voters : 0;
}

// Copies of a row share their graph neighbors, so the graph is built on distinct rows.
std::vector<double> rng_noise(const StoredRows& rows, const Copies& copies, const Run& run) {
  const std::vector<std::int32_t> originals = copies.originals();
  Matrix distinct(originals.size(), rows.points.width);
  gather_rows(rows.points, originals, distinct[0]);
  std::vector<double> noise(rows.size());
  const auto judge = [&](std::int32_t point, std::span<const std::int32_t> linked) {
    const Scratch<Ballot> ballot;
    ballot->open(rows.targets.classes);
    ballot->add(copies, originals[point], 1);
    double voters = copies.count(originals[point]) - 1;
    for (const std::int32_t other : linked) {
      ballot->add(copies, originals[other], 1);
      voters += copies.count(originals[other]);
    }
    copies.for_each_class(originals[point], [&](const Tally& tally) {
      noise[tally.first_row] = if_outvoted(ballot->against(tally.label), voters);
    });
  };
  for_each_relative_neighborhood(distinct, run, judge);
  copies.share(noise);
  return noise;
}

// How many rows each class may lose. Of two classes, one of which is kImbalance times the other,
// the larger may lose any and the smaller none, as in the paper. Two equal classes may each lose
// half. In between, the allowance moves by about a row for each row of difference.
std::vector<double> allowances(const std::vector<std::size_t>& sizes) {
  constexpr double kImbalance = 1.5;
  double smallest = kInfinity;
  double largest = 0;
  for (const std::size_t size : sizes) {
    if (size != 0) smallest = std::min(smallest, static_cast<double>(size));
    largest = std::max(largest, static_cast<double>(size));
  }
  const auto lead = [](double larger, double smaller) {
    return std::min(std::log(larger / smaller) / std::log(kImbalance), 1.0);
  };
  std::vector<double> allowed;
  for (const std::size_t count : sizes) {
    const double size = std::max(static_cast<double>(count), smallest);
    allowed.push_back(size * (1 + lead(size, smallest) - lead(largest, size)) / 2);
  }
  return allowed;
}

}  // namespace

std::vector<std::int32_t> filter_rows(const StoredRows& rows, const FilterOptions& options,
                                      const Run& run) {
  std::vector<std::int32_t> kept = row_numbers(rows.size());
  if (options.filter == Filter::none) return kept;
  const Copies copies(rows);
  const NoiseMeasure enn = options.rule == EnnRule::unanimous ? if_any_opposes : if_outvoted;
  const std::vector<double> noise =
      options.filter == Filter::rng
          ? rng_noise(rows, copies, run)
          : measure_by_neighbors(rows, copies, options.k, enn, nullptr, run);

  // The copies of a row go or stay together, the noisiest first.
  std::vector<Tally> noisy;
  std::vector<bool> has_clean_rows(rows.targets.classes);
  for (const std::int32_t original : copies.originals()) {
    copies.for_each_class(original, [&](const Tally& tally) {
      if (noise[tally.first_row] > 0) {
        noisy.push_back(tally);
      } else {
        has_clean_rows[tally.label] = true;
      }
    });
  }
  std::stable_sort(noisy.begin(), noisy.end(), [&](const Tally& a, const Tally& b) {
    return noise[a.first_row] > noise[b.first_row];
  });
  std::vector<double> allowed = allowances(rows.targets.class_sizes());
  std::vector<double> goes(rows.size());
  for (const Tally& tally : noisy) {
    if (!has_clean_rows[tally.label] || tally.count > allowed[tally.label]) continue;
    allowed[tally.label] -= tally.count;
    goes[tally.first_row] = 1;
  }
  copies.share(goes);
  std::erase_if(kept, [&](std::int32_t row) { return goes[row] != 0; });
  return kept;
}

std::vector<std::int32_t> filter_rows(const Rows& rows, const Labels& labels,
                                      const FilterOptions& options, const Run& run) {
  check_choices(options);
  require_positive("k", options.k);
  const StoredRows stored = read_plain_rows(rows, labels, run);
  std::vector<bool> is_kept(stored.size());
  for (const std::int32_t at : filter_rows(stored, options, run)) {
    is_kept[stored.row_numbers[at]] = true;
  }
  std::vector<std::int32_t> kept = row_numbers(stored.size());
  std::erase_if(kept, [&](std::int32_t row) { return !is_kept[row]; });
  return kept;
}

}  // namespace lpdcs
