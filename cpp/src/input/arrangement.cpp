#include "input/arrangement.hpp"

#include <algorithm>

#include "core/lookup.hpp"
#include "core/numeric.hpp"
#include "core/parallel.hpp"

namespace lpdcs {
namespace {

constexpr const char* kStage = "ordering rows";

struct Keyed {
  std::uint64_t key;
  std::int32_t row;
  std::int32_t group;  // Shared by the copies of a row.
};

void insertion_sort(std::span<Keyed> items) {
  for (std::size_t i = 1; i < items.size(); ++i) {
    const Keyed item = items[i];
    std::size_t place = i;
    for (; place > 0 && items[place - 1].key > item.key; --place) items[place] = items[place - 1];
    items[place] = item;
  }
}

// A stable radix sort. On hashes it is several times faster than comparing.
void sort_by_key(std::span<Keyed> items, Keyed* spare, const Job& job) {
  constexpr std::size_t kFew = 16;
  constexpr int kMostBits = 11;
  if (items.size() > kRowsPerCheckpoint) job.checkpoint();
  std::uint64_t differing = 0;
  for (const Keyed& item : items) differing |= item.key ^ items[0].key;
  if (differing == 0) return;

  const int bits = std::min(static_cast<int>(std::bit_width(items.size())), kMostBits);
  const int shift = std::max(static_cast<int>(std::bit_width(differing)) - bits, 0);
  const auto digit = [&](const Keyed& item) { return (item.key >> shift) & ((1U << bits) - 1); };
  std::vector<std::uint32_t> next(std::size_t{1} << bits);
  for (const Keyed& item : items) ++next[digit(item)];
  std::exclusive_scan(next.begin(), next.end(), next.begin(), std::uint32_t{0});
  for (const Keyed& item : items) spare[next[digit(item)]++] = item;
  std::copy_n(spare, items.size(), items.begin());
  std::size_t begin = 0;
  for (const std::size_t end : next) {
    if (end - begin > kFew) sort_by_key(items.subspan(begin, end - begin), spare, job);
    begin = end;
  }
  insertion_sort(items);
}

// A value counts by its place in its column's range, so neither a column's unit nor a constant
// column changes the hash.
Buffer<Keyed> hash_rows(const Matrix& values, const std::vector<Extent>& extents, const Run& run) {
  const std::size_t width = values.width;
  std::vector<double> lows(width);
  std::vector<double> units(width);
  std::vector<std::uint32_t> factors(width);
  Random random(0);
  for (std::size_t f = 0; f < width; ++f) {
    const Extent& extent = extents[f];
    lows[f] = extent.low;
    if (extent.range() > 1e-300) units[f] = 1 / extent.range();
    if (extent.range() > 0 || extent.has_gaps) factors[f] = (random.next() >> 32) | 1;
  }
  Buffer<Keyed> items(values.count);
  parallel_for(run, kStage, values.count, rows_per_step(width),
               [&](std::size_t begin, std::size_t end) {
                 for (std::size_t row = begin; row < end; ++row) {
                   std::uint64_t sum = 0;
                   for (std::size_t f = 0; f < width; ++f) {
                     const auto place = static_cast<float>((values[row][f] - lows[f]) * units[f]);
                     const std::uint32_t bits = std::bit_cast<std::uint32_t>(place) << 1;
                     sum += std::uint64_t{bits} * factors[f];
                   }
                   items[row] = {scramble(sum), static_cast<std::int32_t>(row), 0};
                 }
               });
  return items;
}

// Brings copies together among rows of one hash, and returns the number of groups.
std::int32_t number_groups(std::span<Keyed> items, const Matrix& values, const Job& job) {
  const auto before = [&](const Keyed& a, const Keyed& b) {
    return std::lexicographical_compare(
        values[a.row], values[a.row + 1], values[b.row], values[b.row + 1], [](double x, double y) {
          return bits_of(without_negative_zero(x)) < bits_of(without_negative_zero(y));
        });
  };
  std::int32_t groups = 0;
  for (auto first = items.begin(), end = first; first != items.end(); first = end) {
    while (end != items.end() && end->key == first->key) ++end;
    if (!std::is_sorted(first, end, before)) std::stable_sort(first, end, before);
    for (auto item = first; item != end; ++item) {
      if ((item - items.begin()) % kRowsPerCheckpoint == 0) job.checkpoint();
      if (item == first || before(item[-1], *item)) ++groups;
      item->group = groups - 1;
    }
  }
  return groups;
}

// Copy j of the n that a class has of a row gets the key (j + 1/2) / n, as in Sainte-Laguë's
// method. Equal keys are told apart by a hash of the row and of all that its class holds.
void spread_copies(std::span<Keyed> items, const Targets& targets) {
  constexpr int kTieBits = 31;
  std::vector<std::uint64_t> signatures(targets.classes);
  for (const Keyed& item : items) signatures[targets[item.row]] += item.key;
  std::vector<std::uint64_t> sizes(targets.classes);
  std::vector<std::uint64_t> placed(targets.classes);
  for (auto first = items.begin(), end = first; first != items.end(); first = end) {
    for (; end != items.end() && end->group == first->group; ++end) ++sizes[targets[end->row]];
    for (Keyed& item : std::span(first, end)) {
      const ClassIndex label = targets[item.row];
      const std::uint64_t share = (((2 * placed[label]++) + 1) << 32) / sizes[label];
      item.key = (share << kTieBits) | (scramble(item.key ^ signatures[label]) >> (64 - kTieBits));
      if (placed[label] == sizes[label]) placed[label] = sizes[label] = 0;
    }
  }
}

// Returns the number of groups.
std::int32_t sort_and_group(Buffer<Keyed>& items, const Matrix& values, const Job& job) {
  Buffer<Keyed> spare(items.size());
  sort_by_key(items, spare.data(), job);
  return number_groups(items, values, job);
}

// With no `groups`, it lists no copies.
Arrangement listed(std::span<const Keyed> items, std::int32_t groups) {
  Arrangement arranged;
  arranged.order.reserve(items.size());
  for (const Keyed& item : items) arranged.order.push_back(item.row);
  if (groups == 0) return arranged;
  std::vector<std::int32_t> first_of_group(groups, -1);
  arranged.first_copy.reserve(items.size());
  for (const Keyed& item : items) {
    std::int32_t& first = first_of_group[item.group];
    if (first < 0) first = static_cast<std::int32_t>(arranged.first_copy.size());
    arranged.first_copy.push_back(first);
  }
  return arranged;
}

}  // namespace

Arrangement arrange(const Matrix& values, const std::vector<Extent>& extents,
                    const Targets& targets, const Run& run) {
  Buffer<Keyed> items = hash_rows(values, extents, run);
  const Job job(run, kStage, items.size());
  const std::int32_t groups = sort_and_group(items, values, job);
  if (groups == std::ssize(items)) return listed(items, 0);
  spread_copies(items, targets);
  Buffer<Keyed> spare(items.size());
  sort_by_key(items, spare.data(), job);
  return listed(items, groups);
}

Arrangement bring_copies_together(const Matrix& values, const std::vector<Extent>& extents,
                                  const Run& run) {
  Buffer<Keyed> items = hash_rows(values, extents, run);
  const std::int32_t groups = sort_and_group(items, values, Job(run, kStage, items.size()));
  return listed(items, groups);
}

}  // namespace lpdcs
