// Tree traversal. A query visits its home, the nearest node of leaves, and then climbs, taking the
// other branches nearest first. If that outlasts its budget the tree prunes poorly, and it joins
// the other such queries in one sweep that reads each leaf once for all of them.

// Hands out a node's children, nearest first.
class NearestFirst {
 public:
  explicit NearestFirst(const BoxDistances& distances) {
    // Non-negative floats sort like their bits, and the lowest bits can name the child.
    for (std::size_t v = 0; v < kVectors; ++v) {
      const Keys lanes = lane_numbers(kEachLane) + static_cast<std::uint32_t>(v * kFloats);
      keys_[v] = (Keys(load(distances.data() + (v * kFloats))) & ~kChildBits) | lanes;
    }
  }

  // Call it at most once for each child.
  std::size_t next() {
    Keys least = keys_[0] - floor_;
    for (std::size_t v = 1; v < kVectors; ++v) least = lesser(least, keys_[v] - floor_);
    const std::uint32_t key = least_lane(least) + floor_;
    floor_ = key + 1;
    return key & kChildBits;
  }

 private:
  static constexpr std::size_t kVectors = kFanOut / kFloats;
  static constexpr std::uint32_t kChildBits = kFanOut - 1;

  Keys keys_[kVectors];
  std::uint32_t floor_ = 0;
};

template <class Point>
class Search {
 public:
  explicit Search(const Request& request)
      : request_(request),
        tree_(request.tree),
        leaves_(tree_.levels[0].children),
        leaf_bytes_(Point::leaf_bytes(tree_.width)) {}

  // Returns the leaves that it scanned.
  std::size_t run(const double* const* queries, std::size_t count, Neighbor* out) {
    const std::size_t patience = count <= kQueriesAbreast ? leaves_ : leaves_worth_a_walk();
    std::size_t waiting = 0;
    std::size_t costly = 0;
    for (std::size_t first = 0; first < count; first += kQueriesAbreast) {
      const std::size_t size = lesser(kQueriesAbreast, count - first);
      const Group group = start(waiting, size, queries + first, out + (first * request_.k));
      // Once most queries have proved costly, walk just far enough to get a first limit.
      const bool hopeless = 2 * costly > first;
      if (hopeless) costly += size;
      if (hopeless && leaves_ <= kFewLeaves) {
        waiting += size;
        continue;
      }
      visit_homes(group);
      std::size_t unfinished = 0;
      for (std::size_t i = 0; i < size; ++i) {
        Probe& probe = *group[i];
        if (!climb(probe, paths_[i],
                   hopeless ? lesser(patience, leaves_ / kFirstLimitShare) : patience)) {
          forget_all_but_home(probe);
          std::swap(group[i], group[unfinished++]);
        }
        if (!hopeless && probe.scanned > patience) ++costly;
      }
      finish(group.subspan(unfinished));
      waiting += unfinished;
    }
    if (waiting != 0) sweep({lineup_, waiting}, tree_.depth - 1, 0);
    for (std::size_t first = 0; first < waiting; first += kQueriesAbreast) {
      finish({lineup_ + first, lesser(kQueriesAbreast, waiting - first)});
    }
    return scanned_;
  }

 private:
  // With no more leaves than this, a first limit saves a sweep less than it costs.
  static constexpr std::size_t kFewLeaves = 128;
  // With more, it is worth one leaf in this many.
  static constexpr std::size_t kFirstLimitShare = 32;
  // Between nodes, a shortlist is trimmed once it has this many new rows.
  static constexpr std::size_t kTrimMargin = 16;

  struct Probe {
    Point point;
    Shortlist list;
    Neighbor* out;
    std::size_t home;
    std::size_t scanned;
  };
  using Group = std::span<Probe*>;
  // The distances to the children of each node from the home up to the root.
  struct alignas(64) Path {
    BoxDistances distances[kMaxDepth];
  };

  // A sweep scans a leaf in under half a walk's time, and far less if it is not in the cache.
  std::size_t leaves_worth_a_walk() const {
    constexpr std::size_t kBytesAlone = std::size_t{128} << 10;
    return lesser(kBytesAlone / leaf_bytes_, 2 * leaves_ / 5);
  }

  // Probes that wait for the sweep stay at the front of the lineup, and the rest are used again.
  Group start(std::size_t place, std::size_t size, const double* const* queries, Neighbor* out) {
    SearchMemory& memory = request_.memory;
    for (; attached_ < place + size; ++attached_) {
      Probe& probe = *(lineup_[attached_] = &probes_[attached_]);
      probe.point.attach(memory, attached_);
      probe.list.attach(memory, attached_);
    }
    const Group group(lineup_ + place, size);
    for (std::size_t i = 0; i < size; ++i) {
      Probe& probe = *group[i];
      probe.point.place(tree_, queries[i]);
      probe.list.query = queries[i];
      probe.list.clear(request_);
      probe.out = out + (i * request_.k);
      probe.home = leaves_;
      probe.scanned = 0;
    }
    for (Probe* probe : group) probe->list.tolerance = probe->point.round(tree_);
    return group;
  }

  void measure_boxes(const Probe& probe, std::size_t level, std::size_t node,
                     BoxDistances& out) const {
    probe.point.measure_boxes(request_, tree_.levels[level].first_node + node, out);
  }

  static unsigned within_limit(const Probe& probe, const BoxDistances& distances) {
    return bits_at_most<kFanOut>(distances.data(), probe.list.limit);
  }

  // Which children each query must visit. Where the boxes spare the first few queries no leaf, the
  // rest take every leaf unmeasured.
  void pick_children(Group group, std::size_t level, std::size_t node, unsigned* picked) const {
    alignas(64) BoxDistances distances{};
    hide_needless(request_, tree_.levels[level].first_node + node, distances);
    const unsigned all = bits_at_most<kFanOut>(distances.data(), 0);
    bool prunes = level != 0;
    for (std::size_t i = 0; i < group.size(); ++i) {
      const Probe& probe = *group[i];
      picked[i] = all;
      if (level == 0 && node == probe.home) {
        picked[i] = 0;
      } else if (probe.list.limit != kFar && (prunes || i < kQueriesAbreast)) {
        measure_boxes(probe, level, node, distances);
        picked[i] = within_limit(probe, distances);
        prunes = prunes || picked[i] != all;
      }
    }
  }

  template <std::size_t Queries>
  void scan(Probe* const* probes, NodeScan* scans, std::size_t node, unsigned leaves) const {
    Point points[Queries];
    float limits[Queries];
    unsigned near[Queries] = {};
    for (std::size_t q = 0; q < Queries; ++q) {
      points[q] = probes[q]->point;
      limits[q] = probes[q]->list.limit;
      probes[q]->scanned += __builtin_popcount(leaves);
    }
    const std::size_t width = tree_.width;
    for (; leaves != 0; leaves &= leaves - 1) {
      const int leaf = __builtin_ctz(leaves);
      float* rough[Queries];
      for (std::size_t q = 0; q < Queries; ++q) rough[q] = scans[q].rough[leaf].data();
      Point::template measure_leaf<Queries>(points, leaf_at<Point>(tree_, (node * kFanOut) + leaf),
                                            width, rough);
#pragma GCC unroll 4
      for (std::size_t q = 0; q < Queries; ++q) {
        near[q] |= (has_row_within(rough[q], limits[q]) ? 1U : 0U) << leaf;
      }
    }
    for (std::size_t q = 0; q < Queries; ++q) scans[q].near_leaves |= near[q];
  }

  // The nearest leaf gives a first limit, which picks the home's other leaves.
  void visit_homes(Group group) {
    NodeScan* const scans = request_.memory.scans.data();
    std::size_t nearest[kQueriesAbreast] = {};
    for (std::size_t level = tree_.depth; level-- != 0;) {
      for (std::size_t i = 0; i < group.size(); ++i) {
        measure_boxes(*group[i], level, nearest[i], paths_[i].distances[level]);
        nearest[i] = (nearest[i] * kFanOut) + NearestFirst(paths_[i].distances[level]).next();
      }
    }
    for (std::size_t i = 0; i < group.size(); ++i) {
      group[i]->home = nearest[i] / kFanOut;
      scans[i].near_leaves = 0;
      scan<1>(&group[i], scans + i, group[i]->home, 1U << (nearest[i] % kFanOut));
    }
    for (std::size_t i = 0; i < group.size(); ++i) {
      group[i]->list.tighten_by_bins(request_, scans[i]);
    }
    for (std::size_t i = 0; i < group.size(); ++i) {
      const unsigned others =
          within_limit(*group[i], paths_[i].distances[0]) & ~scans[i].near_leaves;
      scan<1>(&group[i], scans + i, group[i]->home, others);
    }
    admit(group, scans, [&](std::size_t i) { return group[i]->home; });
    for (Probe* probe : group) probe->list.trim_if_grown(request_.k, 0);
  }

  template <class NodeOf>
  void admit(Group group, NodeScan* scans, const NodeOf& node_of) const {
    for (std::size_t i = 0; i < group.size(); ++i) group[i]->list.screen(request_, scans[i]);
    for (std::size_t i = 0; i < group.size(); ++i) {
      group[i]->list.admit(request_, scans[i], node_of(i));
    }
  }

  // These three return false if the budget of leaves ran out.
  bool climb(Probe& probe, Path& path, std::size_t budget) {
    std::size_t child = probe.home;
    for (std::size_t level = 1; level < tree_.depth; ++level, child /= kFanOut) {
      const unsigned others =
          within_limit(probe, path.distances[level]) & ~(1U << (child % kFanOut));
      if (others != 0 &&
          !explore(probe, level, child / kFanOut, path.distances[level], others, budget)) {
        return false;
      }
    }
    return true;
  }

  bool explore(Probe& probe, std::size_t level, std::size_t node, const BoxDistances& distances,
               unsigned children, std::size_t budget) {
    NearestFirst order(distances);
    while (children != 0) {
      const std::size_t child = order.next();
      if (((children >> child) & 1) == 0) continue;
      if (!visit(probe, level - 1, (node * kFanOut) + child, budget)) return false;
      children &= within_limit(probe, distances) & ~(1U << child);
    }
    return true;
  }

  bool visit(Probe& probe, std::size_t level, std::size_t node, std::size_t budget) {
    if (probe.scanned > budget) return false;
    alignas(64) BoxDistances distances;
    measure_boxes(probe, level, node, distances);
    const unsigned children = within_limit(probe, distances);
    if (level != 0) return explore(probe, level, node, distances, children, budget);
    Probe* alone = &probe;
    if (children != 0) visit_leaves({&alone, 1}, &children, node);
    return true;
  }

  // Scans the leaves of one node that each of up to kSharing queries has picked.
  void visit_leaves(Group group, const unsigned* picked, std::size_t node) {
    NodeScan* const scans = request_.memory.scans.data();
    unsigned shared = group.size() == kSharing ? ~0U : 0;
    for (std::size_t i = 0; i < group.size(); ++i) {
      scans[i].near_leaves = 0;
      shared &= picked[i];
    }
    if (shared != 0) scan<kSharing>(group.data(), scans, node, shared);
    unsigned near = 0;
    for (std::size_t i = 0; i < group.size(); ++i) {
      if (picked[i] != shared) scan<1>(&group[i], scans + i, node, picked[i] & ~shared);
      near |= scans[i].near_leaves;
    }
    if (near == 0) return;
    admit(group, scans, [node](std::size_t /*i*/) { return node; });
    for (Probe* probe : group) probe->list.trim_if_grown(request_.k, kTrimMargin);
  }

  // The sweep will find the other rows again. The limit that they proved stays.
  static void forget_all_but_home(Probe& probe) {
    Shortlist& list = probe.list;
    list.retain([&](std::size_t i) { return list.positions[i] / kNodeRows == probe.home; });
  }

  void sweep(Group group, std::size_t level, std::size_t node) {
    unsigned picked[kMaxQueries];
    pick_children(group, level, node, picked);
    // As many leaves at a time as stay in the cache for every query.
    constexpr std::size_t kCachedBytes = std::size_t{256} << 10;
    const std::size_t together =
        level != 0 ? 1 : std::clamp<std::size_t>(kCachedBytes / leaf_bytes_, 1, kFanOut);
    for (std::size_t child = 0; child < kFanOut; child += together) {
      const auto these = static_cast<unsigned>(lowest_bits(together) << child);
      Probe* active[kMaxQueries];
      unsigned leaves[kMaxQueries];
      std::size_t size = 0;
      for (std::size_t i = 0; i < group.size(); ++i) {
        active[size] = group[i];
        leaves[size] = picked[i] & these;
        size += leaves[size] != 0 ? 1 : 0;
      }
      if (level != 0) {
        if (size != 0) sweep({active, size}, level - 1, (node * kFanOut) + child);
        continue;
      }
      for (std::size_t i = 0; i < size; i += kSharing) {
        visit_leaves({active + i, lesser(kSharing, size - i)}, leaves + i, node);
      }
    }
  }

  void finish(Group group) {
    for (const Probe* probe : group) scanned_ += probe->scanned;
    conclude(
        request_, group.size(), [&](std::size_t i) -> Shortlist& { return group[i]->list; },
        [&](std::size_t i) { return group[i]->out; });
  }

  const Request request_;
  const TreeView& tree_;
  const std::size_t leaves_;
  const std::size_t leaf_bytes_;
  std::size_t scanned_ = 0;
  std::size_t attached_ = 0;
  Path paths_[kQueriesAbreast];
  Probe* lineup_[kMaxQueries];
  Probe probes_[kMaxQueries];
};

std::size_t search(const TreeView& tree, const double* const* queries, std::size_t count,
                   std::size_t k, Neighbor* out, SearchMemory& memory) {
  memory.prepare(k, tree.width, count);
  const Request request{tree, k, memory};
  switch (tree.precision) {
    case Precision::int16:
      return Search<IntegerPoint>(request).run(queries, count, out);
    case Precision::float32:
      return Search<RealPoint<float>>(request).run(queries, count, out);
    default:
      return Search<RealPoint<double>>(request).run(queries, count, out);
  }
}
