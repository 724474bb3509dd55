// Sums in which each lane adds its own terms in order, so the vector width changes no bit.

template <std::size_t Vectors>
struct Sums {
  static constexpr std::size_t kWidth = Vectors * kDoubles;
  Doubles part[Vectors] = {};

  void combine(const double* rows, std::size_t stride, const double* weights, std::size_t count,
               std::size_t weight_stride = 1) {
    for (std::size_t row = 0; row < count; ++row, rows += stride, weights += weight_stride) {
      for (std::size_t v = 0; v < Vectors; ++v) {
        part[v] += load(rows + (v * kDoubles)) * *weights;
      }
    }
  }
};

// Calls visit(Sums<N>(), first) over whole vectors of [0, width), and returns where it stopped.
template <class Visit>
[[gnu::always_inline]] inline std::size_t in_blocks(std::size_t width, const Visit& visit) {
  std::size_t first = 0;
  for (; first + Sums<4>::kWidth <= width; first += Sums<4>::kWidth) visit(Sums<4>(), first);
  switch ((width - first) / kDoubles) {
    case 3:
      visit(Sums<3>(), first);
      break;
    case 2:
      visit(Sums<2>(), first);
      break;
    case 1:
      visit(Sums<1>(), first);
      break;
    default:
      break;
  }
  return width / kDoubles * kDoubles;
}

void combine_rows(const double* rows, std::size_t stride, const double* weights, std::size_t count,
                  std::size_t width, double* out) {
  const auto fill = [&](auto sums, std::size_t first) {
    sums.combine(rows + first, stride, weights, count);
    for (std::size_t v = 0; v * kDoubles < sums.kWidth; ++v) {
      store(out + first + (v * kDoubles), sums.part[v]);
    }
  };
  if (width >= kDoubles) {
    // A last, overlapping vector covers the remainder.
    if (in_blocks(width, fill) < width) fill(Sums<1>(), width - kDoubles);
    return;
  }
  for (std::size_t column = 0; column < width; ++column) {
    double sum = 0;
    for (std::size_t row = 0; row < count; ++row) {
      sum += rows[(row * stride) + column] * weights[row];
    }
    out[column] = sum;
  }
}

void positive_side(const double* rows, std::size_t stride, const double* weights, std::size_t count,
                   std::size_t width, double bias, Word* out) {
  for (std::size_t start = 0; start < width; start += kWordBits) {
    Word bits = 0;
    const std::size_t span = round_up(std::min(width - start, kWordBits), kDoubles);
    in_blocks(span, [&](auto sums, std::size_t first) {
      sums.combine(rows + start + first, stride, weights, count);
      for (std::size_t v = 0; v * kDoubles < sums.kWidth; ++v) {
        bits |= bits_above(sums.part[v] + bias, Doubles{}) << (first + (v * kDoubles));
      }
    });
    *out++ = bits;
  }
}

std::size_t mean_of_rows(const double* rows, std::size_t stride, const Word* chosen,
                         std::size_t words, double* out) {
  std::size_t count = 0;
  for (std::size_t word = 0; word < words; ++word) count += __builtin_popcountll(chosen[word]);
  if (count == 0) return 0;
  in_blocks(stride, [&](auto sums, std::size_t first) {
    for (std::size_t word = 0; word < words; ++word) {
      for (Word left = chosen[word]; left != 0; left &= left - 1) {
        const double* row = rows + (((word * kWordBits) + __builtin_ctzll(left)) * stride) + first;
        for (std::size_t v = 0; v * kDoubles < sums.kWidth; ++v) {
          sums.part[v] += load(row + (v * kDoubles));
        }
      }
    }
    for (std::size_t v = 0; v * kDoubles < sums.kWidth; ++v) {
      store(out + first + (v * kDoubles), sums.part[v] / static_cast<double>(count));
    }
  });
  return count;
}

template <bool Squared>
void distances(const double* rows, std::size_t stride, const double* point, std::size_t count,
               std::size_t width, double* out) {
  in_blocks(width, [&](auto sums, std::size_t first) {
    for (std::size_t row = 0; row < count; ++row) {
      for (std::size_t v = 0; v * kDoubles < sums.kWidth; ++v) {
        const Doubles gap = load(rows + (row * stride) + first + (v * kDoubles)) - point[row];
        sums.part[v] += Squared ? gap * gap : Doubles(Words(gap) & (~Word{0} >> 1));
      }
    }
    for (std::size_t v = 0; v * kDoubles < sums.kWidth; ++v) {
      store(out + first + (v * kDoubles), sums.part[v]);
    }
  });
}

double long_dot(const double* first, const double* second, std::size_t count) {
  Sums<kPadding / kDoubles> sums;
  for (std::size_t at = 0; at < count; at += kPadding) {
    for (std::size_t v = 0; v * kDoubles < kPadding; ++v) {
      sums.part[v] += load(first + at + (v * kDoubles)) * load(second + at + (v * kDoubles));
    }
  }
  double total = 0;
  for (std::size_t i = 0; i < kPadding; ++i) total += sums.part[i / kDoubles][i % kDoubles];
  return total;
}

// Replaces each x by exp(-x) = 2^n exp(r) with |r| <= ln(2) / 2, where a Taylor series converges
// quickly. The vectors take each step together, since one alone would wait on its own last step.
template <std::size_t Count>
[[gnu::always_inline]] inline void decay_together(Doubles (&x)[Count]) {
  constexpr double kNegligible = 460;
  constexpr double kRounder = 0x1.8p52;  // Adding it leaves the nearest integer in the low bits.
  static constexpr std::array kEvenTerms{1 / 3628800., 1 / 40320., 1 / 720., 1 / 24., 1 / 2., 1.};
  static constexpr std::array kOddTerms{1 / 39916800., 1 / 362880., 1 / 5040.,
                                        1 / 120.,      1 / 6.,      1.};
  Doubles rounded[Count];
  Doubles r[Count];
  Doubles even[Count];
  Doubles odd[Count];
  for (std::size_t i = 0; i < Count; ++i) {
    const Doubles power = -lesser(x[i], splat(kNegligible));
    rounded[i] = (power * std::numbers::log2e) + kRounder;
    const Doubles n = rounded[i] - kRounder;
    r[i] = (power - (n * 0x1.62e42feep-1)) - (n * 0x1.a39ef35793c76p-33);
    even[i] = splat(1. / 479001600);
    odd[i] = splat(1. / 6227020800);
  }
#pragma GCC unroll 1
  for (std::size_t term = 0; term < kEvenTerms.size(); ++term) {
    for (std::size_t i = 0; i < Count; ++i) {
      const Doubles square = r[i] * r[i];
      even[i] = (even[i] * square) + kEvenTerms[term];
      odd[i] = (odd[i] * square) + kOddTerms[term];
    }
  }
  for (std::size_t i = 0; i < Count; ++i) {
    const auto value = Doubles(Words(even[i] + (odd[i] * r[i])) + (Words(rounded[i]) << 52));
    x[i] = x[i] < kNegligible ? value : Doubles{};
  }
}

void decay(double* values, std::size_t count, double rate) {
  const std::size_t done = in_blocks(count, [&](auto block, std::size_t first) {
    for (std::size_t v = 0; v * kDoubles < block.kWidth; ++v) {
      block.part[v] = load(values + first + (v * kDoubles)) * rate;
    }
    decay_together(block.part);
    std::memcpy(values + first, block.part, sizeof block.part);
  });
  for (std::size_t i = done; i < count; ++i) {
    Doubles alone[] = {splat(values[i] * rate)};
    decay_together(alone);
    values[i] = alone[0][0];
  }
}
