#include "selection/choosers.hpp"

#include <algorithm>
#include <cmath>

#include "core/numeric.hpp"
#include "core/random.hpp"
#include "selection/diversity.hpp"

namespace lpdcs {
namespace {

using Ranking = std::span<std::pair<double, std::int32_t>>;

double highest(const Evidence& evidence, const double* competences) {
  return competences[argmax(competences, evidence.members())];
}

// Then the region says nothing in favor of any member.
bool all_failed(const Evidence& evidence, const double* competences) {
  const Verdicts& verdicts = evidence.judged(evidence.region);
  for (std::size_t m = 0; m < evidence.members(); ++m) {
    if (competences[m] == kPruned) continue;
    if (competences[m] != 0 || count_bits(verdicts.hits[m], verdicts.words) != 0) return false;
  }
  return true;
}

// The draw depends on the seed and the row alone, never on the row's place in a batch.
std::size_t draw(const Evidence& evidence, std::size_t limit) {
  Random random(evidence.options.seed);
  for (std::size_t f = 0; f < evidence.set.points.width; ++f) {
    random.mix(std::bit_cast<std::uint64_t>(evidence.point[f] + 0.0));
  }
  return random.below(limit);
}

void above(double usual, const Evidence& evidence, const double* competences, double* weights) {
  const double threshold = evidence.options.selection_threshold.value_or(usual);
  const Mode mode = evidence.options.mode;
  const double best = highest(evidence, competences);
  const double floor = mode == Mode::weighting || best <= threshold ? kPruned : threshold;
  const bool weighted = mode != Mode::selection && best > 0;
  for (std::size_t m = 0; m < evidence.members(); ++m) {
    const double weight = weighted ? std::max(competences[m], 0.0) : 1;
    weights[m] = competences[m] > floor ? weight : 0;
  }
}

// Entries are (-score, member), so that the natural order puts the best first.
Ranking keep_best(Ranking ranking, double count) {
  const std::size_t kept =
      std::clamp<std::size_t>(static_cast<std::size_t>(count), 1, ranking.size());
  std::nth_element(ranking.begin(), ranking.begin() + static_cast<std::ptrdiff_t>(kept - 1),
                   ranking.end());
  return ranking.first(kept);
}

Ranking top_share(const Evidence& evidence, const double* competences) {
  auto& ranking = evidence.memory.ranking;
  ranking.clear();
  for (std::size_t m = 0; m < evidence.members(); ++m) {
    if (competences[m] != kPruned) ranking.emplace_back(-competences[m], m);
  }
  return keep_best(ranking,
                   static_cast<double>(evidence.members()) * evidence.options.pct_accuracy);
}

}  // namespace

void pick_one(const Evidence& evidence, const double* competences, double* weights) {
  const std::size_t first = argmax(competences, evidence.members());
  const double best = competences[first];
  if (best == 0 && all_failed(evidence, competences)) return;
  const Pick pick = evidence.options.selection_method;
  if (pick == Pick::best) {
    weights[first] = 1;
  } else if (pick == Pick::all) {
    all_of_the_best(evidence, competences, weights);
  } else {
    const double margin = pick == Pick::diff ? evidence.options.diff_thresh : 0;
    auto& candidates = evidence.memory.ranking;
    candidates.resize(evidence.members());
    std::size_t count = 0;
    for (std::size_t m = 0; m < evidence.members(); ++m) {
      candidates[count].second = static_cast<std::int32_t>(m);
      count += best - competences[m] < std::max(margin, 0x1p-1022) ? 1 : 0;
    }
    weights[candidates[draw(evidence, count)].second] = 1;
  }
}

void all_of_the_best(const Evidence& evidence, const double* competences, double* weights) {
  const double best = highest(evidence, competences);
  for (std::size_t m = 0; m < evidence.members(); ++m) weights[m] = competences[m] == best ? 1 : 0;
}

void weigh_by_competence(const Evidence& evidence, const double* competences, double* weights) {
  for (std::size_t m = 0; m < evidence.members(); ++m) weights[m] = std::max(competences[m], 0.0);
}

void above_chance(const Evidence& evidence, const double* competences, double* weights) {
  above(1 / static_cast<double>(evidence.set.targets.classes), evidence, competences, weights);
}

void above_zero(const Evidence& evidence, const double* competences, double* weights) {
  above(0, evidence, competences, weights);
}

void above_half(const Evidence& evidence, const double* competences, double* weights) {
  above(0.5, evidence, competences, weights);
}

void pick_or_threshold(const Evidence& evidence, const double* competences, double* weights) {
  (evidence.options.selection_threshold ? above_zero : pick_one)(evidence, competences, weights);
}

void most_competent(const Evidence& evidence, const double* competences, double* weights) {
  if (highest(evidence, competences) == 0 && all_failed(evidence, competences)) return;
  for (const auto& entry : top_share(evidence, competences)) weights[entry.second] = 1;
}

void accurate_and_diverse(const Evidence& evidence, const double* competences, double* weights) {
  if (highest(evidence, competences) == 0 && all_failed(evidence, competences)) return;
  const SelectionOptions& options = evidence.options;
  const Ranking accurate = top_share(evidence, competences);
  const PoolDiversity diversity(evidence.judged(evidence.region), options.metric,
                                evidence.memory.per_row.data());
  for (auto& [cost, member] : accurate) {
    cost = options.more_diverse ? -diversity.of(member) : diversity.of(member);
  }
  const double count = std::ceil(static_cast<double>(evidence.members()) * options.pct_diversity);
  for (const auto& entry : keep_best(accurate, count)) weights[entry.second] = 1;
}

}  // namespace lpdcs
