// One tile's way through dynamic selection. It runs in stages, so that searches are batched and
// members outside the engine are asked about many rows at once, and only where they matter.
#include <algorithm>

#include "classifiers/selection_recorder.hpp"
#include "classifiers/selector.hpp"
#include "core/checks.hpp"
#include "core/numeric.hpp"

namespace lpdcs {
namespace {

constexpr std::size_t kRegionsAhead = 2;

struct PassMemory {
  Table<ClassIndex> labels;  // These three have a row for each row of the tile.
  Matrix probabilities;
  Matrix weights;
  std::vector<Route> routes;

  std::vector<std::size_t> open;  // The rows that need a region, to which the next five belong.
  std::vector<const double*> queries;
  Table<Neighbor> regions;
  Matrix profiles;
  Table<Neighbor> similar;
  Matrix host_competences;

  Buffer<double> competences;
  Buffer<std::uint8_t> pruned;
  Buffer<ClassIndex> class_ranges;
  RuleMemory rule;
};

bool all_equal(std::span<const ClassIndex> labels) {
  ClassIndex differences = 0;
  for (const ClassIndex label : labels) {
    differences = static_cast<ClassIndex>(differences | (label ^ labels[0]));
  }
  return differences == 0;
}

}  // namespace

class Selector::Pass {
 public:
  Pass(const Selector& model, const Tile& tile, PassMemory& memory)
      : model_(model),
        rule_(*model.rule_),
        options_(rule_.options()),
        set_(model.set_),
        tile_(tile),
        memory_(memory),
        members_(set_.members()),
        explains_(tile.explanations != nullptr),
        asks_first_(model.asks_first_ || explains_) {}

  void run() {
    prepare();
    if (asks_first_) ask();
    open_rows();
    find_regions();
    if (model_.host_scores_ && !memory_.open.empty()) score_by_host();
    for (std::size_t at = 0; at < memory_.open.size(); ++at) decide(at);
    if (!asks_first_) ask_the_selected();
    for (std::size_t row = 0; row < tile_.size(); ++row) vote(row);
  }

 private:
  // Sized for the longest way, so that a later row that takes it allocates nothing.
  void prepare() {
    const std::size_t rows = tile_.size();
    memory_.labels.reset(rows, members_, asks_first_ ? kWanted : kNotAsked);
    memory_.probabilities.reshape(
        rows, model_.needs_probabilities_ ? members_ * set_.targets.classes : 0);
    memory_.weights.reshape(rows, members_);
    memory_.routes.assign(rows, Route::selection);
    memory_.open.reserve(rows);
    memory_.queries.reserve(rows);
    memory_.competences.resize(members_);
    memory_.pruned.resize(members_);
    memory_.class_ranges.resize(2 * members_);
    RuleMemory& rule = memory_.rule;
    rule.per_member.resize(members_);
    rule.candidates.reserve(members_);
    rule_.reserve(set_, rule);
  }

  void ask() const {
    double* probabilities = model_.needs_probabilities_ ? memory_.probabilities[0] : nullptr;
    model_.pool_.engine().ask(
        {tile_.codes[0], tile_.schema, tile_.rows[0], tile_.host},
        {tile_.size(), members_, set_.targets.classes, memory_.labels[0], probabilities});
  }

  void open_rows() {
    memory_.open.clear();
    for (std::size_t row = 0; row < tile_.size(); ++row) {
      const bool unanimous = asks_first_ && all_equal(memory_.labels.row(row));
      if (unanimous) memory_.routes[row] = Route::unanimous;
      if (!unanimous || options_.hardness_threshold || explains_) memory_.open.push_back(row);
    }
  }

  void find_regions() {
    const std::vector<std::size_t>& open = memory_.open;
    std::vector<const double*>& queries = memory_.queries;
    queries.clear();
    for (const std::size_t row : open) queries.push_back(tile_.points[row]);
    memory_.regions.reshape(open.size(), 0);
    memory_.similar.reshape(open.size(), 0);
    if (model_.needs_region_ || explains_) model_.regions_.search(queries, memory_.regions);
    if (model_.profile_regions_) {
      memory_.profiles.reshape(open.size(), model_.profiles_.width);
      for (std::size_t at = 0; at < open.size(); ++at) {
        write_profile(memory_.probabilities[open[at]], members_, set_.targets.classes,
                      memory_.profiles[at]);
        queries[at] = memory_.profiles[at];
      }
      model_.profile_regions_->search(queries, memory_.similar);
    }
    const std::size_t widest = std::max(memory_.regions.width, memory_.similar.width);
    const bool weighs_all = rule_.reads(kPotential) && !options_.k;
    memory_.rule.verdicts.reserve(members_, widest);
    memory_.rule.per_row.resize(
        std::max({widest, set_.targets.classes, weighs_all ? set_.points.count : 0}));
  }

  QueryContext context(std::size_t at) const {
    const std::size_t row = memory_.open[at];
    return {set_,
            rule_.supports,
            options_,
            tile_.points[row],
            memory_.regions.row(at),
            memory_.similar.row(at),
            memory_.labels[row],
            memory_.probabilities[row],
            memory_.rule};
  }

  SelectionRecorder recorder(std::size_t row) const {
    return SelectionRecorder(explains_ ? &tile_.explanations[row] : nullptr);
  }

  void score_by_host() {
    std::vector<QueryContext> queries;
    queries.reserve(memory_.open.size());
    for (std::size_t at = 0; at < memory_.open.size(); ++at) queries.push_back(context(at));
    memory_.host_competences.reshape(queries.size(), members_);
    rule_.score_in_host(queries, tile_.host, memory_.host_competences[0]);
    require(within_limits(memory_.host_competences.cells), "a competence is NaN or infinity");
  }

  // GCC drops the call of a function that only prefetches, unless it is inlined first.
  [[gnu::always_inline]] void prefetch_region(std::size_t at) const {
    for (const Neighbor& neighbor : memory_.regions.row(at)) {
      prefetch(set_.predictions.row(neighbor.row));
      __builtin_prefetch(&set_.targets.of_row[neighbor.row]);
    }
  }

  void decide(std::size_t at) {
    const std::size_t row = memory_.open[at];
    const QueryContext query = context(at);
    tile_.allow_interrupt(at, !options_.k);
    if (at + kRegionsAhead < memory_.open.size()) prefetch_region(at + kRegionsAhead);
    if (options_.hardness_threshold || explains_) {
      const std::span<double> votes = tile_.votes.row(row);
      const std::size_t size = at_most(options_.hardness_k.value_or(kMaxRows), query.region.size());
      count_classes(query.region.first(size), set_.targets, votes.data());
      const double hardness = share_outside_largest(votes);
      recorder(row).region(query, hardness);
      if (hardness < options_.hardness_threshold.value_or(0)) {
        memory_.routes[row] = Route::neighbors;
        return;
      }
      std::fill(votes.begin(), votes.end(), 0.0);
      if (memory_.routes[row] == Route::unanimous && !explains_) return;
    }
    select(query, at, memory_.weights[row]);
  }

  void select(const QueryContext& query, std::size_t at, double* weights) {
    double* competences = memory_.competences.data();
    if (model_.host_scores_) {
      std::copy_n(memory_.host_competences[at], members_, competences);
    } else {
      rule_.score(query, competences);
    }
    const bool prunes =
        options_.dfp && prune(set_, query.region, memory_.pruned, memory_.class_ranges);
    const std::uint8_t* pruned = memory_.pruned.data();
    recorder(memory_.open[at]).members(query, competences, prunes ? pruned : nullptr);
    for (std::size_t m = 0; m < members_ && prunes; ++m) {
      const std::array<double, 2> kept_or_pruned{competences[m], kPruned};  // With no branch.
      competences[m] = kept_or_pruned[pruned[m]];
    }
    std::fill_n(weights, members_, 0.0);
    rule_.choose(query, competences, weights);
    if (are_all_zero({weights, members_})) {
      for (std::size_t m = 0; m < members_; ++m) weights[m] = competences[m] != kPruned ? 1 : 0;
    }
  }

  ClassIndex neighbors_label(std::size_t row) const {
    return static_cast<ClassIndex>(argmax(tile_.votes[row], set_.targets.classes));
  }

  void ask_the_selected() {
    for (std::size_t row = 0; row < tile_.size(); ++row) {
      ClassIndex* labels = memory_.labels[row];
      if (memory_.routes[row] == Route::neighbors) {
        labels[0] = kWanted;
        continue;
      }
      const double* weights = memory_.weights[row];
      for (std::size_t m = 0; m < members_; ++m) labels[m] = weights[m] > 0 ? kWanted : kNotAsked;
    }
    ask();
    // Only a unanimous pool overrules an easy region, so one member on its side is enough.
    bool any_doubt = false;
    for (std::size_t row = 0; row < tile_.size(); ++row) {
      const std::span<ClassIndex> labels = memory_.labels.row(row);
      if (memory_.routes[row] != Route::neighbors || labels[0] == neighbors_label(row)) continue;
      std::replace(labels.begin(), labels.end(), kNotAsked, kWanted);
      any_doubt = true;
    }
    if (any_doubt) ask();
  }

  void vote(std::size_t row) {
    const std::span<double> votes = tile_.votes.row(row);
    const std::span<const ClassIndex> labels = memory_.labels.row(row);
    const std::span<double> weights = memory_.weights.row(row);
    Route& route = memory_.routes[row];
    if (route == Route::neighbors && labels[0] != neighbors_label(row) && all_equal(labels)) {
      route = Route::unanimous;
      std::fill(votes.begin(), votes.end(), 0.0);
      if (explains_) select(context(row), row, weights.data());
    }
    const bool is_soft = options_.voting == Voting::soft;
    if (route == Route::unanimous && is_soft) std::fill(weights.begin(), weights.end(), 1.0);
    if (route != Route::neighbors && is_soft) {
      kernels().combine_rows(memory_.probabilities[row], votes.size(), weights.data(), members_,
                             votes.size(), votes.data());
    } else if (route == Route::unanimous) {
      votes[labels[0]] = 1;
    } else if (route == Route::selection) {
      count_votes(labels, weights.data(), votes);
    }
    recorder(row).vote(route, votes, weights, is_soft ? memory_.probabilities[row] : nullptr);
  }

  static void count_votes(std::span<const ClassIndex> labels, const double* weights,
                          std::span<double> votes) {
    if (votes.size() == 2) {
      // Sums in registers, where the general loop waits on memory for every member.
      double first = 0;
      double second = 0;
      for (std::size_t m = 0; m < labels.size(); ++m) {
        const double for_second = weights[m] * labels[m];
        first += weights[m] - for_second;
        second += for_second;
      }
      votes[0] = first;
      votes[1] = second;
      return;
    }
    // A member that was not asked has no weight.
    for (std::size_t m = 0; m < labels.size(); ++m) {
      votes[std::max<ClassIndex>(labels[m], 0)] += weights[m];
    }
  }

  const Selector& model_;
  const Rule& rule_;
  const SelectionOptions& options_;
  const SelectionSet& set_;
  const Tile& tile_;
  PassMemory& memory_;
  const std::size_t members_;
  const bool explains_;
  const bool asks_first_;
};

void Selector::classify(const Tile& tile) const { Pass(*this, tile, *Scratch<PassMemory>()).run(); }

}  // namespace lpdcs
