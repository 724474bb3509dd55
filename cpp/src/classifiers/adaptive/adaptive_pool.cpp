#include "classifiers/adaptive/adaptive_pool.hpp"

#include <algorithm>

#include "core/checks.hpp"
#include "core/numeric.hpp"

namespace lpdcs {
namespace {

constexpr std::size_t kReportedNeighbors = 7;

struct QueryMemory {
  Matrix ranks;
  Matrix blended;
  Matrix points;
  std::vector<const double*> queries;
  Buffer<double> terms;
  Buffer<double> scores;
  LocalExperts experts;
};

AdaptivePool::State checked(AdaptivePool::State state) {
  check_training_set(state.points, state.targets);
  const std::size_t width = state.points.width;
  const std::vector<std::size_t> sizes = state.targets.class_sizes();
  require(std::count(sizes.begin(), sizes.end(), 0) == 0 &&
              state.row_numbers.size() == state.points.count,
          "the classes do not fit the rows");
  state.scaler.check(width);
  state.space.check(width);
  state.trend.check(width, sizes.size());
  state.blend.check(sizes.size());
  return state;
}

}  // namespace

AdaptivePool::AdaptivePool(State state, const Run& run)
    : state_(checked(std::move(state))), trees_(state_.points, state_.targets, run) {}

TilePlan AdaptivePool::plan() const {
  return {trees_[0].queries_per_step(classes() * kScales.back()), &state_.scaler,
          state_.points.cells.size()};
}

void AdaptivePool::classify(const Tile& tile) const {
  const std::size_t width = state_.points.width;
  const Scratch<QueryMemory> memory;
  for (Matrix* table : {&memory->ranks, &memory->blended, &memory->points}) {
    table->reshape(tile.size(), width);
  }
  memory->queries.resize(tile.size());
  memory->terms.resize(state_.trend.terms());
  memory->scores.resize(classes() * kExperts);
  for (std::size_t row = 0; row < tile.size(); ++row) {
    state_.space.blend(tile.points[row], memory->ranks[row], memory->blended[row]);
    state_.space.weigh(memory->blended[row], memory->points[row]);
    memory->queries[row] = memory->points[row];
  }
  memory->experts.search(trees_, classes(), width, memory->queries, {});

  double* scores = memory->scores.data();
  for (std::size_t row = 0; row < tile.size(); ++row) {
    const std::span<double> votes = tile.votes.row(row);
    const double reach =
        memory->experts.measure(state_.points, state_.targets, row, memory->points[row], scores);
    state_.trend.score(memory->blended[row], memory->ranks[row], memory->terms.data(),
                       votes.data());
    for (std::size_t label = 0; label < classes(); ++label) {
      scores[(label * kExperts) + kTrendExpert] = votes[label];
    }
    state_.blend.normalize(reach, memory->scores);
    state_.blend.log_odds(scores, votes.data());
    softmax(votes);
    if (tile.explanations != nullptr) report(memory->experts, row, scores, tile.explanations[row]);
  }
}

void AdaptivePool::report(const LocalExperts& experts, std::size_t query, const double* scores,
                          Explanation& explanation) const {
  explanation.route = Route::experts;
  std::vector<Neighbor> nearest;
  for (std::size_t label = 0; label < classes(); ++label) {
    std::vector<std::int32_t>& rows = explanation.neighborhoods.emplace_back();
    for (const Neighbor& neighbor : experts.found(query, label)) {
      rows.push_back(state_.row_numbers[neighbor.row]);
      nearest.push_back(neighbor);
    }
  }
  std::sort(nearest.begin(), nearest.end());
  nearest.resize(std::min(nearest.size(), kReportedNeighbors));
  std::vector<double> by_class(classes());
  explanation.hardness = region_hardness(nearest, state_.targets, by_class);
  report_neighbors(nearest, explanation);
  for (std::int32_t& row : explanation.neighbors) row = state_.row_numbers[row];

  // An expert's competence is its margin between the two classes it likes best.
  std::vector<double> shares = state_.blend.weights;
  normalize(shares);
  for (std::size_t expert = 0; expert < kExperts; ++expert) {
    for (std::size_t label = 0; label < classes(); ++label) {
      by_class[label] = scores[(label * kExperts) + expert];
    }
    const std::size_t vote = argmax(by_class.data(), classes());
    const double best = std::exchange(by_class[vote], -kInfinity);
    const double margin = classes() > 1 ? best - by_class[argmax(by_class.data(), classes())] : 0;
    explanation.members.push_back({static_cast<ClassIndex>(vote), margin, shares[expert], false});
  }
}

}  // namespace lpdcs
