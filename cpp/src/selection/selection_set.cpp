#include "selection/selection_set.hpp"

#include <algorithm>
#include <array>

namespace lpdcs {
namespace {

// Sets bit j of a member's row of `out` where its label on region row j is expected(row, member).
// Sixteen rows at a time, so the work vectorizes across members.
template <class Expected>
void match(const SelectionSet& set, std::span<const Neighbor> region, const Expected& expected,
           Table<Word>& out) {
  constexpr std::size_t kRows = 16;
  constexpr std::size_t kMembers = 256;
  const std::size_t words = out.width;
  for (std::size_t first = 0; first < set.members(); first += kMembers) {
    const std::size_t count = std::min(kMembers, set.members() - first);
    for (std::size_t start = 0; start < region.size(); start += kRows) {
      std::array<std::uint16_t, kMembers> bits;  // NOLINT(*-member-init): only `count` are used
      std::fill_n(bits.begin(), count, 0);
      for (std::size_t j = start; j < std::min(start + kRows, region.size()); ++j) {
        const ClassIndex* labels = set.predictions[region[j].row] + first;
        const ClassIndex truth = set.targets[region[j].row];
        const auto bit = static_cast<std::uint16_t>(1U << (j - start));
        for (std::size_t m = 0; m < count; ++m) {
          bits[m] |= labels[m] == expected(truth, first + m) ? bit : 0;
        }
      }
      Word* word = out[first] + (start / kWordBits);
      const std::size_t shift = start % kWordBits;
      if (shift == 0) {
        for (std::size_t m = 0; m < count; ++m) word[m * words] = bits[m];
      } else {
        for (std::size_t m = 0; m < count; ++m) word[m * words] |= Word{bits[m]} << shift;
      }
    }
  }
}

}  // namespace

void judge(const SelectionSet& set, std::span<const Neighbor> region,
           const ClassIndex* query_labels, Verdicts& verdicts) {
  verdicts.reserve(set.members(), region.size());
  verdicts.members = set.members();
  verdicts.words = words_for(region.size());
  verdicts.rows = static_cast<int>(region.size());
  match(set, region, [](ClassIndex truth, std::size_t) { return truth; }, verdicts.hits);
  if (query_labels != nullptr) {
    match(set, region, [=](ClassIndex, std::size_t m) { return query_labels[m]; }, verdicts.agrees);
  }
}

bool prune(const SelectionSet& set, std::span<const Neighbor> region,
           std::span<std::uint8_t> pruned, std::span<ClassIndex> scratch) {
  // A member crosses a border if the lowest and highest class that it gets right differ.
  constexpr ClassIndex kNone = std::numeric_limits<ClassIndex>::max();
  const std::size_t members = set.members();
  ClassIndex* __restrict lowest = scratch.data();
  ClassIndex* __restrict highest = lowest + members;
  std::fill_n(lowest, members, kNone);
  std::fill_n(highest, members, 0);
  for (const Neighbor& neighbor : region) {
    const ClassIndex* labels = set.predictions[neighbor.row];
    const ClassIndex truth = set.targets[neighbor.row];
    for (std::size_t m = 0; m < members; ++m) {
      const ClassIndex low = labels[m] == truth ? truth : kNone;
      const ClassIndex high = labels[m] == truth ? truth : ClassIndex{0};
      lowest[m] = low < lowest[m] ? low : lowest[m];
      highest[m] = high > highest[m] ? high : highest[m];
    }
  }
  std::uint8_t* __restrict flags = pruned.data();
  unsigned count = 0;
  for (std::size_t m = 0; m < members; ++m) {
    flags[m] = lowest[m] >= highest[m] ? 1 : 0;
    count += flags[m];
  }
  if (count == members) std::fill_n(flags, members, 0);
  return count != 0 && count != members;
}

}  // namespace lpdcs
