#include "editing/filters.hpp"

#include "core/fields.hpp"
#include "core/random.hpp"
#include "editing/hardness.hpp"
#include "editing/relative_neighbors.hpp"
#include "lpdcs/editing.hpp"

namespace lpdcs {
namespace {

using Flags = std::vector<std::uint8_t>;

// Votes per class. Clearing costs only the classes that got one.
class Ballot {
 public:
  void open(std::size_t classes) {
    for (const ClassIndex label : named_) votes_[label] = 0;
    named_.clear();
    votes_.resize(classes);
    most_ = 0;
  }

  void add(ClassIndex label, std::size_t votes) {
    if (votes_[label] == 0) named_.push_back(label);
    most_ = std::max(most_, votes_[label] += votes);
  }

  std::size_t votes(ClassIndex label) const { return votes_[label]; }
  const std::vector<ClassIndex>& named() const { return named_; }
  std::size_t most() const { return most_; }

 private:
  std::vector<std::size_t> votes_;
  std::vector<ClassIndex> named_;
  std::size_t most_ = 0;
};

Flags enn_noise(const Matrix& points, const Targets& targets, const FilterOptions& options,
                const Run& run) {
  Flags noisy(points.count);
  // When every row hears all the others, each class is condemned or spared whole, and so kept.
  if (at_most(options.k, points.count) + 1 >= points.count) return noisy;
  const Index index(points, run);
  if (options.rule == EnnRule::unanimous) {
    const std::vector<double> hardness = kdn(index, targets, options.k, run);
    for (std::size_t row = 0; row < points.count; ++row) noisy[row] = hardness[row] > 0 ? 1 : 0;
    return noisy;
  }
  index.for_each_neighborhood(at_most(options.k, points.count - 1), run, "editing",
                              [&](std::int32_t row, std::span<const Neighbor> near) {
                                const Scratch<Ballot> ballot;
                                ballot->open(targets.classes);
                                for (const Neighbor& other : near) {
                                  ballot->add(targets[other.row], 1);
                                }
                                noisy[row] = ballot->most() > ballot->votes(targets[row]) ? 1 : 0;
                              });
  return noisy;
}

// Copies of a row share their graph neighbors, so the graph is built on distinct rows.
struct Copies {
  Copies(const Matrix& points, const Targets& targets) : rows(row_numbers(points.count)) {
    const auto before = [&](std::int32_t a, std::int32_t b) {
      return std::lexicographical_compare(points[a], points[a + 1], points[b], points[b + 1]);
    };
    std::sort(rows.begin(), rows.end(), before);
    for (std::size_t i = 0; i < rows.size(); ++i) {
      if (i == 0 || before(rows[i - 1], rows[i])) starts.push_back(i);
    }
    distinct.reshape(starts.size(), points.width);
    starts.push_back(rows.size());

    Ballot ballot;
    for (std::size_t group = 0; group < distinct.count; ++group) {
      std::copy_n(points[rows[starts[group]]], points.width, distinct[group]);
      ballot.open(targets.classes);
      for (const std::int32_t row : of(group)) ballot.add(targets[row], 1);
      auto& tally = tallies.emplace_back();
      for (const ClassIndex label : ballot.named()) tally.emplace_back(label, ballot.votes(label));
    }
  }

  std::span<const std::int32_t> of(std::size_t group) const {
    return std::span(rows).subspan(starts[group], starts[group + 1] - starts[group]);
  }

  std::vector<std::int32_t> rows;
  std::vector<std::size_t> starts;
  Matrix distinct;
  std::vector<std::vector<std::pair<ClassIndex, std::size_t>>> tallies;
};

Flags rng_noise(const Matrix& points, const Targets& targets, const Run& run) {
  const Copies copies(points, targets);
  Flags noisy(points.count);
  const auto judge = [&](std::int32_t group, std::span<const std::int32_t> linked) {
    const Scratch<Ballot> ballot;
    ballot->open(targets.classes);
    const auto add = [&](std::int32_t voters) {
      for (const auto& [label, votes] : copies.tallies[voters]) ballot->add(label, votes);
    };
    add(group);
    for (const std::int32_t other : linked) add(other);
    // A row's own vote is in the ballot, so a rival that merely equals its class beats it.
    const auto leaders =
        std::count_if(ballot->named().begin(), ballot->named().end(),
                      [&](ClassIndex label) { return ballot->votes(label) == ballot->most(); });
    for (const std::int32_t row : copies.of(group)) {
      noisy[row] = leaders > 1 || ballot->votes(targets[row]) < ballot->most() ? 1 : 0;
    }
  };
  for_each_relative_neighborhood(copies.distinct, run, judge);
  return noisy;
}

}  // namespace

std::vector<std::int32_t> filter_rows(const Matrix& points, const Targets& targets,
                                      const FilterOptions& options, const Run& run) {
  std::vector<std::int32_t> rows = row_numbers(points.count);
  if (options.filter == Filter::none) return rows;
  const Flags noisy = options.filter == Filter::enn ? enn_noise(points, targets, options, run)
                                                    : rng_noise(points, targets, run);

  const std::vector<std::size_t> sizes = targets.class_sizes();
  std::vector<bool> editable(targets.classes);
  std::size_t smallest = targets[0];
  for (std::size_t row = 0; row < points.count; ++row) {
    const std::size_t label = targets[row];
    if (noisy[row] == 0) editable[label] = true;
    if (std::pair(sizes[label], label) < std::pair(sizes[smallest], smallest)) smallest = label;
  }
  editable[smallest] = false;
  std::erase_if(rows, [&](std::int32_t row) { return noisy[row] != 0 && editable[targets[row]]; });
  return rows;
}

std::vector<std::int32_t> filter_rows(const Rows& rows, const Labels& labels,
                                      const FilterOptions& options, const Run& run) {
  check_choices(options);
  require_positive("k", options.k);
  return filter_rows(read_labelled(rows, labels, run), Targets(labels), options, run);
}

}  // namespace lpdcs
