#include "classifiers/adaptive/blend.hpp"

#include <numeric>

#include "core/checks.hpp"

namespace lpdcs {
namespace {

constexpr double kFloorShare = 0.15;  // Of the mean reach.
constexpr double kLowestFloor = 1e-6;

}  // namespace

void Blend::learn_floor(std::span<const double> reaches) {
  const double total = std::accumulate(reaches.begin(), reaches.end(), 0.0);
  floor = reaches.empty()
              ? 1
              : kLowestFloor + (kFloorShare * total / static_cast<double>(reaches.size()));
}

void Blend::normalize(const Experts& experts, double reach, std::span<double> scores) const {
  const double unit = -1 / (reach + floor);
  for (std::size_t at = 0; at < experts.size(); ++at) {
    const Expert& expert = experts.list[at];
    if (expert.kind != ExpertKind::centroid) continue;
    for (std::size_t i = at; i < scores.size(); i += experts.size()) {
      scores[i] *= expert.gain * unit;
    }
  }
}

void Blend::sum(const Experts& experts, Effort effort, const double* scores,
                std::span<double> out) const {
  const auto weight = [effort](const Expert& expert) { return weight_of(expert, effort); };
  sum_scores(scores, experts.list, effort == Effort::quick ? quick_offsets : offsets, out, weight);
}

void Blend::check(const Experts& experts, std::size_t outputs) const {
  constexpr double kLargest = 1e50;
  const auto fits = [&](const std::vector<double>& list, std::size_t size, bool is_needed) {
    return (list.size() == size || (list.empty() && !is_needed)) && within_limits(list, kLargest);
  };
  const auto is_positive = [](double factor) { return factor > 0 && factor <= kMaxMagnitude; };
  require(floor >= kLowestFloor && fits(offsets, outputs, true) &&
              fits(quick_offsets, outputs, has_quick_answer()) && fits(prior, outputs, false) &&
              fits(usual_scores, outputs * experts.size(), false) && experts_rows >= 0 &&
              experts_rows <= kLargest &&
              (class_factors.empty() || class_factors.size() == outputs) &&
              std::ranges::all_of(class_factors, is_positive),
          "the blend does not fit the classes");
}

}  // namespace lpdcs
