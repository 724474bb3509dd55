// The last step of a search: the float64 distances of a few rows, and their order.

class Ranking {
 public:
  Ranking(const TreeView& tree, SearchMemory& memory, std::size_t slot)
      : tree_(tree),
        distances_(memory.distances.data() + (slot * memory.list_stride)),
        rows_(memory.rows.data() + (slot * memory.list_stride)),
        keys_(memory.keys.data() + (slot * memory.list_stride)),
        neighbors_(memory.neighbors.data()) {}

  void measure(const double* query, const std::int32_t* positions, std::size_t count) const {
    const double squared_scale = tree_.scale * tree_.scale;
    for (std::size_t first = 0; first < count; first += kDoubles) {
      const double* rows[kDoubles];
#pragma GCC unroll 8
      for (std::size_t i = 0; i < kDoubles; ++i) {
        const std::int32_t number = tree_.order[positions[lesser(first + i, count - 1)]];
        rows_[first + i] = number;
        rows[i] = tree_.rows + (number * tree_.width);
      }
      const Doubles sums = distances_to(query, rows, std::make_index_sequence<kDoubles>());
      store(distances_ + first, sums);
      store(keys_ + first, sums * squared_scale);
    }
    store(keys_ + count, splat(kNever));
    store(distances_ + count, splat(kInfinity));
  }

  Neighbor measured(std::size_t i) const { return {distances_[i], rows_[i]}; }

  // Writes the k nearest of the measured rows, in order.
  void sort(std::size_t count, std::size_t k, Neighbor* out) const {
    // Counting has no branch to mispredict, which outweighs its quadratic cost up to here.
    if (count <= lesser(4 * k + 32, kMostToCount) && sort_by_keys(count, k, out)) return;
    if (count <= 6 * kDoubles || count <= lesser(16 * kDoubles, 4 * k)) {
      sort_with_ties(count);
    } else {
      select(count, k);
      std::sort(neighbors_, neighbors_ + k);
    }
    std::memcpy(out, neighbors_, k * sizeof(Neighbor));
  }

  // Returns the k-th nearest of the measured rows.
  Neighbor select(std::size_t count, std::size_t k) const {
    for (std::size_t i = 0; i < count; ++i) neighbors_[i] = measured(i);
    if (4 * k < count) {
      std::partial_sort(neighbors_, neighbors_ + k, neighbors_ + count);
    } else {
      std::nth_element(neighbors_, neighbors_ + k - 1, neighbors_ + count);
    }
    return neighbors_[k - 1];
  }

 private:
  static constexpr std::size_t kMostToCount = 32 * kFloats;

  // Each lane adds one row's features in order, as a plain loop would.
  template <std::size_t... Lane>
  Doubles distances_to(const double* query, const double* const* rows,
                       std::index_sequence<Lane...> /*lanes*/) const {
    Doubles sums = {};
    const auto add = [&](Doubles column, std::size_t f) {
      const Doubles offsets = column - query[f];
      sums += offsets * offsets;
    };
    std::size_t f = 0;
    for (; f + 2 <= tree_.width; f += 2) {
      const Doubles even = two_features(rows, f);
      const Doubles odd = two_features(rows + 1, f);
      add(shuffle<(Lane % 2 == 0 ? Lane : Lane + kDoubles - 1)...>(even, odd), f);
      add(shuffle<(Lane % 2 == 0 ? Lane + 1 : Lane + kDoubles)...>(even, odd), f + 1);
    }
    if (f < tree_.width) add(Doubles{rows[Lane][f]...}, f);
    return sums;
  }

  // A row's rank is the number of keys up to its own. Rounding to a key keeps the order of
  // distances, so this fails only if two keys are equal.
  bool sort_by_keys(std::size_t count, std::size_t k, Neighbor* out) const {
    alignas(64) std::int32_t ranks[kMostToCount];
    Ints total = {};
    for (std::size_t first = 0; first < count; first += kFloats) {
      const Ints some = count_at_most<4>(load(keys_ + first), keys_, count);
      store(ranks + first, some);
      total += some;
    }
    if (static_cast<std::size_t>(sum_of_lanes(total)) != count * (count + 1) / 2) return false;
    Neighbor* const sorted = count == k ? out : neighbors_;
    for (std::size_t i = 0; i < count; ++i) sorted[ranks[i] - 1] = measured(i);
    if (sorted != out) std::memcpy(out, sorted, k * sizeof(Neighbor));
    return true;
  }

  void sort_with_ties(std::size_t count) const {
    for (std::size_t first = 0; first < count; first += kDoubles) {
      const Doubles own = load(distances_ + first);
      const auto numbers = __builtin_convertvector(load_as<HalfInts>(rows_ + first), Longs);
      Longs places = {};
      for (std::size_t i = 0; i < count; ++i) {
        // Distances order like their bits, so a tie goes to the lower number by adding one.
        const Longs theirs = std::bit_cast<std::int64_t>(distances_[i]) - Longs{};
        const Longs yields = numbers > static_cast<std::int64_t>(rows_[i]);
        places -= Longs(own) - yields > theirs;
      }
      for (std::size_t i = first; i < lesser(first + kDoubles, count); ++i) {
        neighbors_[places[i - first]] = measured(i);
      }
    }
  }

  const TreeView& tree_;
  double* distances_;
  std::int32_t* rows_;
  float* keys_;
  Neighbor* neighbors_;
};
