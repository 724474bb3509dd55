// The vector types, and the few operations that the compilers' vector extensions lack.

using Floats = float __attribute__((vector_size(LPDCS_VECTOR_BYTES)));
using HalfFloats = float __attribute__((vector_size(LPDCS_VECTOR_BYTES / 2)));
using Doubles = double __attribute__((vector_size(LPDCS_VECTOR_BYTES)));
using Words = Word __attribute__((vector_size(LPDCS_VECTOR_BYTES)));
using Keys = std::uint32_t __attribute__((vector_size(LPDCS_VECTOR_BYTES)));

constexpr std::size_t kFloats = LPDCS_VECTOR_BYTES / sizeof(float);
constexpr std::size_t kDoubles = LPDCS_VECTOR_BYTES / sizeof(double);
constexpr auto kEachLane = std::make_index_sequence<kFloats>();

inline Floats load(const float* from) {
  Floats values;
  std::memcpy(&values, from, sizeof values);
  return values;
}

inline Doubles load(const double* from) {
  Doubles values;
  std::memcpy(&values, from, sizeof values);
  return values;
}

inline void store(float* to, Floats values) { std::memcpy(to, &values, sizeof values); }
inline void store(double* to, Doubles values) { std::memcpy(to, &values, sizeof values); }

inline void store(float* to, Doubles values) {
  const auto narrow = __builtin_convertvector(values, HalfFloats);
  std::memcpy(to, &narrow, sizeof narrow);
}

inline Doubles rounded_to_float(Doubles values) {
  return __builtin_convertvector(__builtin_convertvector(values, HalfFloats), Doubles);
}

inline Floats splat(float value) { return value - Floats{}; }
inline Doubles splat(double value) { return value - Doubles{}; }

template <class Vector>
Vector lesser(Vector first, Vector second) {
  return first < second ? first : second;
}

template <class Vector>
Vector greater(Vector first, Vector second) {
  return first > second ? first : second;
}

template <std::size_t... Lane>
Keys lane_numbers(std::index_sequence<Lane...> /*lanes*/) {
  return Keys{Lane...};
}

// Lanes of `first` followed by `second`, picked by number.
template <std::size_t... Source, class Vector>
Vector shuffle(Vector first, Vector second) {
#ifdef __clang__
  return __builtin_shufflevector(first, second, Source...);
#else
  return __builtin_shuffle(first, second, decltype(first < second){Source...});
#endif
}

// add_product may fuse, so it serves only where an error bound allows for either rounding.
template <class Vector>
Vector add_product(Vector sum, Vector a, Vector b) {
  return sum + (a * b);
}

#if LPDCS_VECTOR_BYTES == 64
inline Floats add_product(Floats sum, Floats a, Floats b) { return _mm512_fmadd_ps(a, b, sum); }
inline Word bits_at_most(Floats a, Floats b) { return _mm512_cmp_ps_mask(a, b, _CMP_LE_OQ); }
inline Word bits_above(Doubles a, Doubles b) { return _mm512_cmp_pd_mask(a, b, _CMP_GT_OQ); }
#elif LPDCS_VECTOR_BYTES == 32
inline Floats add_product(Floats sum, Floats a, Floats b) { return _mm256_fmadd_ps(a, b, sum); }
inline Word bits_at_most(Floats a, Floats b) { return _mm256_movemask_ps(Floats(a <= b)); }
inline Word bits_above(Doubles a, Doubles b) { return _mm256_movemask_pd(Doubles(a > b)); }
#elif defined(__x86_64__)
inline Word bits_at_most(Floats a, Floats b) { return _mm_movemask_ps(Floats(a <= b)); }
inline Word bits_above(Doubles a, Doubles b) { return _mm_movemask_pd(Doubles(a > b)); }
#else
inline Word bits_at_most(Floats a, Floats b) {
  const Keys bits = Keys(a <= b) & Keys{1, 2, 4, 8};
  return bits[0] | bits[1] | bits[2] | bits[3];
}
inline Word bits_above(Doubles a, Doubles b) {
  const auto above = a > b;
  return (above[0] & 1) | (above[1] & 2);
}
#endif

template <class Vector>
Vector add_square(Vector sum, Vector value) {
  return add_product(sum, value, value);
}

template <std::size_t Count>
Word bits_at_most(const float* values, float limit) {
  Word bits = 0;
  for (std::size_t first = 0; first < Count; first += kFloats) {
    bits |= bits_at_most(load(values + first), splat(limit)) << first;
  }
  return bits;
}
