// The rows that may still be among one query's k nearest.
//
// Rough distances only ever discard rows. Each is within `blur` of some s^2, where s is within
// g * r + e of the true distance r. With u = 2^-24, g = (width + 8) u covers float arithmetic, and
// rough.inc gives e and `blur`. So if k rows have rough distance at most a, the k-th true distance
// is at most (sqrt(a + blur) + e) / (1 - g), and no row that near has a rough distance above
// ((sqrt(a + blur) + 2e) (1 + 3g))^2 + blur. A fourth g covers the rounding of that limit.
struct Tolerance {
  float stretch;  // 1 + 4g
  float slack;    // 2e
  float blur;

  float limit_for(float kth) const {
    const float root = (std::sqrt(kth + blur) + slack) * stretch;
    return (root * root) + blur;
  }
};

// What the shortlists of one search share.
struct Request {
  const TreeView& tree;
  std::size_t k;
  SearchMemory& memory;
};

constexpr std::size_t kPivots = 16;
// A tree this deep has more rows than the nearer caches hold.
constexpr std::size_t kUncachedDepth = 3;

template <std::size_t Lines>
void prefetch_lines(const void* first) {
  for (std::size_t line = 0; line < Lines; ++line) {
    __builtin_prefetch(static_cast<const std::byte*>(first) +
                       (line * static_cast<std::size_t>(kCacheLine)));
  }
}

// The least pivot that k of the values reach, if any. Both counts are rounded up to whole vectors.
[[gnu::always_inline]] inline float least_reached(const float* pivots, std::size_t pivot_count,
                                                  const float* values, std::size_t count,
                                                  std::size_t k) {
  Floats least = splat(kFar);
  for (std::size_t first = 0; first < pivot_count; first += kFloats) {
    const Floats some = load(pivots + first);
    const Ints reached = count_at_most<kFloats>(some, values, count);
    least = reached >= static_cast<std::int32_t>(k) ? lesser(some, least) : least;
  }
  return least_lane(least);
}

inline bool has_row_within(const float* rough, float limit) {
  Floats least = load(rough);
#pragma GCC unroll 16
  for (std::size_t row = kFloats; row < kLeafRows; row += kFloats) {
    least = lesser(load(rough + row), least);
  }
  return bits_at_most(least, splat(limit)) != 0;
}

struct Shortlist {
  const double* query;
  float* bins;  // For each place in a leaf, the least rough distance seen there.
  float* rough;
  std::int32_t* positions;
  std::size_t count;
  std::size_t trimmed;  // The count after the last trim.
  Tolerance tolerance;
  float limit;  // No row beyond this rough distance is among the k nearest.

  void attach(SearchMemory& memory, std::size_t slot) {
    bins = memory.bins.data() + (slot * kLeafRows);
    rough = memory.rough.data() + (slot * memory.list_stride);
    positions = memory.positions.data() + (slot * memory.list_stride);
  }

  // Lets the list be read in whole vectors.
  void seal() const { store(rough + count, splat(kNever)); }

  void clear(const Request& request) {
    count = 0;
    trimmed = request.k;
    limit = kFar;
    for (std::size_t row = 0; row < kLeafRows; row += kFloats) store(bins + row, splat(kFar));
  }

  void tighten(float kth) { limit = lesser(tolerance.limit_for(kth), limit); }

  // Each bin is a different row, so k bins prove a limit before any row is listed. About twice k
  // bins prove a close one, and fewer are cheaper to rank.
  void tighten_by_bins(const Request& request, const NodeScan& scan) {
    const std::size_t k = request.k;
    if (k <= 9) {
      tighten(kth_bin<16>(scan, k));
    } else if (k <= 20) {
      tighten(kth_bin<32>(scan, k));
    } else if (k <= kLeafRows) {
      tighten(kth_bin<64>(scan, k));
    }
  }

  // Where a scan would list many rows, first rules out what its bins can.
  void screen(const Request& request, NodeScan& scan) {
    constexpr int kManyLeaves = 6;
    if (limit != kFar && __builtin_popcount(scan.near_leaves) < kManyLeaves) return;
    tighten_by_bins(request, scan);
    unsigned near = 0;
    for (unsigned left = scan.near_leaves; left != 0; left &= left - 1) {
      const int leaf = __builtin_ctz(left);
      near |= (has_row_within(scan.rough[leaf].data(), limit) ? 1U : 0U) << leaf;
    }
    scan.near_leaves = near;
  }

  // Lists the rows of a scan that are within the limit.
  void admit(const Request& request, const NodeScan& scan, std::size_t node) {
    for (unsigned leaves = scan.near_leaves; leaves != 0; leaves &= leaves - 1) {
      const int leaf = __builtin_ctz(leaves);
      const std::size_t position = ((node * kFanOut) + leaf) * kLeafRows;
      append(scan.rough[leaf].data(), position);
      if (request.tree.depth >= kUncachedDepth) prefetch_lines<4>(request.tree.order + position);
      const std::size_t full = request.memory.capacity - kLeafRows;
      if (count > full) make_room(request, 3 * full / 4);
    }
    seal();
  }

  // Tightens the limit by the listed rows, and drops those beyond it.
  void trim(std::size_t k) {
    constexpr std::size_t kMostToRank = 48;
    if (count > kMostToRank) {
      alignas(64) float pivots[kPivots];
      for (std::size_t i = 0; i < kPivots; ++i) pivots[i] = rough[i * count / kPivots];
      drop_beyond(least_reached(pivots, kPivots, rough, count, k));
    }
    if (count <= kMostToRank) drop_beyond(least_reached(rough, count, rough, count, k));
    trimmed = count;
  }

  void trim_if_grown(std::size_t k, std::size_t margin) {
    if (count > trimmed + margin) trim(k);
  }

  // Shortens the list to at most `most` rows, which is at least k.
  [[gnu::noinline]] void make_room(const Request& request, std::size_t most) {
    seal();
    trim_if_grown(request.k, 0);
    if (count <= most) return;
    // Ties: only exact distances can shorten the list.
    const Ranking ranking(request.tree, request.memory, 0);
    ranking.measure(query, positions, count);
    const Neighbor kth = ranking.select(count, request.k);
    retain([&](std::size_t i) { return !(kth < ranking.measured(i)); });
    tighten(*std::max_element(rough, rough + count));
    trimmed = count;
  }

  template <class Keep>
  void retain(const Keep& keep) {
    std::size_t kept = 0;
    for (std::size_t i = 0, end = count; i < end; ++i) {
      const bool stays = keep(i);
      rough[kept] = rough[i];
      positions[kept] = positions[i];
      kept += stays ? 1 : 0;
    }
    count = kept;
    seal();
  }

 private:
  template <std::size_t Bins>
  float kth_bin(const NodeScan& scan, std::size_t k) const {
    Floats least[Bins / kFloats];
    for (std::size_t v = 0; v < Bins / kFloats; ++v) least[v] = load(bins + (v * kFloats));
    for (unsigned left = scan.near_leaves; left != 0; left &= left - 1) {
      const float* leaf = scan.rough[__builtin_ctz(left)].data();
#pragma GCC unroll 16
      for (std::size_t row = 0; row < kLeafRows; row += kFloats) {
        Floats& bin = least[row % Bins / kFloats];
        bin = lesser(load(leaf + row), bin);
      }
    }
    for (std::size_t v = 0; v < Bins / kFloats; ++v) store(bins + (v * kFloats), least[v]);
    return least_reached(bins, kPivots, bins, Bins, k);
  }

  // Returns the new end of the list.
  std::size_t put_within(Floats bound, Floats distances, Ints places, std::size_t end) const {
    const Word chosen = bits_at_most(distances, bound);
    store(rough + end, Floats(pack(Ints(distances), chosen)));
    store(positions + end, pack(places, chosen));
    return end + count_lanes(chosen);
  }

  void append(const float* leaf, std::size_t position) {
    const Shortlist held = *this;
    Ints places = Ints(lane_numbers(kEachLane)) + static_cast<std::int32_t>(position);
    std::size_t end = count;
#pragma GCC unroll 16
    for (std::size_t row = 0; row < kLeafRows; row += kFloats) {
      end = held.put_within(splat(held.limit), load(leaf + row), places, end);
      places += static_cast<std::int32_t>(kFloats);
    }
    count = end;
  }

  void drop_beyond(float kth) {
    tighten(kth);
    const Shortlist held = *this;
    std::size_t end = 0;
    for (std::size_t first = 0; first < held.count; first += kFloats) {
      end = held.put_within(splat(held.limit), load(held.rough + first),
                            load_as<Ints>(held.positions + first), end);
    }
    count = end;
    seal();
  }
};

inline void prefetch_rows(const TreeView& tree, const Shortlist& list) {
  for (std::size_t i = 0; i < list.count; ++i) {
    const double* row = tree.rows + (tree.order[list.positions[i]] * tree.width);
    __builtin_prefetch(row);
    __builtin_prefetch(row + tree.width - 1);
  }
}

// Ranks up to kQueriesAbreast finished lists, and writes the k nearest of each.
template <class ListAt, class OutAt>
void conclude(const Request& request, std::size_t count, const ListAt& list_at,
              const OutAt& out_at) {
  for (std::size_t i = 0; i < count; ++i) list_at(i).trim_if_grown(request.k, 0);
  if (request.tree.depth >= kUncachedDepth) {
    for (std::size_t i = 0; i < count; ++i) prefetch_rows(request.tree, list_at(i));
  }
  for (std::size_t i = 0; i < count; ++i) {
    const Shortlist& list = list_at(i);
    Ranking(request.tree, request.memory, i).measure(list.query, list.positions, list.count);
  }
  for (std::size_t i = 0; i < count; ++i) {
    Ranking(request.tree, request.memory, i).sort(list_at(i).count, request.k, out_at(i));
  }
}
