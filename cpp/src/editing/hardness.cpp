#include "editing/hardness.hpp"

#include <optional>

#include "core/checks.hpp"
#include "lpdcs/editing.hpp"

namespace lpdcs {
namespace {

std::vector<double> judge_by_all(const StoredRows& rows, const Copies& copies, Verdict verdict) {
  Ballot ballot;
  ballot.open(rows.targets.classes);
  for (const std::int32_t row : copies.originals()) ballot.add(copies, row, 1);
  std::vector<double> of_class;
  of_class.reserve(rows.targets.classes);
  for (std::size_t label = 0; label < rows.targets.classes; ++label) {
    of_class.push_back(verdict(ballot.against(static_cast<ClassIndex>(label)),
                               static_cast<double>(rows.size() - 1)));
  }
  std::vector<double> verdicts;
  verdicts.reserve(rows.targets.of_row.size());
  for (const ClassIndex label : rows.targets.of_row) verdicts.push_back(of_class[label]);
  return verdicts;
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

std::vector<double> judge_by_neighbors(const StoredRows& rows, const Copies& copies, std::int64_t k,
                                       Verdict verdict, const Index* whole, const Run& run) {
  std::vector<double> verdicts(rows.size());
  const std::size_t others = at_most(k, rows.size() - 1);
  if (others == 0) return verdicts;
  if (others == rows.size() - 1) return judge_by_all(rows, copies, verdict);

  std::optional<Index> own;
  std::vector<std::int32_t> originals = copies.originals();
  if (whole == nullptr || 2 * originals.size() < rows.size()) {
    whole = &own.emplace(rows.points, std::move(originals), run);
  }
  const auto voters = static_cast<double>(others);
  const auto judge = [&](std::int32_t row, std::span<const Neighbor> near, Ballot& ballot) {
    if (copies.original(row) != row) return;
    ballot.open(rows.targets.classes);
    collect_votes(copies, row, near, voters, ballot);
    copies.for_each_class(row, [&](const Tally& tally) {
      verdicts[tally.first_row] = verdict(ballot.against(tally.label), voters);
    });
  };
  whole->for_each_neighborhood<Ballot>(std::min(others, whole->size() - 1), run,
                                       "measuring hardness", judge);
  copies.share(verdicts);
  return verdicts;
}

std::vector<double> kdn(const Rows& rows, const Labels& labels, std::int64_t k, const Run& run) {
  require_positive("k", k);
  const StoredRows stored = read_plain_rows(rows, labels, run);
  return stored.in_callers_order(
      judge_by_neighbors(stored, Copies(stored), k, disagreeing_share, nullptr, run));
}

}  // namespace lpdcs
