#include "classifiers/adaptive/adaptive_pool.hpp"

#include <algorithm>

#include "classifiers/adaptive/equal_rows.hpp"
#include "classifiers/adaptive/report.hpp"
#include "core/checks.hpp"
#include "core/numeric.hpp"
#include "core/warmth.hpp"

namespace lpdcs {
namespace {

std::unique_ptr<const AdaptivePool::State> checked(
    std::unique_ptr<const AdaptivePool::State> state) {
  state->rows.check();
  const StoredRows& stored = state->rows.stored;
  const std::vector<std::size_t> sizes = stored.targets.class_sizes();
  require(std::count(sizes.begin(), sizes.end(), 0) == 0, "the classes do not fit the rows");
  state->space.check(stored.points.width);
  const Experts& experts = state->experts;
  experts.check();
  if (experts.has(ExpertKind::trend)) state->trend.check(stored.points.width, sizes.size());
  state->blend.check(experts, sizes.size());
  if (const std::optional<Quantity>& quantity = state->quantity) {
    require(sizes.size() == 1 && state->blend.class_factors.empty(), "a quantity has no classes");
    quantity->check(stored.size());
  }
  const std::size_t members = state->pool ? state->pool->members.size() : 0;
  for (const Expert& expert : experts.list) {
    require(expert.kind != ExpertKind::member || expert.member < members,
            "an expert is no member of the pool");
  }
  require(!state->pool || state->pool->classes.names.size() == sizes.size(),
          "the pool's classes are not those of y");
  return state;
}

}  // namespace

// One tile's way through the experts. Every row gets the quick answer, if there is one, and those
// that it leaves in doubt are searched.
class AdaptivePool::Pass {
 public:
  // With a `coverage` above zero, it gives intervals.
  Pass(const AdaptivePool& model, const Tile& tile, double coverage)
      : model_(model), state_(*model.state_), tile_(tile), coverage_(coverage) {}

  void run() {
    ask_global_experts();
    memory_.efforts.assign(tile_.size(), Effort::full);
    memory_.chosen.resize(tile_.size());
    std::iota(memory_.chosen.begin(), memory_.chosen.end(), 0);
    if (state_.blend.has_quick_answer()) answer_quickly();
    if (!memory_.chosen.empty()) search();
  }

 private:
  struct Memory {
    Matrix scores;
    Matrix ranks;
    Matrix unweighted;
    Matrix points;
    std::vector<Effort> efforts;
    std::vector<std::size_t> chosen;  // The rows of the tile that the next step is for.
    std::vector<const double*> queries;
    Buffer<double> terms;
    Buffer<double> trend;
    LocalExperts local;
    Warmth warmth;
  };

  std::size_t width() const { return state_.rows.stored.points.width; }

  void ask_global_experts() {
    memory_.scores.reset(tile_.size(), model_.classes() * state_.experts.size(), 0);
    if (model_.boosted_) {
      memory_.points.reshape(tile_.size(), width());
      for (std::size_t row = 0; row < tile_.size(); ++row) {
        std::copy_n(tile_.points[row], width(), memory_.points[row]);
      }
      score_with_trees(*model_.boosted_, state_.experts, memory_.points[0], tile_.size(),
                       memory_.scores);
    }
    if (model_.pool_ && state_.experts.has(ExpertKind::member)) {
      score_with_members(*model_.pool_, state_.experts,
                         {tile_.codes[0], tile_.schema, tile_.rows[0], tile_.host}, quantity_,
                         memory_.scores);
    }
  }

  // Takes the chosen rows into the rank space, which the trend and the search both read.
  void place_and_score_trend() {
    const std::size_t count = memory_.chosen.size();
    for (Matrix* table : {&memory_.ranks, &memory_.unweighted, &memory_.points}) {
      table->reshape(count, width());
    }
    for (std::size_t i = 0; i < count; ++i) {
      std::copy_n(tile_.points[memory_.chosen[i]], width(), memory_.points[i]);
    }
    state_.space.place(memory_.points[0], count,
                       {memory_.ranks[0], memory_.unweighted[0], memory_.points[0]});
    if (!state_.experts.has(ExpertKind::trend)) return;
    memory_.terms.resize(state_.trend.terms());
    memory_.trend.resize(model_.classes());
    for (std::size_t i = 0; i < count; ++i) {
      state_.trend.score(memory_.unweighted[i], memory_.ranks[i], memory_.terms.data(),
                         memory_.trend.data());
      state_.experts.place(ExpertKind::trend, 0, memory_.trend, memory_.scores[memory_.chosen[i]]);
    }
  }

  void answer_quickly() {
    if (model_.quick_needs_trend_) place_and_score_trend();
    // Explanations and intervals read the neighbors, and a thread's first query sizes its memory.
    const bool searches_all =
        tile_.explanations != nullptr || coverage_ != 0 ||
        (tile_.size() == 1 && memory_.warmth.take_first_query(model_.serial_));
    memory_.chosen.clear();
    for (std::size_t row = 0; row < tile_.size(); ++row) {
      const std::span<double> answer = blend(row, Effort::quick);
      if (quantity_ != nullptr || doubt_of(answer) < state_.blend.easy_doubt) {
        memory_.efforts[row] = Effort::quick;
      }
      if (searches_all || memory_.efforts[row] == Effort::full) {
        memory_.chosen.push_back(row);
      } else {
        finish(answer);
      }
    }
  }

  void search() {
    place_and_score_trend();
    memory_.queries.resize(memory_.chosen.size());
    for (std::size_t i = 0; i < memory_.chosen.size(); ++i) memory_.queries[i] = memory_.points[i];
    LocalExperts::Inputs inputs{state_.experts, state_.rows, model_.indexes_};
    if (quantity_ != nullptr) {
      inputs.values = quantity_->values;
      inputs.residuals = quantity_->residuals;
    }
    memory_.local.search(inputs, memory_.queries, false);
    for (std::size_t query = 0; query < memory_.chosen.size(); ++query) {
      tile_.allow_interrupt(query);
      answer_searched(inputs, query, memory_.chosen[query]);
    }
  }

  void answer_searched(const LocalExperts::Inputs& inputs, std::size_t query, std::size_t row) {
    LocalExperts& local = memory_.local;
    const std::span<double> scores = memory_.scores.row(row);
    const double reach = local.measure(inputs, query, memory_.points[query], scores.data());
    state_.blend.normalize(state_.experts, reach, scores);
    const Effort effort = memory_.efforts[row];
    const std::span<double> answer = blend(row, effort);
    Explanation* why = tile_.explanations != nullptr ? tile_.explanations + row : nullptr;
    if (why != nullptr) {
      report_similar_rows(state_, local, query, *why);
      report_experts(state_, effort, scores, *why);
    }
    if (effort == Effort::full && !state_.rows.counts.empty()) {
      const double experts_rows = state_.blend.experts_rows;
      if (quantity_ != nullptr) {
        answer[0] = mix_in_mean(inputs, experts_rows, local, query, tile_.points[row], answer[0]);
      } else {
        mix_in_counts(state_.rows, experts_rows, local, query, tile_.points[row], answer);
      }
      if (why != nullptr) report_change("equal rows", answer, *why);
    }
    finish(answer);
    if (why != nullptr) finish_report(state_, answer, *why);
    if (coverage_ == 0) return;
    const double margin = std::abs(quantity_->unit) * quantity_->margin_for(coverage_) *
                          quantity_->expected_error(local.scatter(inputs, query));
    tile_.votes[row][1] = answer[0] + margin;
    answer[0] -= margin;
  }

  // Probabilities, or the standardized quantity.
  std::span<double> blend(std::size_t row, Effort effort) {
    const std::span<double> answer = tile_.votes.row(row).first(model_.classes());
    state_.blend.sum(state_.experts, effort, memory_.scores[row], answer);
    if (quantity_ == nullptr) softmax(answer);
    return answer;
  }

  void finish(std::span<double> answer) const {
    if (quantity_ != nullptr) answer[0] = quantity_->restored(answer[0]);
    const std::vector<double>& factors = state_.blend.class_factors;
    for (std::size_t label = 0; label < factors.size(); ++label) answer[label] *= factors[label];
  }

  const AdaptivePool& model_;
  const State& state_;
  const Quantity* quantity_ = state_.quantity ? &*state_.quantity : nullptr;
  const Tile& tile_;
  double coverage_;
  const Scratch<Memory> borrowed_;
  Memory& memory_ = *borrowed_;
};

AdaptivePool::AdaptivePool(AdaptiveOptions options, std::unique_ptr<const State> state,
                           std::optional<ClassIndexes> indexes)
    : options_(std::move(options)),
      state_(checked(std::move(state))),
      indexes_(indexes
                   ? std::move(*indexes)
                   : ClassIndexes(state_->rows.stored.points, state_->rows.stored.targets, Run{})),
      serial_(Warmth::new_serial()) {
  if (state_->experts.has(ExpertKind::boosted)) {
    require(boosted_.emplace(state_->boosted, rows().points.width).outputs() == classes(),
            "the boosted trees do not fit the classes");
  }
  if (state_->pool) pool_.emplace(*state_->pool);
  quick_needs_trend_ = std::ranges::any_of(state_->experts.list, [](const Expert& expert) {
    return expert.kind == ExpertKind::trend && expert.quick_weight != 0;
  });
}

Value AdaptivePool::state() const { return to_value(*state_); }

std::string AdaptivePool::hosted_part() const {
  const auto member = pool_ ? pool_->first_hosted() : std::nullopt;
  return member ? "member " + std::to_string(*member) : "";
}

void AdaptivePool::check_reads(const Schema& schema) const {
  require(!pool_ || pool_->state().columns == schema.width(), "the pool does not fit the columns");
  require(state_->importances.empty() || state_->importances.size() == schema.width(),
          "the importances do not fit the columns");
}

TilePlan AdaptivePool::plan() const {
  const std::size_t neighbors = classes() * state_->experts.class_rows;
  // The host knows rows by a range of the batch.
  if (pool_ && pool_->first_hosted()) {
    return {pool_->rows_per_ask(neighbors + (classes() * state_->experts.size()), true), 0};
  }
  const std::size_t together = indexes_[0].queries_per_step(neighbors);
  if (!state_->blend.has_quick_answer()) return {together, rows().points.cells.size()};
  // The searches of a tile share their reads, and only some of its rows are searched.
  constexpr std::size_t kRowsPerSearch = 4;
  const bool widens = together == kMaxQueries && state_->experts.has_local();
  return {widens ? kRowsPerSearch * together : together, 0};
}

void AdaptivePool::classify(const Tile& tile) const { Pass(*this, tile, 0).run(); }

void AdaptivePool::bound(const Tile& tile, double coverage) const {
  Pass(*this, tile, coverage).run();
}

std::vector<double> AdaptivePool::column_importances() const {
  if (!state_->importances.empty()) return state_->importances;
  // A version 1 model has none, and one feature for each column.
  std::vector<double> squares = state_->space.weights;
  for (double& weight : squares) weight *= weight;
  normalize(squares);
  return squares;
}

}  // namespace lpdcs
