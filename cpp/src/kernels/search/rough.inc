// Rough distances from a query to boxes and to leaves, in each precision, with their tolerances.

using BoxDistances = std::array<float, kFanOut>;

// Sums for this many vectors stay in registers.
constexpr std::size_t kSums = LPDCS_VECTOR_BYTES == 64 ? 16 : 8;

// Queries that share each load of a leaf.
constexpr std::size_t kSharing = 4;

// Moves children that do not exist, or hold only copies past the k-th, to kNever.
inline void hide_needless(const Request& request, std::size_t node, BoxDistances& distances) {
  const auto k = static_cast<std::int32_t>(request.k);
  for (std::size_t first = 0; first < kFanOut; first += kFloats) {
    const auto copies = load_as<Ints>(request.tree.earlier_copies + (node * kFanOut) + first);
    store(distances.data() + first, copies < k ? load(distances.data() + first) : splat(kNever));
  }
}

template <class Point>
const std::byte* leaf_at(const TreeView& tree, std::size_t leaf) {
  return static_cast<const std::byte*>(tree.leaves) + (leaf * Point::leaf_bytes(tree.width));
}

// Rounding a query and a nearby row to floats gives e = 2 u |query|. This allows a quarter more,
// for the error of `length`, and something for underflow.
inline Tolerance float_tolerance(const TreeView& tree, float length) {
  return {.stretch = 1 + (static_cast<float>(tree.width + 8) * 0x1p-22F),
          .slack = (length * 0x1.4p-22F) + 1e-13F,
          .blur = 0};
}

// A query in the tree's frame. It is attached to memory, placed, and then rounded.
template <class Real>
class RealPoint {
 public:
  static std::size_t leaf_bytes(std::size_t width) { return width * kLeafRows * sizeof(Real); }

  void attach(SearchMemory& memory, std::size_t slot) {
    if constexpr (std::is_same_v<Real, float>) {
      values_ = memory.float_points.data() + (slot * memory.point_stride);
    } else {
      values_ = memory.points.data() + (slot * memory.point_stride);
    }
  }

  void place(const TreeView& tree, const double* query) const {
    // A query this far out has infinite slack; the clamp only keeps inf - inf away.
    constexpr double kEdge = std::is_same_v<Real, float> ? 1e30 : kInfinity;
    const std::size_t width = tree.width;
    const double scale = tree.scale;
    const double* center = tree.center;
    Real* __restrict values = values_;
    store(values + ((width - 1) / kLanes * kLanes), Vector{});
    for (std::size_t f = 0; f < width; ++f) {
      values[f] = static_cast<Real>(greater(lesser((query[f] - center[f]) * scale, kEdge), -kEdge));
    }
  }

  Tolerance round(const TreeView& tree) const { return float_tolerance(tree, length(tree)); }

  void measure_boxes(const Request& request, std::size_t node, BoxDistances& out) const {
    constexpr std::size_t kVectors = kFanOut / kLanes;
    const TreeView& tree = request.tree;
    const Real* box = static_cast<const Real*>(tree.boxes) + (node * tree.width * 2 * kFanOut);
    Vector sums[kVectors] = {};
    for (std::size_t f = 0; f < tree.width; ++f, box += 2 * kFanOut) {
      const Vector at = splat(values_[f]);
      for (std::size_t v = 0; v < kVectors; ++v) {
        const Real* low = box + (v * kLanes);
        sums[v] = add_square(sums[v], lesser(greater(at, load(low)), load(low + kFanOut)) - at);
      }
    }
    for (std::size_t v = 0; v < kVectors; ++v) store(out.data() + (v * kLanes), sums[v]);
    hide_needless(request, node, out);
  }

  template <std::size_t Queries>
  [[gnu::always_inline]] static void measure_leaf(const RealPoint* points, const std::byte* leaf,
                                                  std::size_t width, float* const* out) {
    constexpr std::size_t kVectors = std::min(kLeafRows / kLanes, kSums / Queries);
    for (std::size_t first = 0; first < kLeafRows; first += kVectors * kLanes) {
      Vector sums[Queries][kVectors] = {};
      const std::byte* column = leaf + (first * sizeof(Real));
      for (std::size_t f = 0; f < width; ++f, column += kLeafRows * sizeof(Real)) {
#pragma GCC unroll 4
        for (std::size_t q = 0; q < Queries; ++q) {
          const Vector at = splat(points[q].values_[f]);
#pragma GCC unroll 8
          for (std::size_t v = 0; v < kVectors; ++v) {
            sums[q][v] = add_square(sums[q][v], load_as<Vector>(column + (v * sizeof at)) - at);
          }
        }
      }
#pragma GCC unroll 16
      for (std::size_t i = 0; i < Queries * kVectors; ++i) {
        store(out[i / kVectors] + first + (i % kVectors * kLanes),
              sums[i / kVectors][i % kVectors]);
      }
    }
  }

  const Real* values() const { return values_; }

  // Zero for doubles, which are not rounded.
  float length(const TreeView& tree) const {
    Floats sums = {};
    if constexpr (std::is_same_v<Real, float>) {
      for (std::size_t f = 0; f < tree.width; f += kFloats) {
        sums = add_square(sums, load(values_ + f));
      }
    }
    return std::sqrt(sum_of_lanes(sums));
  }

 private:
  using Vector = decltype(splat(Real{}));
  static constexpr std::size_t kLanes = sizeof(Vector) / sizeof(Real);

  Real* values_;
};

// For leaves of integers, where one instruction multiplies twice as many features. The rough
// distance is |row|^2 + |query|^2 - 2 row . query, whose product is exact.
//
// Rounding moves each feature of a row by at most 1/2. A query is rounded to multiples of `step`,
// which is 1 unless it lies outside the radius. So e grows by sqrt(width) (1 + step) / 2. Adding
// the three terms as floats is off by at most 3 u (|row| + |query|)^2, and the blur allows 4.
class IntegerPoint {
 public:
  static std::size_t leaf_bytes(std::size_t width) { return pair_columns(width) * kColumnBytes; }

  void attach(SearchMemory& memory, std::size_t slot) {
    floats_.attach(memory, slot);
    rounded_ = memory.int16_points.data() + (slot * memory.point_stride);
  }

  void place(const TreeView& tree, const double* query) const { floats_.place(tree, query); }

  void measure_boxes(const Request& request, std::size_t node, BoxDistances& out) const {
    floats_.measure_boxes(request, node, out);
  }

  // Becomes one of a leaf's rows, for measure_leaf() alone.
  void read_row(const std::byte* leaf, std::size_t place, std::size_t width) {
    const std::byte* cell = leaf + (place * sizeof(FeaturePair));
    for (std::size_t f = 0; f < width; f += 2, cell += kColumnBytes) {
      std::memcpy(rounded_ + f, cell, sizeof(FeaturePair));
    }
    squared_length_ = load_as<float>(cell);
    factor_ = -2;
  }

  static Tolerance between_rows(const TreeView& tree) {
    return rounding_tolerance(tree, tree.radius, 1);
  }

  Tolerance round(const TreeView& tree) {
    constexpr float kFarthest = 1e15F;
    constexpr float kRounder = 0x1.8p23F;  // Adding this leaves a float no fraction.
    const float reach = floats_.length(tree);
    // Beyond kFarthest the query is read as the center, and every row is measured exactly.
    const bool is_near = reach < kFarthest;
    const float step = is_near ? greater(reach * (1 / kInt16Radius), 1.0F) : 1;
    const float shrink = is_near ? 1 / step : 0;
    Ints squares = {};
    for (std::size_t f = 0; f < tree.width; f += kFloats) {
      const auto whole = __builtin_convertvector(
          ((load(floats_.values() + f) * shrink) + kRounder) - kRounder, Ints);
      const auto narrow = __builtin_convertvector(whole, HalfShorts);
      std::memcpy(rounded_ + f, &narrow, sizeof narrow);
      squares += whole * whole;
    }
    factor_ = -2 * step;
    squared_length_ = static_cast<float>(static_cast<double>(step) * step * sum_of_lanes(squares));
    return rounding_tolerance(tree, reach, is_near ? step : kFar);
  }

  template <std::size_t Queries>
  [[gnu::always_inline]] static void measure_leaf(const IntegerPoint* points, const std::byte* leaf,
                                                  std::size_t width, float* const* out) {
    constexpr std::size_t kVectors = std::min(kLeafRows / kFloats, kSums / Queries);
    for (std::size_t first = 0; first < kLeafRows; first += kVectors * kFloats) {
      Ints sums[Queries][kVectors] = {};
      const std::byte* column = leaf + (first * sizeof(FeaturePair));
      for (std::size_t f = 0; f < width; f += 2, column += kColumnBytes) {
#pragma GCC unroll 4
        for (std::size_t q = 0; q < Queries; ++q) {
          const Ints at = load_as<std::int32_t>(points[q].rounded_ + f) - Ints{};
#pragma GCC unroll 8
          for (std::size_t v = 0; v < kVectors; ++v) {
            sums[q][v] += pair_products(load_as<Ints>(column + (v * sizeof at)), at);
          }
        }
      }
#pragma GCC unroll 16
      for (std::size_t i = 0; i < Queries * kVectors; ++i) {
        const std::size_t q = i / kVectors;
        const std::size_t v = i % kVectors;
        const Floats lengths =
            load_as<Floats>(column + (v * sizeof(Floats))) + points[q].squared_length_;
        const auto products = __builtin_convertvector(sums[q][v], Floats);
        store(out[q] + first + (v * kFloats),
              add_product(lengths, products, splat(points[q].factor_)));
      }
    }
  }

 private:
  static constexpr std::size_t kColumnBytes = kLeafRows * sizeof(FeaturePair);

  static Tolerance rounding_tolerance(const TreeView& tree, float reach, float step) {
    const float moved = std::sqrt(static_cast<float>(tree.width)) * (1 + step);
    const float span = tree.radius + reach + moved;
    // Dividing by the step rounds the query twice more.
    Tolerance result = float_tolerance(tree, 2 * reach);
    result.slack += moved;
    result.blur = span * span * 0x1p-22F;
    return result;
  }

  RealPoint<float> floats_;
  std::int16_t* rounded_;
  float factor_;
  float squared_length_;
};
