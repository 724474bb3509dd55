// Every row's neighbors at once, for a tree of integers that prunes too little. The distance
// between two rows of different nodes is computed once, and offered to the lists of both.

class Pairer {
 public:
  Pairer(const TreeView& tree, const RowLists& lists, SearchMemory& memory)
      : request_{tree, lists.k, memory},
        tree_(tree),
        lists_(lists),
        tolerance_(IntegerPoint::between_rows(tree)) {
    memory.prepare(lists.k, tree.width, kLeafRows);
    for (std::size_t i = 0; i < kLeafRows; ++i) points_[i].attach(memory, i);
  }

  // Starts the lists of one node's rows with their neighbors in that node.
  void seed(std::size_t node) {
    NodeScan* const scans = request_.memory.scans.data();
    for (std::size_t own = node * kFanOut; own < end_of(node); ++own) {
      read_points(own);
      for (std::size_t place = 0; place < kLeafRows; place += kSharing) {
        for (std::size_t leaf = node * kFanOut; leaf < end_of(node); ++leaf) {
          measure(place, leaf,
                  [&](std::size_t i) { return scans[i].rough[leaf % kFanOut].data(); });
        }
        for (std::size_t i = 0; i < kSharing; ++i) {
          start_list((own * kLeafRows) + place + i, scans[i]);
        }
      }
    }
  }

  void meet(std::size_t node, std::size_t other_node) {
    for (std::size_t leaf = node * kFanOut; leaf < end_of(node); ++leaf) {
      read_points(leaf);
      for (std::size_t other = other_node * kFanOut; other < end_of(other_node); ++other) {
        meet_leaves(leaf, other);
      }
    }
  }

  void rank(std::size_t first, std::size_t count, Neighbor* out) const {
    for (std::size_t done = 0; done < count; done += kQueriesAbreast) {
      const std::size_t size = lesser(kQueriesAbreast, count - done);
      Shortlist lists[kQueriesAbreast];
      for (std::size_t i = 0; i < size; ++i) lists[i] = list_at(first + done + i);
      conclude(
          request_, size, [&](std::size_t i) -> Shortlist& { return lists[i]; },
          [&](std::size_t i) { return out + ((done + i) * request_.k); });
    }
  }

 private:
  std::size_t end_of(std::size_t node) const {
    return lesser((node + 1) * kFanOut, tree_.levels[0].children);
  }

  void read_points(std::size_t leaf) {
    for (std::size_t i = 0; i < kLeafRows; ++i) {
      points_[i].read_row(leaf_at<IntegerPoint>(tree_, leaf), i, tree_.width);
    }
  }

  // From kSharing of the points to one leaf.
  template <class Destination>
  void measure(std::size_t place, std::size_t leaf, const Destination& destination) const {
    float* out[kSharing];
    for (std::size_t i = 0; i < kSharing; ++i) out[i] = destination(i);
    IntegerPoint::measure_leaf<kSharing>(points_ + place, leaf_at<IntegerPoint>(tree_, leaf),
                                         tree_.width, out);
  }

  Shortlist list_at(std::size_t position) const {
    Shortlist list{.query = tree_.rows + (tree_.order[position] * tree_.width),
                   .rough = lists_.rough + (position * lists_.stride()),
                   .positions = lists_.positions + (position * lists_.stride()),
                   .count = lists_.counts[position],
                   .trimmed = request_.k,
                   .tolerance = tolerance_,
                   .limit = lists_.limits[position]};
    list.seal();
    return list;
  }

  // Leaves room for at least half of the list's spare places.
  void keep(std::size_t position, Shortlist& list) const {
    list.make_room(request_, (lists_.capacity + request_.k) / 2);
    lists_.counts[position] = static_cast<std::uint32_t>(list.count);
    lists_.limits[position] = list.limit;
  }

  void start_list(std::size_t position, NodeScan& scan) const {
    if (position >= lists_.rows) return;
    const std::size_t node = position / kNodeRows;
    const Shortlist stored = list_at(position);
    Shortlist list = stored;
    list.attach(request_.memory, 0);
    list.clear(request_);
    scan.near_leaves = static_cast<unsigned>(lowest_bits(end_of(node) - (node * kFanOut)));
    list.screen(request_, scan);
    list.admit(request_, scan, node);
    keep(position, list);
    std::copy_n(list.rough, list.count, stored.rough);
    std::copy_n(list.positions, list.count, stored.positions);
  }

  struct alignas(64) LeafPairs {
    float rough[kLeafRows][kLeafRows];
    Word near[kLeafRows];
  };

  // Few pairs are near enough for either list, so they are first marked without a branch. Returns
  // the places in `leaf` that have any. Inlined, its loop would run short of registers.
  [[gnu::noinline]] Word mark_near(std::size_t leaf, std::size_t other, LeafPairs& pairs) const {
    Word has_near = 0;
    const float* limits = lists_.limits + (leaf * kLeafRows);
    const float* other_limits = lists_.limits + (other * kLeafRows);
    for (std::size_t first = 0; first < kLeafRows; first += kSharing) {
      measure(first, other, [&](std::size_t i) { return pairs.rough[first + i]; });
#pragma GCC unroll 4
      for (std::size_t place = first; place < first + kSharing; ++place) {
        Word bits = 0;
#pragma GCC unroll 16
        for (std::size_t row = 0; row < kLeafRows; row += kFloats) {
          const Floats either = greater(load(other_limits + row), splat(limits[place]));
          bits |= bits_at_most(load(pairs.rough[place] + row), either) << row;
        }
        pairs.near[place] = bits;
        has_near |= Word{bits != 0} << place;
      }
    }
    return has_near;
  }

  void meet_leaves(std::size_t leaf, std::size_t other) const {
    LeafPairs pairs;
    for (Word places = mark_near(leaf, other, pairs); places != 0; places &= places - 1) {
      const int place = __builtin_ctzll(places);
      for (Word left = pairs.near[place]; left != 0; left &= left - 1) {
        const int row = __builtin_ctzll(left);
        offer((leaf * kLeafRows) + place, (other * kLeafRows) + row, pairs.rough[place][row]);
        offer((other * kLeafRows) + row, (leaf * kLeafRows) + place, pairs.rough[place][row]);
      }
    }
  }

  void offer(std::size_t position, std::size_t neighbor, float distance) const {
    std::uint32_t& count = lists_.counts[position];
    lists_.rough[(position * lists_.stride()) + count] = distance;
    lists_.positions[(position * lists_.stride()) + count] = static_cast<std::int32_t>(neighbor);
    count += distance <= lists_.limits[position] ? 1 : 0;
    if (count == lists_.capacity) {
      Shortlist list = list_at(position);
      keep(position, list);
    }
  }

  const Request request_;
  const TreeView& tree_;
  const RowLists lists_;
  const Tolerance tolerance_;
  IntegerPoint points_[kLeafRows];
};

void pair_nodes(const TreeView& tree, std::size_t node, std::size_t other, const RowLists& lists,
                SearchMemory& memory) {
  Pairer pairer(tree, lists, memory);
  if (node == other) {
    pairer.seed(node);
  } else {
    pairer.meet(node, other);
  }
}

void rank_lists(const TreeView& tree, const RowLists& lists, std::size_t first, std::size_t count,
                Neighbor* out, SearchMemory& memory) {
  Pairer(tree, lists, memory).rank(first, count, out);
}
