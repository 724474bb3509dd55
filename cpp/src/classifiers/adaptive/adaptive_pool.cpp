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
  LocalExperts local;
};

std::unique_ptr<const AdaptivePool::State> checked(
    std::unique_ptr<const AdaptivePool::State> state) {
  state->rows.check();
  const StoredRows& stored = state->rows.stored;
  const std::vector<std::size_t> sizes = stored.targets.class_sizes();
  require(std::count(sizes.begin(), sizes.end(), 0) == 0, "the classes do not fit the rows");
  state->space.check(stored.points.width);
  state->experts.check();
  state->trend.check(stored.points.width, sizes.size());
  state->blend.check(sizes.size());
  return state;
}

// Where a query is a stored point, no geometry can add to the counts of the classes there. Those of
// a repeated point also hold close to it, and fade out at half the distance of the next point.
void add_counts(const AdaptivePool::State& state, const LocalExperts& local, std::size_t query,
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
  const double closeness = nearest == 0 ? 1 : std::max(1 - (4 * nearest / next), 0.0);
  for (std::size_t label = 0; label < votes.size(); ++label) {
    const Neighbor first = local.found(query, label)[0];
    votes[label] *= state.blend.experts_rows;
    if (first.squared_distance == nearest && (nearest == 0 || state.rows.totals[first.row] > 1)) {
      votes[label] += closeness * closeness * state.rows.counts[first.row];
    }
  }
}

}  // namespace

AdaptivePool::AdaptivePool(AdaptiveOptions options, std::unique_ptr<const State> state,
                           std::optional<ClassIndexes> trees)
    : options_(std::move(options)),
      state_(checked(std::move(state))),
      trees_(trees ? std::move(*trees)
                   : ClassIndexes(state_->rows.stored.points, state_->rows.stored.targets, Run{})) {
}

Value AdaptivePool::state() const { return to_value(*state_); }

TilePlan AdaptivePool::plan() const {
  return {trees_[0].queries_per_step(classes() * state_->experts.class_rows),
          rows().points.cells.size()};
}

void AdaptivePool::classify(const Tile& tile) const {
  const auto& [counted, space, experts, trend, blend] = *state_;
  const LocalExperts::Sources sources{experts, counted, trees_};
  const Scratch<QueryMemory> memory;
  for (Matrix* table : {&memory->ranks, &memory->blended, &memory->points}) {
    table->reshape(tile.size(), counted.stored.points.width);
  }
  memory->queries.resize(tile.size());
  memory->terms.resize(trend.terms());
  memory->scores.resize(classes() * experts.size());
  for (std::size_t row = 0; row < tile.size(); ++row) {
    std::copy_n(tile.points[row], memory->points.width, memory->points[row]);
    memory->queries[row] = memory->points[row];
  }
  space.place(memory->points[0], tile.size(),
              {memory->ranks[0], memory->blended[0], memory->points[0]});
  memory->local.search(sources, memory->queries, false);

  double* scores = memory->scores.data();
  for (std::size_t row = 0; row < tile.size(); ++row) {
    const std::span<double> votes = tile.votes.row(row);
    const double reach = memory->local.measure(sources, row, memory->points[row], scores);
    trend.score(memory->blended[row], memory->ranks[row], memory->terms.data(), votes.data());
    place_trend(experts, votes, scores);
    blend.normalize(experts, reach, memory->scores);
    blend.probabilities(experts, scores, votes);
    if (!counted.counts.empty()) add_counts(*state_, memory->local, row, votes);
    for (std::size_t label = 0; label < blend.class_factors.size(); ++label) {
      votes[label] *= blend.class_factors[label];
    }
    if (tile.explanations != nullptr) report(memory->local, row, scores, tile.explanations[row]);
  }
}

void AdaptivePool::report(const LocalExperts& local, std::size_t query, const double* scores,
                          Explanation& explanation) const {
  explanation.route = Route::experts;
  std::vector<Neighbor> nearest;
  for (std::size_t label = 0; label < classes(); ++label) {
    std::vector<std::int32_t>& numbers = explanation.neighborhoods.emplace_back();
    for (const Neighbor& neighbor : local.found(query, label)) {
      numbers.push_back(rows().row_numbers[neighbor.row]);
      nearest.push_back(neighbor);
    }
  }
  std::sort(nearest.begin(), nearest.end());
  nearest.resize(std::min(nearest.size(), kReportedNeighbors));
  report_neighbors(nearest, rows(), explanation);
  std::vector<double> by_class(classes());
  for (const Neighbor& neighbor : nearest) {
    by_class[rows().targets[neighbor.row]] += state_->rows.count(neighbor.row);
  }
  explanation.hardness = share_outside_largest(by_class);

  // An expert's competence is its margin between the two classes it likes best.
  const Experts& experts = state_->experts;
  std::vector<double> shares;
  shares.reserve(experts.list.size());
  for (const Expert& expert : experts.list) shares.push_back(expert.weight);
  normalize(shares);
  for (std::size_t expert = 0; expert < experts.size(); ++expert) {
    for (std::size_t label = 0; label < classes(); ++label) {
      by_class[label] = scores[(label * experts.size()) + expert];
    }
    const std::size_t vote = argmax(by_class.data(), classes());
    const double best = std::exchange(by_class[vote], -kInfinity);
    const double margin = classes() > 1 ? best - by_class[argmax(by_class.data(), classes())] : 0;
    explanation.members.push_back({static_cast<ClassIndex>(vote), margin, shares[expert], false});
  }
}

}  // namespace lpdcs
