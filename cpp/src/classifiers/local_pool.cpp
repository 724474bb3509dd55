#include "classifiers/local_pool.hpp"

#include <algorithm>
#include <array>

#include "classifiers/local_vote.hpp"
#include "classifiers/vote_parts.hpp"
#include "core/fields.hpp"
#include "editing/hardness.hpp"
#include "lpdcs/fit.hpp"

namespace lpdcs {
namespace {

constexpr std::int64_t kMaxPoolSize = 1000;
// Past these shares of hard rows, every query starts with the search that a hard one needs. They
// change only the speed.
constexpr double kHardShareToSearchWide = 0.2;
constexpr double kHardShareToMergeClasses = 0.6;

void check(const LocalPoolOptions& options) {
  check_choices(options);
  require_positive("k", options.k);
  require_positive("hardness_k", options.hardness_k.value_or(1));
  require_between("pool_size", options.pool_size, 1, kMaxPoolSize);
  require_between("hardness_threshold", options.hardness_threshold, -1, 1);
  require(options.method == Method::ola || options.method == Method::lca ||
              options.method == Method::mcb,
          "method must be one of 'ola', 'lca', 'mcb', got '", name_of(options.method), "'");
}

LocalPool::State checked(const LocalPoolOptions& options, LocalPool::State state) {
  check(options);
  state.rows.check();
  require(all_below(state.rows.row_numbers, state.rows.size()), "a row's number is out of range");
  require(state.hardness.empty() ||
              (state.hardness.size() == state.rows.size() && are_probabilities(state.hardness)),
          "the hardness does not fit the rows");
  return state;
}

struct PassMemory {
  Table<Neighbor> nearest;
  Table<Neighbor> wider;
  std::vector<std::size_t> hard;  // Rows of the tile that need a local pool.
  Table<ClassIndex> classes;      // Per hard row, its neighborhood's classes, ascending.
  std::vector<std::size_t> class_counts;
  std::vector<std::pair<ClassIndex, std::size_t>> requests;  // (class, row of `of_class`)
  Table<Neighbor> of_class;  // Per row of the tile and class of its neighborhood.
  std::vector<const double*> queries;
  std::vector<std::size_t> slot_of_class;
  LocalVote vote;
};

}  // namespace

// One tile's way through the method.
class LocalPool::Pass {
 public:
  Pass(const LocalPool& model, const Tile& tile, PassMemory& memory)
      : model_(model), stored_(model.rows()), tile_(tile), memory_(memory) {}

  void run() {
    prepare();
    if (model_.merges_classes_) {
      merge_classes();
    } else {
      model_.index_.search(tile_.points, model_.first_search_, memory_.nearest);
    }
    for (std::size_t row = 0; row < tile_.size(); ++row) triage(row);
    if (!memory_.hard.empty()) model_.by_class_ ? vote_by_class() : vote_together();
    for (std::size_t row = 0; row < tile_.size() && tile_.explanations != nullptr; ++row) {
      credit(tile_.votes.row(row), tile_.explanations[row]);
    }
  }

 private:
  static void credit(std::span<const double> votes, Explanation& explanation) {
    if (explanation.route == Route::neighbors) {
      credit_nearest_rows(votes, explanation);
      return;
    }
    credit_members(votes.size(), nullptr, explanation);
    for (std::size_t m = 0; m < explanation.parts.size(); ++m) {
      explanation.parts[m].name = "hyperplane " + std::to_string(m);
    }
  }

  // Sized for a hard row even if this tile has none, so that a later one allocates nothing.
  void prepare() {
    const std::size_t lists = model_.by_class_ ? tile_.size() * model_.most_classes_ : 0;
    memory_.hard.clear();
    memory_.hard.reserve(tile_.size());
    memory_.queries.reserve(tile_.size());
    memory_.requests.reserve(lists);
    memory_.class_counts.resize(tile_.size());
    memory_.slot_of_class.resize(model_.classes());
    memory_.classes.reshape(tile_.size(), model_.most_classes_);
    memory_.of_class.reshape(lists, model_.largest_);
    memory_.vote.reserve(model_.most_rows_, stored_.points.width, model_.most_classes_);
    model_.index_.search({}, model_.largest_, memory_.wider);
  }

  const ClassIndexes& trees() const { return *model_.by_class_; }  // NOLINT(*-optional-access)

  // Two classes' lists hold the region of competence too, which saves a search.
  void merge_classes() {
    for (std::size_t label = 0; label < 2; ++label) {
      trees()[label].search(tile_.points, model_.largest_, memory_.wider);
      for (std::size_t row = 0; row < tile_.size(); ++row) {
        std::copy_n(memory_.wider[row], model_.largest_, memory_.of_class[(2 * row) + label]);
      }
    }
    memory_.nearest.reshape(tile_.size(), model_.k_);
    for (std::size_t row = 0; row < tile_.size(); ++row) {
      std::array<const Neighbor*, 2> next{memory_.of_class[2 * row],
                                          memory_.of_class[(2 * row) + 1]};
      for (Neighbor& neighbor : memory_.nearest.row(row)) {
        neighbor = *next[*next[1] < *next[0] ? 1 : 0]++;
      }
    }
  }

  // Where the copies of the nearest point fill the region, no hyperplane can tell them apart. Then
  // they all vote, and so do those of any point that is as near.
  bool count_copies(std::span<const Neighbor> region, double* votes) const {
    const Copies& copies = model_.copies_;
    if (copies.count(region[0].row) < std::max<std::ptrdiff_t>(std::ssize(region), 2)) return false;
    for (const Neighbor& neighbor : region) {
      if (copies.original(neighbor.row) != neighbor.row) continue;
      copies.for_each_class(neighbor.row,
                            [&](const Tally& tally) { votes[tally.label] += tally.count; });
    }
    return true;
  }

  void triage(std::size_t row) {
    const std::span<const Neighbor> region = memory_.nearest.row(row).first(model_.k_);
    bool is_hard = false;
    for (const Neighbor& neighbor : region) is_hard |= model_.is_hard_[neighbor.row] != 0;
    const bool is_counted = count_copies(region, tile_.votes[row]);
    if (tile_.explanations != nullptr) {
      Explanation& explanation = tile_.explanations[row];
      explanation.route = is_hard && !is_counted ? Route::local_pool : Route::neighbors;
      report_neighbors(region, stored_, explanation);
      for (const Neighbor& neighbor : region) {
        explanation.hardness = std::max(explanation.hardness, model_.state_.hardness[neighbor.row]);
      }
    }
    if (is_counted) return;
    // Under K-NNE, a region of one class can only make constant classifiers for it.
    const bool is_settled = is_hard && model_.by_class_ &&
                            list_classes(region, memory_.hard.size()) == 1 &&
                            tile_.explanations == nullptr;
    if (is_hard && !is_settled) {
      memory_.hard.push_back(row);
    } else {
      count_classes(region, stored_.targets, tile_.votes[row]);
    }
  }

  std::size_t list_classes(std::span<const Neighbor> rows, std::size_t hard) {
    ClassIndex* classes = memory_.classes[hard];
    std::size_t count = 0;
    for (const Neighbor& neighbor : rows) {
      if (count == model_.most_classes_) break;
      const ClassIndex label = stored_.targets[neighbor.row];
      classes[count] = label;
      count += std::count(classes, classes + count, label) == 0 ? 1 : 0;
    }
    std::sort(classes, classes + count);
    return memory_.class_counts[hard] = count;
  }

  void vote_together() {
    const bool needs_more = model_.first_search_ < model_.largest_;
    if (needs_more) {
      memory_.queries.clear();
      for (const std::size_t row : memory_.hard) memory_.queries.push_back(tile_.points[row]);
      model_.index_.search(memory_.queries, model_.largest_, memory_.wider);
    }
    for (std::size_t hard = 0; hard < memory_.hard.size(); ++hard) {
      const std::span<const Neighbor> rows =
          needs_more ? memory_.wider.row(hard) : memory_.nearest.row(memory_.hard[hard]);
      const std::size_t count = list_classes(rows, hard);
      for (std::size_t slot = 0; slot < count; ++slot) {
        memory_.slot_of_class[memory_.classes[hard][slot]] = slot;
      }
      vote(hard, rows.size(), [&](std::size_t rank) {
        const std::int32_t row = rows[rank].row;
        add(row, memory_.slot_of_class[stored_.targets[row]]);
      });
    }
  }

  void vote_by_class() {
    if (!model_.merges_classes_) search_classes();
    for (std::size_t hard = 0; hard < memory_.hard.size(); ++hard) {
      vote(hard, memory_.class_counts[hard] * model_.largest_, [&](std::size_t rank) {
        for (std::size_t slot = 0; slot < memory_.class_counts[hard]; ++slot) {
          if (rank >= trees()[memory_.classes[hard][slot]].size()) continue;
          add(memory_.of_class[first_list(hard) + slot][rank].row, slot);
        }
      });
    }
  }

  void add(std::int32_t row, std::size_t slot) {
    const bool explains = tile_.explanations != nullptr;
    memory_.vote.add(explains ? stored_.row_numbers[row] : row, stored_.points[row], slot);
  }

  std::size_t first_list(std::size_t hard) const {
    return memory_.hard[hard] * model_.most_classes_;
  }

  // One batched search per class, for the hard rows that have it in their region.
  void search_classes() {
    auto& requests = memory_.requests;
    requests.clear();
    for (std::size_t slot = 0; slot < model_.most_classes_; ++slot) {
      for (std::size_t hard = 0; hard < memory_.hard.size(); ++hard) {
        if (slot >= memory_.class_counts[hard]) continue;
        requests.emplace_back(memory_.classes[hard][slot], first_list(hard) + slot);
      }
    }
    if (!std::is_sorted(requests.begin(), requests.end())) {
      std::sort(requests.begin(), requests.end());
    }
    for (std::size_t first = 0; first < requests.size(); first += memory_.queries.size()) {
      const ClassIndex label = requests[first].first;
      memory_.queries.clear();
      for (std::size_t i = first; i < requests.size() && requests[i].first == label; ++i) {
        memory_.queries.push_back(tile_.points[requests[i].second / model_.most_classes_]);
      }
      trees()[label].search(memory_.queries, model_.largest_, memory_.wider);
      for (std::size_t i = 0; i < memory_.queries.size(); ++i) {
        std::copy_n(memory_.wider[i], memory_.wider.width,
                    memory_.of_class[requests[first + i].second]);
      }
    }
  }

  // The neighborhoods are nested: add_rank(r) adds the r-th nearest row, of each class under K-NNE.
  template <class AddRank>
  void vote(std::size_t hard, std::size_t capacity, const AddRank& add_rank) {
    const std::size_t row = memory_.hard[hard];
    const std::span<const ClassIndex> classes(memory_.classes[hard], memory_.class_counts[hard]);
    Explanation* explanation = tile_.explanations != nullptr ? &tile_.explanations[row] : nullptr;
    tile_.allow_interrupt(hard);
    const ClassIndex nearest = stored_.targets[memory_.nearest[row]->row];
    memory_.vote.start(tile_.points[row], std::min(capacity, model_.most_rows_),
                       stored_.points.width, classes,
                       std::find(classes.begin(), classes.end(), nearest) - classes.begin());

    const auto members = static_cast<std::size_t>(model_.options_.pool_size);
    std::size_t rank = 0;
    for (std::size_t member = 0; member < members; ++member) {
      const std::size_t size = std::min(model_.k_ + (2 * member), model_.largest_);
      while (rank < size) add_rank(rank++);
      const ClassIndex label = memory_.vote.cast(model_.options_, explanation);
      if (2 * ++tile_.votes[row][label] > static_cast<double>(members) && tile_.only_winner) break;
    }
  }

  const LocalPool& model_;
  const StoredRows& stored_;
  const Tile& tile_;
  PassMemory& memory_;
};

LocalPool::LocalPool(const LocalPoolOptions& options, State state, const Run& run)
    : options_(options),
      state_(checked(options, std::move(state))),
      copies_(state_.rows),
      index_(state_.rows.points, run) {
  const std::size_t rows = state_.rows.size();
  if (state_.hardness.empty()) {
    state_.hardness =
        measure_by_neighbors(state_.rows, copies_, options.hardness_k.value_or(options.k),
                             disagreeing_share, &index_, run);
  }
  if (options.region == Region::knne || (options.region == Region::automatic && classes() == 2)) {
    by_class_.emplace(state_.rows.points, state_.rows.targets, run);
  }
  is_hard_.reserve(rows);
  for (const double hardness : state_.hardness) {
    is_hard_.push_back(hardness > options.hardness_threshold ? 1 : 0);
  }
  const double hard_share = static_cast<double>(std::count(is_hard_.begin(), is_hard_.end(), 1)) /
                            static_cast<double>(rows);

  k_ = at_most(options.k, rows);
  largest_ = std::min(k_ + (2 * (options.pool_size - 1)), rows);
  first_search_ = hard_share > kHardShareToSearchWide && !by_class_ ? largest_ : k_;
  merges_classes_ = hard_share > kHardShareToMergeClasses && by_class_ && classes() == 2 &&
                    k_ >= 2 && std::min((*by_class_)[0].size(), (*by_class_)[1].size()) >= largest_;
  most_classes_ = std::min(classes(), by_class_ ? k_ : largest_);
  most_rows_ = std::min(by_class_ ? largest_ * most_classes_ : largest_, rows);
}

Value LocalPool::state() const { return to_value(state_); }

TilePlan LocalPool::plan() const {
  const std::size_t cells = classes() + (largest_ * (by_class_ ? most_classes_ : 1));
  return {index_.queries_per_step(cells), rows().points.cells.size()};
}

void LocalPool::classify(const Tile& tile) const {
  Pass(*this, tile, *Scratch<PassMemory>()).run();
}

Model fit_local_pool(const Rows& rows, const Labels& labels, const LocalPoolOptions& options,
                     const Run& run) {
  check(options);
  TrainingSet set = read_training_set(rows, labels, options.scale, run);
  auto classifier =
      std::make_shared<LocalPool>(options, LocalPool::State{std::move(set.rows)}, run);
  return Model({std::move(set.input), std::move(classifier), labels.classes()});
}

}  // namespace lpdcs
