#include "selection/diversity.hpp"

#include <algorithm>
#include <cmath>

namespace lpdcs {
namespace {

Agreement agreement_of(const Word* first_hits, const Word* second_hits, std::size_t rows) {
  const std::size_t words = words_for(rows);
  const double both = count_common(first_hits, second_hits, words);
  const double first = count_bits(first_hits, words);
  const double second = count_bits(second_hits, words);
  return {both, first - both, second - both, static_cast<double>(rows) - first - second + both};
}

}  // namespace

double Agreement::q_statistic() const {
  const double alike = both * neither;
  const double unlike = only_first * only_second;
  return alike + unlike > 0 ? (alike - unlike) / (alike + unlike) : 0;
}

double Agreement::correlation() const {
  const double spread =
      (both + only_first) * (only_second + neither) * (both + only_second) * (only_first + neither);
  return spread > 0 ? ((both * neither) - (only_first * only_second)) / std::sqrt(spread) : 0;
}

double Agreement::error_ratio() const {
  return neither > 0 ? (only_first + only_second) / neither : kInfinity;
}

PoolDiversity::PoolDiversity(const Verdicts& verdicts, Diversity metric, double* scratch)
    : verdicts_(verdicts), metric_(metric), other_failures_(scratch) {
  if (metric != Diversity::double_fault) return;
  // Double faults need no pairs: a member shares each of its failures with all who fail that row.
  for (int row = 0; row < verdicts.rows; ++row) {
    int failures = 0;
    for (std::size_t m = 0; m < verdicts.members; ++m) {
      failures += has_bit(verdicts.hits[m], row) ? 0 : 1;
    }
    other_failures_[row] = failures - 1;
    total_failures_ += failures - 1;
  }
}

double PoolDiversity::of(std::size_t member) const {
  const Word* hits = verdicts_.hits[member];
  double sum = 0;
  if (metric_ == Diversity::double_fault) {
    for_each_bit(hits, verdicts_.words, [&](std::size_t row) { sum += other_failures_[row]; });
    return sum - total_failures_;
  }
  // Finite, so that sums stay comparable, yet above any sum of ordinary ratios.
  const double unbounded = static_cast<double>(verdicts_.members) * verdicts_.rows;
  const auto measure = [&](const Word* other) {
    const Agreement pair = agreement_of(hits, other, verdicts_.rows);
    return metric_ == Diversity::q_statistic ? -pair.q_statistic()
                                             : std::min(pair.error_ratio(), unbounded);
  };
  // Taking the member's own term out afterwards gives equal members exactly equal sums.
  for (std::size_t other = 0; other < verdicts_.members; ++other) {
    sum += measure(verdicts_.hits[other]);
  }
  return sum - measure(hits);
}

}  // namespace lpdcs
