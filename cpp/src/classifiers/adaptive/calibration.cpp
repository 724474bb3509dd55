#include "classifiers/adaptive/calibration.hpp"

#include "core/numeric.hpp"

namespace lpdcs {
namespace {

constexpr std::size_t kMostErrors = 4000;

// One of the caller's rows, at a judged point.
struct Case {
  std::int32_t judged;
  double value;
  double weight;
  double error = 0;
};

// In an order that is not the caller's.
std::vector<Case> cases_at(std::span<const std::int32_t> judged, const GivenRows& given,
                           std::size_t stored_rows) {
  std::vector<std::int32_t> place(stored_rows, -1);
  for (std::int32_t i = 0; i < std::ssize(judged); ++i) place[judged[i]] = i;
  std::vector<Case> cases;
  for (std::size_t row = 0; row < given.values.size(); ++row) {
    const std::int32_t stored = given.place_of_row[row];
    if (stored < 0 || place[stored] < 0) continue;
    cases.push_back({place[stored], given.values[row], given.facts.weight(row)});
  }
  std::ranges::sort(cases, {},
                    [](const Case& c) { return std::tuple(c.judged, c.value, c.weight); });
  return cases;
}

// Of the values at one judged point.
struct Within {
  double variance = 0;
  double weight = 0;
};

std::vector<Within> within_points(std::span<const Case> cases, std::span<const double> means) {
  std::vector<Within> found(means.size());
  for (const Case& one : cases) {
    const double offset = one.value - means[one.judged];
    found[one.judged].variance += one.weight * offset * offset;
    found[one.judged].weight += one.weight;
  }
  constexpr double kRounding = 1e-20;
  for (auto& [variance, weight] : found) {
    variance = variance / weight > kRounding ? variance / weight : 0;
  }
  return found;
}

// The noise at a point, over the variance of its true mean around the experts' answer.
double learn_experts_rows(std::span<const double> totals, std::span<const double> misses,
                          std::span<const Within> within) {
  double noise = 0;
  double freedom = 1e-9;
  for (std::size_t i = 0; i < totals.size(); ++i) {
    noise += totals[i] * within[i].variance;
    freedom += totals[i] - 1;
  }
  noise /= freedom;
  double between = 0;
  for (std::size_t i = 0; i < totals.size(); ++i) {
    between += (misses[i] * misses[i]) - (noise / totals[i]);
  }
  between /= static_cast<double>(totals.size());
  // A few repeated rows should not decide it alone.
  const double least = 1 / (1 + freedom);
  constexpr double kMostRows = 1000;
  return std::clamp(noise / std::max(between, 1e-9), least, kMostRows + least);
}

std::vector<double> learn_spread_weights(const CrossValidation& validation,
                                         std::span<const Case> cases,
                                         std::span<const Within> within, const Run& run) {
  const std::size_t count = within.size();
  HeldOutScores sizes{Matrix(count, Scatter().size()), Scatter().size(), validation.scores.labels,
                      std::vector<double>(count), validation.scores.weights};
  for (std::size_t i = 0; i < count; ++i) {
    std::ranges::copy(validation.scatters[i], sizes.scores[i]);
  }
  double mean = 0;
  for (const Case& one : cases) {
    const double part = one.error * one.weight / within[one.judged].weight;
    sizes.values[one.judged] += part;
    mean += part / static_cast<double>(count);
  }
  const Stack stack = learn_stack(sizes, row_numbers(sizes.experts), nullptr, run);
  // Neighbors that happen to agree promise only so much.
  constexpr double kLeastShare = 0.1;
  return {std::max(stack.offsets[0], (kLeastShare * mean) + 1e-12), stack.weights[0],
          stack.weights[1]};
}

// Equally likely errors, as many as the cases are worth.
std::vector<double> quantiles_of(std::vector<Case> cases, std::size_t most) {
  std::ranges::sort(cases, {}, [](const Case& c) { return std::pair(c.error, c.weight); });
  double total = 0;
  for (const Case& one : cases) total += one.weight;
  double squares = 0;
  for (const Case& one : cases) squares += (one.weight / total) * (one.weight / total);
  const double count = std::min(std::round(1 / squares), static_cast<double>(most));
  std::vector<double> errors;
  double passed = 0;
  for (const Case& one : cases) {
    passed += one.weight / total;
    while (static_cast<double>(errors.size()) + 0.5 < passed * count) errors.push_back(one.error);
  }
  return errors;
}

}  // namespace

std::vector<double> mean_values(const GivenRows& given, std::size_t stored_rows) {
  const std::vector<Case> cases = cases_at(row_numbers(stored_rows), given, stored_rows);
  std::vector<double> means(stored_rows);
  std::vector<double> weights(stored_rows);
  for (const Case& one : cases) {
    weights[one.judged] += one.weight;
    means[one.judged] += one.weight / weights[one.judged] * (one.value - means[one.judged]);
  }
  return means;
}

void calibrate(AdaptivePool::State& state, Quantity& quantity, const CrossValidation& validation,
               std::span<const std::int32_t> judged, const GivenRows& given, const Run& run) {
  quantity.spread_weights = {1, 0, 0};
  if (judged.empty()) return;
  const std::vector<double>& means = validation.scores.values;
  std::vector<Case> cases = cases_at(judged, given, state.rows.stored.size());
  const std::vector<Within> within = within_points(cases, means);
  std::vector<double> misses(judged.size());
  std::vector<double> totals(judged.size());
  for (std::size_t i = 0; i < judged.size(); ++i) {
    state.blend.sum(state.experts, Effort::full, validation.scores.scores[i], {&misses[i], 1});
    misses[i] -= means[i];
    totals[i] = state.rows.count(judged[i]);
  }
  double& experts_rows = state.blend.experts_rows;
  if (!state.rows.counts.empty()) experts_rows = learn_experts_rows(totals, misses, within);

  for (Case& one : cases) {
    const double own = means[one.judged] - one.value;
    const double total = totals[one.judged];
    const double plain = misses[one.judged] + own;
    // A row whose copies differ from it is predicted from them too, as an equal query would be.
    const bool has_others = within[one.judged].variance != 0 && total >= 2;
    one.error = std::abs(
        has_others ? ((experts_rows * plain) + (total * own)) / (experts_rows + total - 1) : plain);
  }
  quantity.spread_weights = learn_spread_weights(validation, cases, within, run);
  // Exact repeats are one new point, and then rows that will be predicted exactly. They may only
  // have been oversampled, so those count for little.
  constexpr double kMostRepeats = 0.1;
  double fresh = 0;
  double repeats = 0;
  for (Case& one : cases) {
    one.error /= quantity.expected_error(validation.scatters[one.judged]);
    const auto& [variance, weight] = within[one.judged];
    if (variance == 0 && given.facts.weights.empty()) {
      repeats += (totals[one.judged] - 1) / weight;
      one.weight /= weight;
    }
    fresh += one.weight;
  }
  const auto exact = static_cast<std::size_t>(std::min(repeats, kMostRepeats * fresh));
  cases.resize(cases.size() + exact, {0, 0, 1});
  quantity.errors = quantiles_of(std::move(cases), kMostErrors);
}

}  // namespace lpdcs
