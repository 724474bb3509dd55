// Many rows down the crown of a tree, or one row down many crowns, a byte for each. As in
// QuickScorer (Lucchese et al., 2015), every split is tested and none is branched on. Here a row
// holds no set of leaves, only the leftmost exit that it can still reach: steps come in preorder,
// so a row is at a split exactly when it holds that split's leftmost exit.

using Bytes = std::uint8_t __attribute__((vector_size(LPDCS_VECTOR_BYTES)));
using SignedBytes = std::int8_t __attribute__((vector_size(LPDCS_VECTOR_BYTES)));

inline Bytes load_bytes(const void* from) {
  Bytes bytes;
  std::memcpy(&bytes, from, sizeof bytes);
  return bytes;
}

// One level of the search for how many cuts are below a value.
inline std::uint32_t refined(std::uint32_t rank, const double* level, double value) {
  Word below = 0;
  for (std::size_t first = 0; first < kCutsPerNode; first += kDoubles) {
    below |= bits_above(splat(value), load(level + (rank * kCutsPerNode) + first)) << first;
  }
  return (rank * (kCutsPerNode + 1)) + __builtin_ctzll(below + 1);
}

inline std::uint8_t bin_of(double value, std::uint32_t rank, std::size_t plane) {
  const auto bin = static_cast<std::int32_t>(rank) - static_cast<std::int32_t>(plane * kPlaneRanks);
  return __builtin_isnan(value) ? kGapBin : lesser<std::int32_t>(greater(bin, 0), kGapBin - 1);
}

void bin_column(const CutColumn& column, const double* cuts, const double* rows, std::size_t width,
                std::size_t count, std::uint8_t* planes) {
  std::array<double, kBlockRows> values;
  std::array<std::uint32_t, kBlockRows> ranks{};
  for (std::size_t row = 0; row < count; ++row) values[row] = rows[(row * width) + column.column];
  const double* level = cuts + column.first_cut;
  for (std::size_t left = column.levels, size = kCutsPerNode; left > 0; --left) {
    for (std::size_t row = 0; row < count; ++row) {
      ranks[row] = refined(ranks[row], level, values[row]);
    }
    level += size;
    size *= kCutsPerNode + 1;
  }
  planes += column.first_plane * kBlockRows;
  for (std::size_t plane = 0; plane < column.planes; ++plane, planes += kBlockRows) {
    for (std::size_t row = 0; row < count; ++row) {
      planes[row] = bin_of(values[row], ranks[row], plane);
    }
    std::memset(planes + count, 0, kBlockRows - count);
  }
}

void bin_row(const CutColumn* columns, std::size_t count, const double* cuts, const double* row,
             std::uint8_t* bins) {
  for (const CutColumn* column = columns; column != columns + count; ++column) {
    const double value = row[column->column];
    const double* level = cuts + column->first_cut;
    std::uint32_t rank = 0;
    for (std::size_t left = column->levels, size = kCutsPerNode; left > 0; --left) {
      rank = refined(rank, level, value);
      level += size;
      size *= kCutsPerNode + 1;
    }
    for (std::size_t plane = 0; plane < column->planes; ++plane) {
      *bins++ = bin_of(value, rank, plane);
    }
  }
}

template <bool Symmetric>
Bytes after_step(Bytes held, Bytes shifted, Bytes limit, Bytes from, Bytes to) {
  const auto in_range = SignedBytes(shifted) < SignedBytes(limit);
  if constexpr (Symmetric) return in_range ? held + to : held;
  // Exits only grow, so the last operation needs no mask.
  return greater(held, held == from ? (in_range ? to : Bytes{}) : Bytes{});
}

template <bool Symmetric>
void take_steps(const CrownStep* step, const CrownStep* end, const std::uint8_t* planes,
                std::uint8_t* exits) {
  Bytes held[4] = {};
  for (; step != end; ++step) {
    const std::uint8_t* bins = planes + (step->plane * kBlockRows);
    const Bytes limit = Bytes{} + static_cast<std::uint8_t>(step->limit);
#pragma GCC unroll 4
    for (Bytes& some : held) {
      some = after_step<Symmetric>(some, load_bytes(bins) + step->shift, limit,
                                   Bytes{} + step->from, Bytes{} + step->to);
      bins += sizeof some;
    }
  }
#pragma GCC unroll 4
  for (const Bytes some : held) {
    std::memcpy(exits, &some, sizeof some);
    exits += sizeof some;
  }
}

void descend(const Crown<CrownStep>& crown, const std::uint8_t* planes, std::size_t rows,
             std::uint8_t* exits) {
  const auto take = crown.is_symmetric ? take_steps<true> : take_steps<false>;
  for (std::size_t first = 0; first < rows; first += 4 * sizeof(Bytes)) {
    take(crown.begin, crown.end, planes + first, exits + first);
  }
}

#if LPDCS_VECTOR_BYTES == 16
constexpr std::nullptr_t descend_abreast = nullptr;
#else
// Picks from sixteen bytes by the low four bits of each place.
inline Bytes pick_bytes(const std::uint8_t* table, Bytes places) {
  const __m128i sixteen = _mm_loadu_si128(reinterpret_cast<const __m128i*>(table));
#if LPDCS_VECTOR_BYTES == 64
  return Bytes(_mm512_shuffle_epi8(_mm512_maskz_broadcast_i32x4(-1, sixteen), __m512i(places)));
#else
  return Bytes(_mm256_shuffle_epi8(_mm256_broadcastsi128_si256(sixteen), __m256i(places)));
#endif
}

template <bool Symmetric>
Bytes take_steps_abreast(const StepsAbreast* step, const StepsAbreast* end, std::size_t lane,
                         const std::uint8_t* bins, std::size_t planes) {
  Bytes held{};
  for (; step != end; ++step) {
    const Bytes plane = load_bytes(&step->plane[lane]);
    Bytes own = pick_bytes(bins, plane & 15);
    Bytes sixteens = plane & 240;
    for (std::size_t first = 16; first < planes; first += 16) {
      sixteens -= 16;
      own = sixteens == 0 ? pick_bytes(bins + first, plane & 15) : own;
    }
    held = after_step<Symmetric>(held, own + load_bytes(&step->shift[lane]),
                                 load_bytes(&step->limit[lane]), load_bytes(&step->from[lane]),
                                 load_bytes(&step->to[lane]));
  }
  return held;
}

void descend_abreast(const Crown<StepsAbreast>& crowns, const std::uint8_t* bins,
                     std::size_t planes, std::uint8_t* exits) {
  const auto take = crowns.is_symmetric ? take_steps_abreast<true> : take_steps_abreast<false>;
  for (std::size_t lane = 0; lane < kTreesAbreast; lane += sizeof(Bytes)) {
    const Bytes held = take(crowns.begin, crowns.end, lane, bins, planes);
    std::memcpy(exits + lane, &held, sizeof held);
  }
}
#endif

inline void add_to(double* sums, Doubles terms, bool rounds) {
  const Doubles sum = load(sums) + terms;
  store(sums, rounds ? rounded_to_float(sum) : sum);
}

#if LPDCS_VECTOR_BYTES == 64
template <class Vector>
Keys pick(Vector first, Keys places, Vector second) {
  return Keys(_mm512_permutex2var_epi32(__m512i(first), __m512i(places), __m512i(second)));
}

// A small table fits in registers, where picking from it is faster than loading. The low and the
// high halves of its doubles are picked apart, since that takes sixteen rows at a time.
template <std::size_t Size>
void add_few_leaves(const double* leaves, const std::uint8_t* exits, std::size_t rows, bool rounds,
                    double* sums) {
  const Keys lanes = lane_numbers(kEachLane);
  Keys halves[2][Size / 16];
  for (std::uint32_t half = 0; half < 2; ++half) {
    for (std::size_t at = 0; at < Size; at += 16) {
      halves[half][at / 16] = pick(load(leaves + at), (2 * lanes) + half, load(leaves + at + 8));
    }
  }
  const Keys woven = (lanes / 2) + (16 * (lanes % 2));
  for (std::size_t row = 0; row < rows; row += 16) {
    const auto places = Keys(_mm512_maskz_cvtepu8_epi32(
        -1, _mm_loadu_si128(reinterpret_cast<const __m128i*>(exits + row))));
    Keys picked[2];
    for (std::size_t half = 0; half < 2; ++half) {
      picked[half] = pick(halves[half][0], places, halves[half][1]);
      if constexpr (Size == 64) {
        picked[half] = places < 32 ? picked[half] : pick(halves[half][2], places, halves[half][3]);
      }
    }
    add_to(sums + row, Doubles(pick(picked[0], woven, picked[1])), rounds);
    add_to(sums + row + 8, Doubles(pick(picked[0], woven + 8, picked[1])), rounds);
  }
}
#endif

template <std::size_t... Lane>
Doubles leaves_at(const double* leaves, const std::uint8_t* exits,
                  std::index_sequence<Lane...> /*lanes*/) {
  return Doubles{leaves[exits[Lane]]...};
}

void add_leaves(const double* leaves, [[maybe_unused]] std::size_t leaf_count,
                const std::uint8_t* exits, std::size_t rows, bool rounds, double* sums) {
#if LPDCS_VECTOR_BYTES == 64
  if (leaf_count <= kLeafPadding) {
    (leaf_count <= 32 ? add_few_leaves<32> : add_few_leaves<64>)(leaves, exits, rows, rounds, sums);
    return;
  }
#endif
  for (std::size_t row = 0; row < rows; row += kDoubles) {
    add_to(sums + row, leaves_at(leaves, exits + row, std::make_index_sequence<kDoubles>()),
           rounds);
  }
}
