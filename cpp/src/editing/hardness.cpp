#include "editing/hardness.hpp"

#include <optional>

#include "core/checks.hpp"
#include "lpdcs/editing.hpp"

namespace lpdcs {
namespace {

std::vector<double> measure_by_all(const StoredRows& rows, const Copies& copies,
                                   NoiseMeasure measure) {
  Ballot ballot;
  ballot.open(rows.targets.classes);
  for (const std::int32_t row : copies.originals()) ballot.add(copies, row, 1);
  std::vector<double> of_class;
  of_class.reserve(rows.targets.classes);
  for (std::size_t label = 0; label < rows.targets.classes; ++label) {
    of_class.push_back(measure(ballot.against(static_cast<ClassIndex>(label)),
                               static_cast<double>(rows.size() - 1)));
  }
  std::vector<double> noise;
  noise.reserve(rows.targets.of_row.size());
  for (const ClassIndex label : rows.targets.of_row) noise.push_back(of_class[label]);
  return noise;
}

// A row's own copies are its nearest neighbors. Its own vote is cast with theirs, and never counts
// as opposition.
void collect_votes(const Copies& copies, std::int32_t row, std::span<const Neighbor> near,
                   double places, Ballot& ballot) {
  const auto admit = [&](std::int32_t point, double voters) {
    if (voters == 0 || places <= 0) return;
    ballot.add(copies, point, places >= voters ? 1 : places / voters);
    places -= voters;
  };
  admit(row, copies.count(row) - 1);
  for (const Neighbor& other : near) {
    if (copies.original(other.row) == other.row) admit(other.row, copies.count(other.row));
  }
}

}  // namespace

std::vector<double> measure_by_neighbors(const StoredRows& rows, const Copies& copies,
                                         std::int64_t k, NoiseMeasure measure, const Index* whole,
                                         const Run& run) {
  std::vector<double> noise(rows.size());
  const std::size_t others = at_most(k, rows.size() - 1);
  if (others == 0) return noise;
  if (others == rows.size() - 1) return measure_by_all(rows, copies, measure);

  std::optional<Index> own;
  std::vector<std::int32_t> originals = copies.originals();
  // An index without the copies repays its building once they are most of the rows.
  const bool are_mostly_copies = 2 * originals.size() < rows.size();
  if (whole == nullptr || are_mostly_copies) {
    whole = &own.emplace(rows.points, std::move(originals), run);
  }
  const auto voters = static_cast<double>(others);
  const auto measure_row = [&](std::int32_t row, std::span<const Neighbor> near, Ballot& ballot) {
    if (copies.original(row) != row) return;
    ballot.open(rows.targets.classes);
    collect_votes(copies, row, near, voters, ballot);
    copies.for_each_class(row, [&](const Tally& tally) {
      noise[tally.first_row] = measure(ballot.against(tally.label), voters);
    });
  };
  whole->for_each_neighborhood<Ballot>(std::min(others, whole->size() - 1), run,
                                       "measuring hardness", measure_row);
  copies.share(noise);
  return noise;
}

std::vector<double> kdn(const Rows& rows, const Labels& labels, std::int64_t k, const Run& run) {
  require_positive("k", k);
  const StoredRows stored = read_plain_rows(rows, labels, run);
  return stored.in_callers_order(
      measure_by_neighbors(stored, Copies(stored), k, disagreeing_share, nullptr, run));
}

}  // namespace lpdcs
