#include "classifiers/adaptive/report.hpp"

#include "core/numeric.hpp"

namespace lpdcs {
namespace {

constexpr std::size_t kReportedNeighbors = 7;

std::vector<double> log_softmax(std::vector<double> logits) {
  const double largest = std::ranges::max(logits);
  double total = 0;
  for (const double logit : logits) total += std::exp(logit - largest);
  for (double& logit : logits) logit -= largest + std::log(total);
  return logits;
}

// Turns parts that add up to a change in log odds into parts of the change in probabilities. With
// the logarithmic mean of the two probabilities as the rate of exchange, nothing is left over.
void to_probabilities(std::span<const double> before, std::span<const double> after,
                      std::span<Part> parts) {
  std::vector<double> rates(before.size());
  for (std::size_t label = 0; label < rates.size(); ++label) {
    const double change = std::abs(after[label] - before[label]);
    rates[label] = std::exp(std::max(after[label], before[label])) *
                   (change == 0 ? 1 : -std::expm1(-change) / change);
  }
  const double total = std::accumulate(rates.begin(), rates.end(), 0.0);
  for (Part& part : parts) {
    const double common = dot(rates.data(), part.shares.data(), rates.size()) / total;
    for (std::size_t label = 0; label < rates.size(); ++label) {
      part.shares[label] = rates[label] * (part.shares[label] - common);
    }
  }
}

// An expert's competence is its margin between the two classes it likes best.
MemberReport opinion_of(std::vector<double> of_class, double share) {
  const std::size_t vote = argmax(of_class.data(), of_class.size());
  const double best = std::exchange(of_class[vote], -kInfinity);
  const double margin = of_class.size() > 1 ? best - std::ranges::max(of_class) : 0;
  return {static_cast<ClassIndex>(vote), margin, share, false};
}

// A version 1 model stores none.
std::vector<double> prior_of(const AdaptivePool::State& state) {
  if (!state.blend.prior.empty()) return state.blend.prior;
  const std::vector<std::size_t> sizes = state.rows.stored.targets.class_sizes();
  std::vector<double> shares(sizes.begin(), sizes.end());
  normalize(shares);
  return shares;
}

}  // namespace

void report_similar_rows(const AdaptivePool::State& state, const LocalExperts& local,
                         std::size_t query, Explanation& why) {
  const CountedRows& rows = state.rows;
  const StoredRows& stored = rows.stored;
  why.route = Route::experts;
  std::vector<Neighbor> nearest;
  for (std::size_t label = 0; label < stored.targets.classes; ++label) {
    std::vector<std::int32_t>& numbers = why.neighborhoods.emplace_back();
    for (const Neighbor& neighbor : local.found(query, label)) {
      numbers.push_back(stored.row_numbers[neighbor.row]);
      nearest.push_back(neighbor);
    }
  }
  std::sort(nearest.begin(), nearest.end());
  nearest.resize(std::min(nearest.size(), kReportedNeighbors));
  report_neighbors(nearest, stored, why);
  if (const std::optional<Quantity>& quantity = state.quantity) {
    why.neighbor_labels = {};
    why.neighbor_values.reserve(nearest.size());
    for (const Neighbor& neighbor : nearest) {
      why.neighbor_values.push_back(quantity->targets[neighbor.row]);
    }
  }
  std::vector<double> by_class(stored.targets.classes);
  for (const Neighbor& neighbor : nearest) {
    by_class[stored.targets[neighbor.row]] += rows.count(neighbor.row);
  }
  why.hardness = share_outside_largest(by_class);
}

// An expert's part is how far its score is from its usual one. What the usual scores and the
// offsets together add to the prior is shared by weight.
void report_experts(const AdaptivePool::State& state, Effort effort, std::span<const double> scores,
                    Explanation& why) {
  const Experts& experts = state.experts;
  why.prior = prior_of(state);
  const std::size_t outputs = why.prior.size();
  std::vector<double> before = why.prior;
  for (double& share : before) share = state.quantity ? share : std::log(std::max(share, 1e-300));
  std::vector<double> usual = state.blend.usual_scores;
  usual.resize(scores.size());
  std::vector<double> at_usual(outputs);
  std::vector<double> after(outputs);
  state.blend.sum(experts, effort, usual.data(), at_usual);
  state.blend.sum(experts, effort, scores.data(), after);

  std::vector<double> shares;
  shares.reserve(experts.size());
  for (const Expert& expert : experts.list) shares.push_back(weight_of(expert, effort));
  normalize(shares);
  std::vector<double> own(outputs);
  for (std::size_t at = 0; at < experts.size(); ++at) {
    const Expert& expert = experts.list[at];
    Part& part = why.parts.emplace_back(Part{expert.title(), {}});
    part.shares.reserve(outputs);
    for (std::size_t output = 0; output < outputs; ++output) {
      const std::size_t entry = (output * experts.size()) + at;
      own[output] = scores[entry];
      part.shares.push_back((weight_of(expert, effort) * (scores[entry] - usual[entry])) +
                            (shares[at] * (at_usual[output] - before[output])));
    }
    why.members.push_back(opinion_of(own, shares[at]));
    if (!state.quantity) continue;
    const double value = state.quantity->unit * own[0] / expert.gain;
    why.members.back().value = value + (expert.corrects ? 0 : state.quantity->center);
  }
  if (!state.quantity) to_probabilities(before, log_softmax(after), why.parts);
}

void report_change(const char* name, std::span<const double> answer, Explanation& why) {
  Part change{name, {answer.begin(), answer.end()}};
  for (std::size_t output = 0; output < answer.size(); ++output) {
    change.shares[output] -= why.prior[output];
    for (const Part& part : why.parts) change.shares[output] -= part.shares[output];
  }
  constexpr double kRounding = 1e-13;
  if (!within_limits(change.shares, kRounding)) why.parts.push_back(std::move(change));
}

void finish_report(const AdaptivePool::State& state, std::span<const double> last,
                   Explanation& why) {
  if (const std::optional<Quantity>& quantity = state.quantity) {
    why.prior[0] = quantity->restored(why.prior[0]);
    for (Part& part : why.parts) part.shares[0] *= quantity->unit;
  } else if (!state.blend.class_factors.empty()) {
    std::vector<double> shares(last.begin(), last.end());
    normalize(shares);
    report_change("class weights", shares, why);
  }
}

}  // namespace lpdcs
