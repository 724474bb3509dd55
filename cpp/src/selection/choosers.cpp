#include "selection/choosers.hpp"

#include <algorithm>
#include <cmath>
#include <limits>

#include "core/lookup.hpp"
#include "core/numeric.hpp"
#include "core/random.hpp"
#include "selection/diversity.hpp"

namespace lpdcs {
namespace {

using Candidates = std::span<RankedMember>;

double highest(const QueryContext& query, const double* competences) {
  return competences[argmax(competences, query.members())];
}

// Then the region says nothing in favor of any member. `best` is the highest competence.
bool all_failed(const QueryContext& query, const double* competences, double best) {
  if (best != 0) return false;
  const Verdicts& verdicts = query.judged(query.region);
  for (std::size_t m = 0; m < query.members(); ++m) {
    if (competences[m] == kPruned) continue;
    if (competences[m] != 0 || count_bits(verdicts.hits[m], verdicts.words) != 0) return false;
  }
  return true;
}

// The draw depends on the seed and the row alone, never on the row's place in a batch.
std::size_t draw(const QueryContext& query, std::size_t limit) {
  Random random(query.options.seed);
  for (std::size_t f = 0; f < query.set.points.width; ++f) {
    random.mix(bits_of(without_negative_zero(query.point[f])));
  }
  return random.below(limit);
}

void above(double usual, const QueryContext& query, const double* competences, double* weights) {
  const double threshold = query.options.selection_threshold.value_or(usual);
  const Mode mode = query.options.mode;
  const double best = highest(query, competences);
  const double floor = mode == Mode::weighting || best <= threshold ? kPruned : threshold;
  const bool weighted = mode != Mode::selection && best > 0;
  for (std::size_t m = 0; m < query.members(); ++m) {
    const double weight = weighted ? std::max(competences[m], 0.0) : 1;
    weights[m] = competences[m] > floor ? weight : 0;
  }
}

// At least one, in no order.
Candidates keep_best(Candidates candidates, double count) {
  const std::size_t kept =
      std::clamp<std::size_t>(static_cast<std::size_t>(count), 1, candidates.size());
  std::nth_element(candidates.begin(), candidates.begin() + static_cast<std::ptrdiff_t>(kept - 1),
                   candidates.end());
  return candidates.first(kept);
}

Candidates top_share(const QueryContext& query, const double* competences) {
  auto& candidates = query.memory.candidates;
  candidates.clear();
  for (std::size_t m = 0; m < query.members(); ++m) {
    if (competences[m] != kPruned) {
      candidates.push_back({-competences[m], static_cast<std::int32_t>(m)});
    }
  }
  return keep_best(candidates, static_cast<double>(query.members()) * query.options.pct_accuracy);
}

}  // namespace

void pick_one(const QueryContext& query, const double* competences, double* weights) {
  const std::size_t first = argmax(competences, query.members());
  const double best = competences[first];
  if (all_failed(query, competences, best)) return;
  const Pick pick = query.options.selection_method;
  if (pick == Pick::best) {
    weights[first] = 1;
  } else if (pick == Pick::all) {
    all_of_the_best(query, competences, weights);
  } else {
    // Never zero, so that the best are always within it.
    const double margin = std::max(pick == Pick::diff ? query.options.diff_thresh : 0,
                                   std::numeric_limits<double>::min());
    auto& candidates = query.memory.candidates;
    candidates.resize(query.members());
    std::size_t count = 0;
    for (std::size_t m = 0; m < query.members(); ++m) {
      candidates[count].member = static_cast<std::int32_t>(m);
      count += best - competences[m] < margin ? 1 : 0;
    }
    weights[candidates[draw(query, count)].member] = 1;
  }
}

void all_of_the_best(const QueryContext& query, const double* competences, double* weights) {
  const double best = highest(query, competences);
  for (std::size_t m = 0; m < query.members(); ++m) weights[m] = competences[m] == best ? 1 : 0;
}

void weigh_by_competence(const QueryContext& query, const double* competences, double* weights) {
  for (std::size_t m = 0; m < query.members(); ++m) weights[m] = std::max(competences[m], 0.0);
}

void above_chance(const QueryContext& query, const double* competences, double* weights) {
  above(1 / static_cast<double>(query.set.targets.classes), query, competences, weights);
}

void above_zero(const QueryContext& query, const double* competences, double* weights) {
  above(0, query, competences, weights);
}

void above_half(const QueryContext& query, const double* competences, double* weights) {
  above(0.5, query, competences, weights);
}

void pick_or_threshold(const QueryContext& query, const double* competences, double* weights) {
  (query.options.selection_threshold ? above_zero : pick_one)(query, competences, weights);
}

void most_competent(const QueryContext& query, const double* competences, double* weights) {
  if (all_failed(query, competences, highest(query, competences))) return;
  for (const RankedMember& kept : top_share(query, competences)) weights[kept.member] = 1;
}

void accurate_and_diverse(const QueryContext& query, const double* competences, double* weights) {
  if (all_failed(query, competences, highest(query, competences))) return;
  const SelectionOptions& options = query.options;
  const Candidates accurate = top_share(query, competences);
  const PoolDiversity diversity(query.judged(query.region), options.metric,
                                query.memory.per_row.data());
  for (auto& [cost, member] : accurate) {
    cost = options.more_diverse ? -diversity.of(member) : diversity.of(member);
  }
  const double count = std::ceil(static_cast<double>(query.members()) * options.pct_diversity);
  for (const RankedMember& kept : keep_best(accurate, count)) weights[kept.member] = 1;
}

}  // namespace lpdcs
