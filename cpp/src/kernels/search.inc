// Tree traversal. A query first walks the tree alone, nearest box first. If that outlasts its
// budget the tree prunes poorly, and it joins the other such queries in one sweep that reads each
// leaf once for all of them.

template <class Real>
class Search {
 public:
  Search(const TreeView& tree, std::size_t k, std::size_t count, SearchMemory& memory)
      : tree_(tree), ranking_(prepare(tree, k, count, memory)), memory_(memory) {}

  std::size_t run(const double* const* queries, std::size_t count, Neighbor* out) {
    constexpr std::size_t kBytesAlone = std::size_t{256} << 10;
    constexpr std::size_t kFewestToSweep = 4;
    const std::size_t leaves = tree_.levels[0].children;
    const std::size_t patience =
        greater<std::size_t>(lesser(kBytesAlone / leaf_bytes(), leaves / 4), 4);
    Probe* waiting[kMaxQueries];
    std::size_t waits = 0;
    Probe* walked = nullptr;
    for (std::size_t query = 0; query < count; ++query) {
      Probe& probe = start(query, queries[query], out + (query * ranking_.k));
      // Once most queries have had to wait, walk just far enough to get a first limit.
      const bool hopeless = 2 * waits > query + kFewestToSweep;
      budget_ = hopeless ? lesser(patience, 1 + (leaves / 32)) : patience;
      if (count < 2 * kFewestToSweep) budget_ = leaves + 1;
      if (walk(probe, tree_.depth - 1, 0)) {
        conclude(&probe, walked);
      } else {
        probe.list.restart(ranking_);
        waiting[waits++] = &probe;
      }
    }
    if (waits != 0) sweep(waiting, waits, tree_.depth - 1, 0);
    for (std::size_t i = 0; i < waits; ++i) conclude(waiting[i], walked);
    conclude(nullptr, walked);
    return scanned_;
  }

 private:
  using Vector = decltype(splat(Real{}));
  static constexpr std::size_t kLanes = sizeof(Vector) / sizeof(Real);
  static constexpr bool kIsFloat = sizeof(Real) == sizeof(float);

  struct Probe {
    Shortlist list;
    const Real* point;
    Neighbor* out;
  };

  static Ranking prepare(const TreeView& tree, std::size_t k, std::size_t count,
                         SearchMemory& memory) {
    memory.prepare(k, tree.width, count);
    return {.tree = tree,
            .k = k,
            .sorted_vectors = k <= kMaxSorted ? divide_up(k, kFloats) : 0,
            .capacity = memory.capacity,
            .stretch = 1 + 0x1p-10F + (static_cast<float>(tree.width + 8) * 0x1p-21F),
            .distances = memory.measured.data(),
            .rows = memory.measured.data() + memory.capacity + kPadding,
            .neighbors = memory.neighbors.data()};
  }

  // A query is ranked one turn late, when its survivors have arrived from memory.
  void conclude(Probe* next, Probe*& pending) const {
    if (next != nullptr) next->list.gather(ranking_);
    if (pending != nullptr) pending->list.finish(ranking_, pending->out);
    pending = next;
  }

  std::size_t leaf_bytes() const { return tree_.width * kLeafRows * sizeof(Real); }

  Probe& start(std::size_t slot, const double* query, Neighbor* out) {
    const std::size_t capacity = ranking_.capacity;
    float* sorted = memory_.floats.data() + (slot * (memory_.sorted + capacity));
    float* rough = sorted + memory_.sorted;
    Real* point = nullptr;
    if constexpr (kIsFloat) {
      point = memory_.float_points.data() + (slot * tree_.width);
    } else {
      point = memory_.points.data() + (slot * tree_.width);
    }
    double norm = 0;
    for (std::size_t f = 0; f < tree_.width; ++f) {
      const double value = (query[f] - tree_.center[f]) * tree_.scale;
      norm += value * value;
      // A query this far out has infinite slack; the clamp only keeps inf - inf away.
      point[f] = static_cast<Real>(kIsFloat ? greater(lesser(value, 1e30), -1e30) : value);
    }
    // 4 e^2 (1 + 1/t) with room to spare, plus an allowance for underflow. Doubles are stored
    // without rounding.
    const auto slack = static_cast<float>((kIsFloat ? norm * 0x1.4p-34 : 0) + 1e-26);
    std::int32_t* positions = memory_.positions.data() + (slot * capacity);
    Probe& probe = probes_[slot];
    probe = {{query, sorted, rough, positions, 0, slack, kFar}, point, out};
    probe.list.restart(ranking_);
    return probe;
  }

  void box_distances(const Real* point, std::size_t node, float* out) const {
    constexpr std::size_t kVectors = kFanOut / kLanes;
    const Real* box = static_cast<const Real*>(tree_.boxes) + (node * tree_.width * 2 * kFanOut);
    Vector sum[kVectors] = {};
    for (std::size_t f = 0; f < tree_.width; ++f, box += 2 * kFanOut) {
      const Vector at = splat(point[f]);
      for (std::size_t v = 0; v < kVectors; ++v) {
        const Real* low = box + (v * kLanes);
        sum[v] = add_square(sum[v], lesser(greater(at, load(low)), load(low + kFanOut)) - at);
      }
    }
    for (std::size_t v = 0; v < kVectors; ++v) store(out + (v * kLanes), sum[v]);
  }

  template <std::size_t Queries>
  void scan(Probe* const* probes, std::size_t leaf, std::size_t rows) {
    constexpr std::size_t kSums = LPDCS_VECTOR_BYTES == 64 ? 16 : 8;
    constexpr std::size_t kVectors = std::min(kLeafRows / kLanes, kSums / Queries);
    const std::size_t width = tree_.width;
    const Real* block = static_cast<const Real*>(tree_.leaves) + (leaf * width * kLeafRows);
    alignas(64) float rough[Queries][kLeafRows];
    for (std::size_t first = 0; first < kLeafRows; first += kVectors * kLanes) {
      Vector sum[Queries][kVectors] = {};
      for (std::size_t f = 0; f < width; ++f) {
        const Real* column = block + (f * kLeafRows) + first;
#pragma GCC unroll 4
        for (std::size_t q = 0; q < Queries; ++q) {
          const Vector at = splat(probes[q]->point[f]);
#pragma GCC unroll 8
          for (std::size_t v = 0; v < kVectors; ++v) {
            sum[q][v] = add_square(sum[q][v], load(column + (v * kLanes)) - at);
          }
        }
      }
#pragma GCC unroll 16
      for (std::size_t i = 0; i < Queries * kVectors; ++i) {
        store(rough[i / kVectors] + first + (i % kVectors * kLanes),
              sum[i / kVectors][i % kVectors]);
      }
    }
    for (std::size_t q = 0; q < Queries; ++q) {
      probes[q]->list.offer(ranking_, rough[q], leaf * kLeafRows, rows);
    }
    scanned_ += Queries;
  }

  std::size_t rows_in(std::size_t leaf) const {
    return lesser(kLeafRows, tree_.size - (leaf * kLeafRows));
  }

  // Of many copies of one row, only the first k can be neighbors.
  void scan_identical(Probe* probe, std::size_t level, std::size_t child) {
    const std::size_t span = kLeafRows << (level * std::countr_zero(kFanOut));
    const std::size_t end = lesser((child * span) + lesser(span, ranking_.k), tree_.size);
    for (std::size_t position = child * span; position < end; position += kLeafRows) {
      scan<1>(&probe, position / kLeafRows, end - position);
    }
  }

  // Returns false if the budget of leaves ran out.
  bool walk(Probe& probe, std::size_t level, std::size_t node) {
    constexpr std::size_t kVectors = kFanOut / kFloats;
    constexpr std::uint32_t kLaneBits = kFanOut - 1;
    const TreeLevel& layer = tree_.levels[level];
    alignas(64) float gaps[kFanOut];
    box_distances(probe.point, layer.first_node + node, gaps);
    // Non-negative floats sort like their bits, and the lowest bits can name the child.
    Keys keys[kVectors];
    for (std::uint32_t v = 0; v < kVectors; ++v) {
      const Keys lanes = lane_numbers(kEachLane) + static_cast<std::uint32_t>(v * kFloats);
      keys[v] = (Keys(load(gaps + (v * kFloats))) & ~kLaneBits) | lanes;
    }
    const auto least_from = [&](std::uint32_t floor) {
      Keys least = keys[0] - floor;
      for (std::size_t v = 1; v < kVectors; ++v) least = lesser(least, keys[v] - floor);
      return least_lane(least, kEachLane) + floor;
    };

    const unsigned identical = tree_.identical[layer.first_node + node];
    const std::size_t children = lesser(kFanOut, layer.children - (node * kFanOut));
    Probe* const alone = &probe;
    std::uint32_t key = least_from(0);
    for (std::size_t visited = 0; visited < children; ++visited) {
      if (std::bit_cast<float>(key & ~kLaneBits) > probe.list.limit) break;
      const std::size_t lane = key & kLaneBits;
      const std::size_t child = (node * kFanOut) + lane;
      key = least_from(key + 1);
      if (((identical >> lane) & 1) != 0) {
        scan_identical(alone, level, child);
      } else if (level != 0) {
        if (!walk(probe, level - 1, child)) return false;
      } else {
        if (budget_-- == 0) return false;
        scan<1>(&alone, child, rows_in(child));
      }
    }
    return true;
  }

  void sweep(Probe* const* probes, std::size_t count, std::size_t level, std::size_t node) {
    const TreeLevel& layer = tree_.levels[level];
    std::uint16_t reaches[kMaxQueries];
    for (std::size_t i = 0; i < count; ++i) {
      alignas(64) float gaps[kFanOut];
      box_distances(probes[i]->point, layer.first_node + node, gaps);
      reaches[i] = static_cast<std::uint16_t>(bits_at_most<kFanOut>(gaps, probes[i]->list.limit));
    }
    const unsigned identical = tree_.identical[layer.first_node + node];
    const std::size_t children = lesser(kFanOut, layer.children - (node * kFanOut));
    for (std::size_t lane = 0; lane < children; ++lane) {
      Probe* active[kMaxQueries];
      std::size_t size = 0;
      for (std::size_t i = 0; i < count; ++i) {
        active[size] = probes[i];
        size += (reaches[i] >> lane) & 1;
      }
      const std::size_t child = (node * kFanOut) + lane;
      if (((identical >> lane) & 1) != 0) {
        for (std::size_t i = 0; i < size; ++i) scan_identical(active[i], level, child);
      } else if (level != 0) {
        if (size != 0) sweep(active, size, level - 1, child);
      } else {
        std::size_t i = 0;
        for (; i + 4 <= size; i += 4) scan<4>(active + i, child, rows_in(child));
        for (; i < size; ++i) scan<1>(active + i, child, rows_in(child));
      }
    }
  }

  const TreeView& tree_;
  const Ranking ranking_;
  SearchMemory& memory_;
  std::size_t budget_ = 0;
  std::size_t scanned_ = 0;
  Probe probes_[kMaxQueries];
};

std::size_t search(const TreeView& tree, const double* const* queries, std::size_t count,
                   std::size_t k, Neighbor* out, SearchMemory& memory) {
  if (tree.is_double) return Search<double>(tree, k, count, memory).run(queries, count, out);
  return Search<float>(tree, k, count, memory).run(queries, count, out);
}
