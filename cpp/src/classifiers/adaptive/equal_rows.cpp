#include "classifiers/adaptive/equal_rows.hpp"

#include <array>

#include "core/numeric.hpp"

namespace lpdcs {
namespace {

// Calls visit(row) for the stored rows that equal the query, and returns whether there are any.
template <class Visit>
bool for_equal_rows(const CountedRows& rows, const LocalExperts& local, std::size_t query,
                    const double* point, const Visit& visit) {
  const std::uint64_t mark = rows.marks.empty() ? 0 : mark_of({point, rows.stored.points.width});
  bool has_any = false;
  for (std::size_t label = 0; label < rows.stored.targets.classes; ++label) {
    for (const auto& [squared_distance, row] : local.found(query, label)) {
      if (rows.marks.empty() && squared_distance != 0) break;
      if (!rows.marks.empty() && rows.marks[row] != mark) continue;
      visit(row);
      has_any = true;
    }
  }
  return has_any;
}

// The counts of a point that classes share also hold close to it, and fade out at half the distance
// of the next point.
void add_nearby_counts(const CountedRows& rows, const LocalExperts& local, std::size_t query,
                       std::span<double> votes) {
  double nearest = kInfinity;
  for (std::size_t label = 0; label < votes.size(); ++label) {
    nearest = std::min(nearest, local.found(query, label)[0].squared_distance);
  }
  double next = kInfinity;
  for (std::size_t label = 0; label < votes.size(); ++label) {
    const std::span<const Neighbor> near = local.found(query, label);
    const std::size_t other = near[0].squared_distance == nearest ? 1 : 0;
    if (other < near.size()) next = std::min(next, near[other].squared_distance);
  }
  const double closeness = std::max(1 - (4 * nearest / next), 0.0);  // Both are squared.
  for (std::size_t label = 0; label < votes.size(); ++label) {
    const auto [squared_distance, row] = local.found(query, label)[0];
    if (squared_distance == nearest && rows.counts[row] < rows.totals[row]) {
      votes[label] += closeness * closeness * rows.counts[row];
    }
  }
}

}  // namespace

void mix_in_counts(const CountedRows& rows, double experts_rows, const LocalExperts& local,
                   std::size_t query, const double* point, std::span<double> probabilities) {
  for (double& share : probabilities) share *= experts_rows;
  const auto add = [&](std::int32_t row) {
    probabilities[rows.stored.targets[row]] += rows.counts[row];
  };
  if (!for_equal_rows(rows, local, query, point, add)) {
    add_nearby_counts(rows, local, query, probabilities);
  }
  normalize(probabilities);
}

double mix_in_mean(const LocalExperts::Inputs& inputs, double experts_rows,
                   const LocalExperts& local, std::size_t query, const double* point,
                   double value) {
  double count = experts_rows;
  for_equal_rows(inputs.rows, local, query, point, [&](std::int32_t row) {
    count += inputs.rows.counts[row];
    value += (inputs.values[row] - value) * inputs.rows.counts[row] / count;
  });
  return value;
}

CountFit learn_from_counts(const CountedRows& rows, std::span<const std::int32_t> judged,
                           std::span<const double> stands_for, const HeldOutScores& held_out,
                           const Stack& stack) {
  // The amounts tried are powers of two, on either side of the usual one.
  constexpr int kUsualPower = 1;
  constexpr int kPowers = 8;
  std::vector<double> chances(held_out.outputs());
  CountFit fit{0, std::vector<double>(judged.size())};
  std::vector<double> said(judged.size());
  for (std::size_t i = 0; i < judged.size(); ++i) {
    stack.sum(held_out.scores[i], chances);
    softmax(chances);
    said[i] = std::max(chances[held_out.labels[i]], 1e-9);
  }
  const auto gain = [&](std::size_t i, double amount) {
    const double count = rows.counts[judged[i]];
    const double total = rows.totals[judged[i]];
    if (total == 1) return 0.0;
    const double own = std::min(count, 1.0);
    return std::log((amount + ((count - own) / said[i])) / (amount + total - own));
  };
  const auto amount = [](int at) { return std::ldexp(1.0, kUsualPower + at - kPowers); };
  std::array<double, (2 * kPowers) + 1> log_posterior{};
  for (int at = 0; at < std::ssize(log_posterior); ++at) {
    // A few repeated rows should not decide it alone.
    log_posterior[at] = -std::abs(at - kPowers);
    for (std::size_t i = 0; i < judged.size(); ++i) {
      log_posterior[at] += rows.counts[judged[i]] * stands_for[i] * gain(i, amount(at));
    }
  }
  fit.experts_rows = amount(static_cast<int>(argmax(log_posterior.data(), log_posterior.size())));
  for (std::size_t i = 0; i < judged.size(); ++i) fit.gains[i] = gain(i, fit.experts_rows);
  return fit;
}

}  // namespace lpdcs
