#include "classifiers/adaptive/sample.hpp"

#include <algorithm>
#include <utility>

#include "lpdcs/host.hpp"

namespace lpdcs {
namespace {

struct Unit {
  std::size_t rows = 0;
  ClassIndex label = 0;  // Of its first row.
  std::int8_t fold = 0;
};

struct Dealing {
  std::size_t folds;
  std::size_t held_out;  // How many of them, from the first, are ever held out.
};

// Fewer folds cost less, and more rows need them less. A few rows of a rare class need them most.
// Trees grow for each class, so many classes get to a single held-out part sooner.
Dealing dealing_for(std::size_t units, const Targets& targets) {
  constexpr std::size_t kHeldOutUnits = 2500;
  constexpr std::size_t kHeldOutOfAClass = 10;
  const std::size_t classes = targets.classes;
  const std::size_t parts = std::clamp<std::size_t>(units / kHeldOutUnits, 6, 40);
  const bool has_rare_class = std::ranges::min(targets.class_sizes()) < kHeldOutOfAClass * parts;
  const std::size_t enough_for_one_part =
      has_rare_class ? 100'000 : 40'000 / std::clamp<std::size_t>(classes, 2, 4);
  if (units >= enough_for_one_part) return {parts, 1};

  constexpr std::size_t kEnoughForThreeFolds = 7000;
  constexpr std::size_t kEnoughForFiveFolds = 3500;
  std::size_t folds = 10;
  if (units >= kEnoughForFiveFolds || classes != 2) folds = 5;
  if (units >= kEnoughForThreeFolds) folds = 3;
  folds = std::min(folds, units);
  return {folds, folds};
}

// Each unit goes to the fold that has least of its class, the largest units first.
void deal(std::vector<Unit>& units, std::size_t folds, std::size_t classes, std::int64_t seed) {
  std::vector<std::int32_t> order = row_numbers(units.size());
  Random(seed).shuffle(order);
  const auto size = [&](std::int32_t unit) { return units[unit].rows; };
  if (std::ranges::max(units, {}, &Unit::rows).rows > classes) {
    std::ranges::stable_sort(order, std::greater(), size);
  }
  Table<std::size_t> of_class(classes, folds, 0);
  std::vector<std::size_t> of_all(folds);
  for (const std::int32_t at : order) {
    Unit& unit = units[at];
    std::size_t* own = of_class[unit.label];
    std::size_t least = 0;
    for (std::size_t fold = 1; fold < folds; ++fold) {
      if (std::pair(own[fold], of_all[fold]) < std::pair(own[least], of_all[least])) least = fold;
    }
    own[least] += unit.rows;
    of_all[least] += unit.rows;
    unit.fold = static_cast<std::int8_t>(least);
  }
}

}  // namespace

Split::Split(const DistinctSet& set, std::int64_t seed) : units(set.points) {
  const Targets& targets = set.rows.targets;
  NumberLookup groups;
  for (std::size_t row = 0; row < set.groups.size(); ++row) {
    units[row] = groups.add(set.groups[row]);
  }
  std::vector<Unit> all(std::ranges::max(units) + 1);
  for (std::size_t row = units.size(); row-- > 0;) {
    all[units[row]] = {all[units[row]].rows + 1, targets[row]};
  }
  const Dealing dealing = dealing_for(all.size(), targets);
  count = dealing.held_out;
  deal(all, dealing.folds, targets.classes, seed);

  std::vector<std::uint64_t> folds_of_class(targets.classes);
  for (std::size_t row = 0; row < units.size(); ++row) {
    folds_of_class[targets[row]] |= std::uint64_t{1} << all[units[row]].fold;
  }
  for (std::size_t row = 0; row < units.size(); ++row) {
    const bool stays = std::has_single_bit(folds_of_class[targets[row]]);
    const std::int8_t fold = all[units[row]].fold;
    folds.push_back(stays || std::cmp_greater_equal(fold, count) ? Folds::kNone : fold);
  }
}

std::vector<std::int32_t> Split::held_out() const {
  std::vector<std::int32_t> rows = row_numbers(folds.size());
  std::erase_if(rows, [&](std::int32_t row) { return folds[row] < 0; });
  return rows;
}

std::vector<std::int32_t> choose_sample(std::vector<std::int32_t> rows, const Targets& targets,
                                        std::size_t most, std::int64_t seed) {
  std::vector<std::size_t> sizes(targets.classes);
  for (const std::int32_t row : rows) ++sizes[targets[row]];
  std::ranges::sort(sizes);
  std::size_t cap = 0;
  for (std::size_t i = 0, left = most; i < sizes.size(); left -= sizes[i++]) {
    cap = left / (sizes.size() - i);
    if (sizes[i] > cap) break;
  }
  Random random(seed);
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

}  // namespace lpdcs
