#include "selection/verdicts.hpp"

#include <algorithm>
#include <array>

namespace lpdcs {
namespace {

// The rows of one word that at least `needed` members agree on. Each row has a binary counter,
// sliced across words and preset to overflow at `needed`.
Word agreed_rows(const Verdicts& verdicts, std::size_t word, std::size_t needed) {
  const auto digits = static_cast<std::size_t>(std::bit_width(needed));
  const std::size_t preset = (std::size_t{1} << digits) - needed;
  std::array<Word, kWordBits> counter;  // NOLINT(*-member-init): only `digits` are used
  for (std::size_t d = 0; d < digits; ++d) counter[d] = ((preset >> d) & 1) != 0 ? ~Word{0} : 0;
  Word overflowed = 0;
  for (std::size_t m = 0; m < verdicts.members; ++m) {
    Word carry = verdicts.agrees[m][word];
    for (std::size_t d = 0; d < digits; ++d) {
      counter[d] ^= carry;
      carry &= ~counter[d];
    }
    overflowed |= carry;
  }
  return overflowed;
}

void behavior_accuracy(const Verdicts& verdicts, double threshold, double* competences) {
  const auto members = static_cast<double>(verdicts.members);
  auto needed = static_cast<std::size_t>(threshold * members);
  while (static_cast<double>(needed) / members <= threshold) ++needed;

  std::fill_n(competences, verdicts.members, 0.0);
  int similar = 0;
  for (std::size_t word = 0; word < verdicts.words; ++word) {
    const Word rows = agreed_rows(verdicts, word, needed);
    similar += count_bits(rows);
    for (std::size_t m = 0; m < verdicts.members; ++m) {
      competences[m] += count_bits(verdicts.hits[m][word] & rows);
    }
  }
  if (similar == 0) {
    overall_accuracy(verdicts, competences);
    return;
  }
  for (std::size_t m = 0; m < verdicts.members; ++m) competences[m] /= similar;
}

}  // namespace

void hit_count(const Verdicts& verdicts, double* competences) {
  for (std::size_t m = 0; m < verdicts.members; ++m) {
    competences[m] = count_bits(verdicts.hits[m], verdicts.words);
  }
}

void overall_accuracy(const Verdicts& verdicts, double* competences) {
  hit_count(verdicts, competences);
  for (std::size_t m = 0; m < verdicts.members; ++m) competences[m] /= verdicts.rows;
}

void class_accuracy(const Verdicts& verdicts, double* competences) {
  for (std::size_t m = 0; m < verdicts.members; ++m) {
    const double right = count_common(verdicts.hits[m], verdicts.agrees[m], verdicts.words);
    competences[m] = right / std::max(count_bits(verdicts.agrees[m], verdicts.words), 1);
  }
}

void accuracy_by(Method method, double threshold, const Verdicts& verdicts, double* competences) {
  if (method == Method::ola) {
    overall_accuracy(verdicts, competences);
  } else if (method == Method::lca) {
    class_accuracy(verdicts, competences);
  } else {
    behavior_accuracy(verdicts, threshold, competences);
  }
}

void leading_hits(const Verdicts& verdicts, double* competences) {
  for (std::size_t m = 0; m < verdicts.members; ++m) {
    const Word* hits = verdicts.hits[m];
    std::size_t word = 0;
    while (word + 1 < verdicts.words && hits[word] == ~Word{0}) ++word;
    competences[m] = static_cast<int>(word * kWordBits) + std::countr_one(hits[word]);
  }
}

}  // namespace lpdcs
