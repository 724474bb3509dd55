#include "input/distinct_rows.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "core/numeric.hpp"
#include "core/parallel.hpp"
#include "input/background.hpp"

namespace lpdcs {
namespace {

template <class T>
std::vector<T> at_rows(std::span<const T> values, std::span<const std::int32_t> rows) {
  std::vector<T> some;
  some.reserve(values.empty() ? 0 : rows.size());
  for (std::size_t i = 0; i < rows.size() && !values.empty(); ++i) some.push_back(values[rows[i]]);
  return some;
}

void check(const RowFacts& facts, std::size_t rows) {
  require(facts.weights.empty() || facts.weights.size() == rows, "X has ", rows,
          " rows, but sample_weight has ", facts.weights.size(), " values");
  require(facts.groups.empty() || facts.groups.size() == rows, "X has ", rows,
          " rows, but groups has ", facts.groups.size(), " values");
  for (const double weight : facts.weights) require_between("sample_weight", weight, 0, 1e100);
}

// Lists each point's classes, heaviest first, from its copies.
class Merger {
 public:
  Merger(const Targets& targets, const RowFacts& facts, DistinctSet& set)
      : targets_(targets), facts_(facts), set_(set), place_of_row_(targets.of_row.size()) {
    // Whole weights count rows. Any others only say which rows matter more.
    counts_rows_ = facts.groups.empty() && std::ranges::all_of(facts.weights, [](double weight) {
                     return weight == std::floor(weight) && weight < 1e9;
                   });
  }

  void add_point(std::span<std::int32_t> copies) {
    // Sums are taken in an order that is not the caller's.
    std::ranges::sort(copies, {}, [&](std::int32_t row) {
      return std::tuple(targets_[row], facts_.weight(row), row);
    });
    classes_.clear();
    for (std::size_t i = 0; i < copies.size(); ++i) {
      if (i == 0 || targets_[copies[i]] != targets_[copies[i - 1]]) classes_.push_back({0, i, i});
      classes_.back().weight += facts_.weight(copies[i]);
      ++classes_.back().end;
    }
    std::ranges::sort(classes_, {},
                      [](const ClassRun& run) { return std::pair(-run.weight, run.begin); });
    const std::int32_t point = set_.points.empty() ? 0 : set_.points.back() + 1;
    const double observations = count_observations(copies);
    for (const auto& [weight, begin, end] : classes_) {
      for (std::size_t i = begin; i < end; ++i) {
        place_of_row_[copies[i]] = static_cast<std::int32_t>(firsts_.size());
      }
      firsts_.push_back(copies[begin]);
      set_.points.push_back(point);
      set_.weights.push_back(weight);
      set_.observations.push_back(observations);
      if (!facts_.groups.empty()) set_.groups.push_back(groups_[0]);
      if (counts_rows_ && repeats_ != 1) repeats_ = std::gcd(repeats_, std::llround(weight));
    }
  }

  // Returns the row that stands for each stored one.
  std::vector<std::int32_t> finish() {
    // Repeating every row alike is no new evidence.
    for (double& count : set_.observations) count /= static_cast<double>(std::max(repeats_, 1LL));
    return std::move(firsts_);
  }

  std::int32_t place_of(std::size_t row) const { return place_of_row_[row]; }

 private:
  struct ClassRun {
    double weight;
    std::size_t begin;
    std::size_t end;
  };

  double count_observations(std::span<const std::int32_t> copies) {
    if (!facts_.groups.empty()) {
      groups_ = at_rows(facts_.groups, copies);
      std::ranges::sort(groups_);
      return static_cast<double>(std::unique(groups_.begin(), groups_.end()) - groups_.begin());
    }
    double sum = 0;
    for (const std::int32_t row : copies) sum += facts_.weight(row);
    if (counts_rows_) return sum;
    double squares = 0;  // Kish's effective sample size.
    for (const std::int32_t row : copies) squares += std::pow(facts_.weight(row) / sum, 2);
    return 1 / squares;
  }

  const Targets& targets_;
  const RowFacts& facts_;
  DistinctSet& set_;
  bool counts_rows_ = false;
  long long repeats_ = 0;
  std::vector<std::int32_t> place_of_row_;
  std::vector<std::int32_t> firsts_;
  std::vector<ClassRun> classes_;
  std::vector<std::int64_t> groups_;
};

std::vector<std::uint64_t> marks_of(const Rows& rows, const DistinctSet& set, const Run& run) {
  std::vector<std::uint64_t> marks(set.rows.size());
  const auto step = [&](std::size_t begin, std::size_t end) {
    Matrix codes(end - begin, rows.width());
    Matrix points;
    for (std::size_t at = begin; at < end; ++at) {
      const std::size_t row = set.rows.row_numbers[at];
      set.input.schema.read(rows, row, row + 1, codes[at - begin]);
    }
    set.input.space.place(codes, points);
    for (std::size_t at = begin; at < end; ++at) marks[at] = mark_of(points.row(at - begin));
  };
  parallel_for(run, "encoding", marks.size(), rows_per_step(set.rows.points.width, 256), step);
  return marks;
}

}  // namespace

std::uint64_t mark_of(std::span<const double> point) {
  std::uint64_t mark = 0;
  for (const double value : point) {
    mark = scramble(mark + bits_of(without_negative_zero(value)) + 1);
  }
  return mark;
}

DistinctSet read_distinct_set(const Rows& rows, const Targets& targets, const RowFacts& facts,
                              const Run& run, const Schema& known) {
  check(facts, rows.count());
  std::vector<std::int32_t> used = row_numbers(rows.count());
  std::erase_if(used, [&](std::int32_t row) { return facts.weight(row) == 0; });
  Schema schema = Schema::learn(rows, run, known);
  require(!used.empty(), "sample_weight is zero for every row");
  Targets own = targets;
  own.of_row = at_rows<ClassIndex>(targets.of_row, used);
  const std::vector<double> weights = at_rows(facts.weights, used);
  const std::vector<std::int64_t> groups = at_rows(facts.groups, used);
  const RowFacts own_facts{weights, groups, facts.class_values};

  Matrix codes = read_codes(schema, rows, run);
  if (used.size() < codes.count) {
    gather_rows(codes, used, codes[0]);
    codes.reshape(used.size(), codes.width);
  }
  CodedRows coded(std::move(schema), std::move(codes), own, own_facts, true, run);
  if (!facts.class_values.empty()) {
    own.classes = 1;
    std::ranges::fill(own.of_row, 0);
  }

  DistinctSet set;
  Merger merger(own, own_facts, set);
  Arrangement together = bring_copies_together(coded.codes(), coded.extents(), run);
  const Job job(run, "merging copies", used.size());
  for (std::size_t first = 0, end = 0; first < used.size(); first = end) {
    while (end < used.size() && together.first_copy[end] == together.first_copy[first]) ++end;
    if (set.points.size() % kRowsPerCheckpoint == 0) job.checkpoint();
    merger.add_point(std::span(together.order).subspan(first, end - first));
  }
  TrainingSet placed = std::move(coded).place({merger.finish(), {}}, own, run);
  set.input = std::move(placed.input);
  set.rows = std::move(placed.rows);
  for (std::int32_t& row : set.rows.row_numbers) row = used[row];
  set.input.background = read_background(set.input.schema, rows, set.rows.row_numbers);
  const bool has_copies = std::ranges::max(set.observations) > 1;
  if (has_copies && !placed.cross_fitted.columns.empty()) set.marks = marks_of(rows, set, run);
  set.place_of_row.assign(rows.count(), -1);
  for (std::size_t i = 0; i < used.size(); ++i) set.place_of_row[used[i]] = merger.place_of(i);
  return set;
}

}  // namespace lpdcs
