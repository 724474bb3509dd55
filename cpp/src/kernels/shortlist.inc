// The rows that may still be among one query's k nearest.
//
// Rough float32 distances only ever discard rows. With u = 2^-24, the root of a rough distance is
// within g * r + e of the true distance r, where g = (width + 8) u covers the arithmetic and
// e = 2 u |query| the rounding of the coordinates. So if k rows have rough distance at most a, the
// true k nearest all lie within (sqrt(a) + 2e)^2 (1 + 3g)^2. As (x + y)^2 <= (1 + t) x^2 +
// (1 + 1/t) y^2, that is at most a * stretch + slack, with t = 2^-10. The survivors are ranked by
// their float64 distances.

// A tree this deep has more rows than the nearer caches hold.
constexpr std::size_t kUncachedDepth = 3;

// What the shortlists of one search share.
struct Ranking {
  const TreeView& tree;
  std::size_t k;
  std::size_t sorted_vectors;
  std::size_t capacity;
  float stretch;
  double* distances;  // Each has room for `capacity` entries and a vector more.
  double* rows;
  Neighbor* neighbors;

  void measure(const double* query, const std::int32_t* positions, std::size_t count) const {
    constexpr std::size_t kTogether = 4;
    const std::size_t width = tree.width;
    for (std::size_t first = 0; first < count; first += kTogether) {
      const double* row[kTogether];
      double sum[kTogether] = {};
      for (std::size_t i = 0; i < kTogether; ++i) {
        const std::int32_t number = tree.order[positions[std::min(first + i, count - 1)]];
        rows[first + i] = number;
        row[i] = tree.rows + (number * width);
      }
      for (std::size_t f = 0; f < width; ++f) {
        for (std::size_t i = 0; i < kTogether; ++i) {
          const double gap = row[i][f] - query[f];
          sum[i] += gap * gap;
        }
      }
      for (std::size_t i = 0; i < kTogether; ++i) distances[first + i] = sum[i];
    }
  }

  Neighbor measured(std::size_t i) const {
    return {distances[i], static_cast<std::int32_t>(rows[i])};
  }

  // Sorts without branches: an entry's place is the number of entries before it. Without `Ties`,
  // it fails if two distances are equal.
  template <bool Ties>
  bool sort_by_counting(std::size_t count) const {
    std::size_t total = 0;
    for (std::size_t i = 0; i < count; ++i) {
      const Doubles distance = splat(distances[i]);
      std::size_t place = 0;
      for (std::size_t first = 0; first < count; first += kDoubles) {
        const Doubles others = load(distances + first);
        Word before = bits_above(distance, others);
        if constexpr (Ties) {
          before |= bits_above(splat(rows[i]), load(rows + first)) & ~bits_above(others, distance);
        }
        place += kDoubles == 2 ? before - (before >> 1) : __builtin_popcountll(before);
      }
      neighbors[place] = measured(i);
      total += place;
    }
    return total == count * (count - 1) / 2;
  }

  // Puts the k nearest of the measured rows first in `neighbors`, in order.
  void sort(std::size_t count) const {
    if (count <= 6 * kDoubles || (count <= 16 * kDoubles && count < 4 * k)) {
      store(distances + count, splat(kInfinity));
      if (!sort_by_counting<false>(count)) sort_by_counting<true>(count);
      return;
    }
    select(count);
    std::sort(neighbors, neighbors + k);
  }

  // Puts them first in any order, and returns the farthest of them.
  Neighbor select(std::size_t count) const {
    for (std::size_t i = 0; i < count; ++i) neighbors[i] = measured(i);
    if (4 * k < count) {
      std::partial_sort(neighbors, neighbors + k, neighbors + count);
    } else {
      std::nth_element(neighbors, neighbors + k - 1, neighbors + count);
    }
    return neighbors[k - 1];
  }
};

// The k-th least of `Bins` minima over disjoint parts of a leaf: k of its rows are that near.
template <std::size_t Bins>
float bound_from_bins(const float* rough, std::size_t k) {
  alignas(64) float minima[Bins];
  for (std::size_t first = 0; first < Bins; first += kFloats) {
    Floats least = load(rough + first);
    for (std::size_t row = Bins; row < kLeafRows; row += Bins) {
      least = lesser(least, load(rough + row + first));
    }
    store(minima + first, least);
  }
  Floats bound = splat(kFar);
  for (std::size_t first = 0; first < Bins; first += kFloats) {
    const Floats values = load(minima + first);
    Keys reached[4] = {};
    for (std::size_t bin = 0; bin < Bins; ++bin) {
      Keys& tally = reached[bin % 4];
      tally = splat(minima[bin]) <= values ? tally + 1 : tally;
    }
    const Keys total = (reached[0] + reached[1]) + (reached[2] + reached[3]);
    bound = total >= static_cast<std::uint32_t>(k) ? lesser(bound, values) : bound;
  }
  return least_lane(bound, kEachLane);
}

struct Shortlist {
  const double* query;
  float* sorted;
  float* rough;
  std::int32_t* positions;
  std::size_t count;
  float slack;
  float limit;  // No row beyond this rough distance is among the k nearest.

  // Forgets the rows but not the limit they proved.
  void restart(const Ranking& ranking) {
    count = 0;
    for (std::size_t v = 0; v < ranking.sorted_vectors; ++v) {
      store(sorted + (v * kFloats), splat(kFar));
    }
  }

  void tighten(const Ranking& ranking, float kth) {
    limit = lesser(limit, (kth * ranking.stretch) + slack);
  }

  // Considers the first `rows` rows of the leaf that starts at `position`.
  [[gnu::always_inline]] void offer(const Ranking& ranking, const float* distances,
                                    std::size_t position, std::size_t rows) {
    if (limit == kFar && ranking.k <= 26) {
      tighten(ranking, ranking.k <= 9 ? bound_from_bins<16>(distances, ranking.k)
                                      : bound_from_bins<32>(distances, ranking.k));
    }
    const Word near = bits_at_most<kLeafRows>(distances, limit) & lowest_bits(rows);
    if (near != 0) admit(ranking, distances, position, near);
  }

  void admit(const Ranking& ranking, const float* distances, std::size_t position, Word near) {
    switch (ranking.sorted_vectors) {
      case 1:
        append<1>(ranking, distances, position, near);
        break;
      case 2:
        append<2>(ranking, distances, position, near);
        break;
      case 3:
        append<3>(ranking, distances, position, near);
        break;
      default:
        append<0>(ranking, distances, position, near);
    }
    if (ranking.tree.depth >= kUncachedDepth) {
      for (std::size_t lane = 0; lane < kLeafRows; lane += 16) {
        __builtin_prefetch(ranking.tree.order + position + lane);
      }
    }
    if (ranking.sorted_vectors != 0) tighten(ranking, sorted[ranking.k - 1]);
    if (count + kLeafRows > ranking.capacity) make_room(ranking);
  }

  // `Fixed` vectors stay in registers; with 0, any number is updated in memory.
  template <std::size_t Fixed>
  void append(const Ranking& ranking, const float* distances, std::size_t position, Word near) {
    const std::size_t vectors = Fixed != 0 ? Fixed : ranking.sorted_vectors;
    Floats held[Fixed + 1];
    for (std::size_t v = 0; v != Fixed; ++v) held[v] = load(sorted + (v * kFloats));
    std::size_t end = count;
    for (; near != 0; near &= near - 1) {
      const int lane = __builtin_ctzll(near);
      const float distance = distances[lane];
      rough[end] = distance;
      positions[end++] = static_cast<std::int32_t>(position) + lane;
      Floats before = {};
      for (std::size_t v = 0; v < vectors; ++v) {
        const Floats old = Fixed != 0 ? held[v] : load(sorted + (v * kFloats));
        const Floats updated =
            lesser(old, greater(shift_in(before, old, kEachLane), splat(distance)));
        if constexpr (Fixed != 0) {
          held[v] = updated;
        } else {
          store(sorted + (v * kFloats), updated);
        }
        before = old;
      }
    }
    count = end;
    for (std::size_t v = 0; v != Fixed; ++v) store(sorted + (v * kFloats), held[v]);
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
  }

  void drop_beyond_limit() {
    retain([this, bound = limit](std::size_t i) { return rough[i] <= bound; });
  }

  [[gnu::noinline]] void make_room(const Ranking& ranking) {
    drop_beyond_limit();
    if (2 * count <= ranking.capacity) return;
    // Ties, or a large k: only exact distances can shorten the list.
    ranking.measure(query, positions, count);
    const Neighbor kth = ranking.select(count);
    retain([&](std::size_t i) { return !(kth < ranking.measured(i)); });
    tighten(ranking, *std::max_element(rough, rough + count));
  }

  void gather(const Ranking& ranking) {
    drop_beyond_limit();
    const TreeView& tree = ranking.tree;
    if (tree.depth < kUncachedDepth) return;
    for (std::size_t i = 0; i < count; ++i) {
      const double* row = tree.rows + (tree.order[positions[i]] * tree.width);
      __builtin_prefetch(row);
      __builtin_prefetch(row + tree.width - 1);
    }
  }

  [[gnu::noinline]] void finish(const Ranking& ranking, Neighbor* out) const {
    ranking.measure(query, positions, count);
    ranking.sort(count);
    std::memcpy(out, ranking.neighbors, ranking.k * sizeof(Neighbor));
  }
};
