// The operations across a vector's lanes that a search needs.

using Ints = std::int32_t __attribute__((vector_size(LPDCS_VECTOR_BYTES)));
using Longs = std::int64_t __attribute__((vector_size(LPDCS_VECTOR_BYTES)));
using HalfInts = std::int32_t __attribute__((vector_size(LPDCS_VECTOR_BYTES / 2)));
using HalfShorts = std::int16_t __attribute__((vector_size(LPDCS_VECTOR_BYTES / 2)));

constexpr float kFar = std::numeric_limits<float>::infinity();
// Beyond every limit, even an infinite one.
constexpr float kNever = std::numeric_limits<float>::quiet_NaN();

template <class Vector>
Vector load_as(const void* from) {
  Vector values;
  std::memcpy(&values, from, sizeof values);
  return values;
}

inline void store(std::int32_t* to, Ints values) { std::memcpy(to, &values, sizeof values); }

// Combines all lanes into one value.
template <std::size_t Distance = kFloats / 2, class Vector, class Combine, std::size_t... Lane>
auto fold_lanes(Vector values, Combine combine, std::index_sequence<Lane...> lanes) {
  if constexpr (Distance == 0) {
    return values[0];
  } else {
    const Vector folded = combine(values, shuffle<(Lane ^ Distance)...>(values, values));
    return fold_lanes<Distance / 2>(folded, combine, lanes);
  }
}

template <class Vector>
Vector plus(Vector first, Vector second) {
  return first + second;
}

template <class Vector>
auto least_lane(Vector values) {
  return fold_lanes(values, lesser<Vector>, kEachLane);
}

template <class Vector>
auto sum_of_lanes(Vector values) {
  return fold_lanes(values, plus<Vector>, kEachLane);
}

// For each pivot, how many of the values are at most it. Reads `count` rounded up to `Step`.
template <std::size_t Step>
Ints count_at_most(Floats pivots, const float* values, std::size_t count) {
  Ints tallies[2] = {};
  for (std::size_t first = 0; first < count; first += Step) {
#pragma GCC unroll 16
    for (std::size_t i = 0; i < Step; ++i) {
      Ints& tally = tallies[i % 2];
      const Ints reached = splat(values[first + i]) <= pivots;
      tally = LPDCS_VECTOR_BYTES == 64 ? (reached ? tally + 1 : tally) : tally - reached;
    }
  }
  return tallies[0] + tallies[1];
}

// pair_products: each lane holds two 16-bit integers, and gets the sum of their two products.
// pack: moves the chosen lanes to the front.
// two_features: features f and f + 1 of every second row.
#if LPDCS_VECTOR_BYTES == 64
inline Ints pair_products(Ints a, Ints b) {
  return Ints(_mm512_madd_epi16(__m512i(a), __m512i(b)));
}

inline Ints pack(Ints values, Word chosen) {
  return Ints(_mm512_maskz_compress_epi32(chosen, __m512i(values)));
}

inline Doubles two_features(const double* const* rows, std::size_t f) {
  Doubles values = _mm512_castpd128_pd512(_mm_loadu_pd(rows[0] + f));
  values = _mm512_insertf64x2(values, _mm_loadu_pd(rows[2] + f), 1);
  values = _mm512_insertf64x2(values, _mm_loadu_pd(rows[4] + f), 2);
  return _mm512_insertf64x2(values, _mm_loadu_pd(rows[6] + f), 3);
}
#else
constexpr auto kChosenLanes = [] {
  std::array<std::array<std::int32_t, kFloats>, 1U << kFloats> lanes{};
  for (std::size_t chosen = 0; chosen < lanes.size(); ++chosen) {
    std::size_t count = 0;
    for (std::size_t lane = 0; lane < kFloats; ++lane) {
      if (((chosen >> lane) & 1) != 0) lanes[chosen][count++] = static_cast<std::int32_t>(lane);
    }
  }
  return lanes;
}();

#if LPDCS_VECTOR_BYTES == 32
inline Ints pair_products(Ints a, Ints b) {
  return Ints(_mm256_madd_epi16(__m256i(a), __m256i(b)));
}

inline Ints pack(Ints values, Word chosen) {
  return Ints(
      _mm256_permutevar8x32_epi32(__m256i(values), load_as<__m256i>(&kChosenLanes[chosen])));
}

inline Doubles two_features(const double* const* rows, std::size_t f) {
  return _mm256_loadu2_m128d(rows[2] + f, rows[0] + f);
}
#else
inline Ints pair_products(Ints a, Ints b) {
#ifdef __x86_64__
  return Ints(_mm_madd_epi16(__m128i(a), __m128i(b)));
#else
  return ((Ints(Keys(a) << 16) >> 16) * (Ints(Keys(b) << 16) >> 16)) + ((a >> 16) * (b >> 16));
#endif
}

inline Ints pack(Ints values, Word chosen) {
  const auto& lanes = kChosenLanes[chosen];
  return Ints{values[lanes[0]], values[lanes[1]], values[lanes[2]], values[lanes[3]]};
}

inline Doubles two_features(const double* const* rows, std::size_t f) { return load(rows[0] + f); }
#endif
#endif

// The portable kernel has no instruction for this, and so looks it up in the digits of a number.
inline std::size_t count_lanes(Word chosen) {
  return kFloats == 4 ? (0x4332322132212110 >> (4 * chosen)) & 7 : __builtin_popcountll(chosen);
}
