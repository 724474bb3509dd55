#include "input/learn_categories.hpp"

#include <algorithm>
#include <numbers>

#include "core/parallel.hpp"
#include "input/arrangement.hpp"
#include "input/categories.hpp"
#include "input/class_profiles.hpp"

namespace lpdcs {
namespace {

constexpr const char* kStage = "encoding categories";

// Two rows of different categories are as far apart as in a balanced 0/1 column, once scaled.
constexpr double kApart = 2;

Levels levels_of(const Schema& schema, const Matrix& codes, std::size_t column, const Job& job) {
  NumberLookup seen;
  Levels levels;
  levels.of_row.reserve(codes.count);
  std::size_t gaps = 0;
  for (std::size_t row = 0; row < codes.count; ++row) {
    if (row % kRowsPerCheckpoint == 0) job.checkpoint();
    levels.of_row.push_back(seen.add(bits_of(codes[row][column])));
    gaps += std::isnan(codes[row][column]) ? 1 : 0;
    const std::size_t values = seen.keys().size() - (gaps > 0 ? 1 : 0);
    check_levels(schema.columns()[column], column, values, row + 1 - gaps);
  }
  std::vector<std::uint64_t> sorted = seen.keys();
  std::sort(sorted.begin(), sorted.end());
  std::vector<std::int32_t> rank(sorted.size());
  for (const std::uint64_t bits : sorted) {
    rank[seen.find(bits)] = static_cast<std::int32_t>(levels.codes.size());
    levels.codes.push_back(std::bit_cast<double>(bits));
  }
  levels.sizes.resize(sorted.size());
  for (std::int32_t& level : levels.of_row) ++levels.sizes[level = rank[level]];
  return levels;
}

bool is_id(const Levels& levels) {
  for (std::size_t level = 0; level < levels.codes.size(); ++level) {
    if (levels.sizes[level] > 1 && !std::isnan(levels.codes[level])) return false;
  }
  return levels.codes.size() > kFewLevels;
}

// An unseen category is halfway along every axis, and so equally far from all the others however
// the axes are weighed.
CategoryEncoder one_hot(const Levels& levels) {
  const std::size_t count = levels.codes.size();
  const std::size_t width = count == 2 ? 1 : count;
  const double step = count == 2 ? kApart : kApart / std::numbers::sqrt2;
  CategoryEncoder encoder{levels.codes, Matrix(count + 1, width, 0)};
  for (std::size_t f = 0; f < width; ++f) {
    encoder.features[f + count - width][f] = step;
    encoder.features[count][f] = step / 2;
  }
  return encoder;
}

// Deals the rows into folds. A repeated row must not learn its own label from its copy, so copies
// share a fold. But where rows are equal only because the table has so few kinds of row, they are
// separate evidence, and keeping them together would hide whole categories.
class RowFolds {
 public:
  RowFolds(const Matrix& codes, const Targets& targets, const Run& run)
      : codes_(codes), arranged_(arrange(codes, extents_of(codes, run), targets, run)) {
    for (std::int32_t at = 0; at < std::ssize(arranged_.first_copy); ++at) {
      if (arranged_.first_copy[at] != at) continue;
      const std::int32_t row = arranged_.order[at];
      std::uint64_t hash = 0;
      for (std::size_t column = 0; column < codes.width; ++column) hash += term(row, column);
      originals_.emplace_back(row, hash);
    }
  }

  std::vector<std::uint8_t> for_column(std::size_t column) const {
    const bool together = are_repeated_records(column);
    std::vector<std::uint8_t> folds(codes_.count);
    for (std::size_t at = 0; at < folds.size(); ++at) {
      folds[arranged_.order[at]] = scramble(together ? arranged_.first_copy[at] : at) % kFolds;
    }
    return folds;
  }

 private:
  std::uint64_t term(std::size_t row, std::size_t column) const {
    return scramble(bits_of(codes_[row][column]) + scramble(column));
  }

  // Whether the other columns alone tell most rows apart.
  bool are_repeated_records(std::size_t column) const {
    constexpr std::size_t kMostCopies = 16;
    if (originals_.size() * kMostCopies < codes_.count) return false;
    NumberLookup without;
    for (const auto& [row, hash] : originals_) without.add(hash - term(row, column));
    return 2 * without.keys().size() > originals_.size();
  }

  const Matrix& codes_;
  Arrangement arranged_;
  std::vector<std::pair<std::int32_t, std::uint64_t>> originals_;  // Empty if no row has a copy.
};

std::vector<std::uint8_t> folds_of_groups(std::span<const std::int64_t> groups) {
  std::vector<std::uint8_t> folds;
  folds.reserve(groups.size());
  for (const std::int64_t group : groups) folds.push_back(scramble(group + 1) % kFolds);
  return folds;
}

void silence(Matrix& codes, std::size_t column) {
  for (std::size_t row = 0; row < codes.count; ++row) codes[row][column] = 0;
}

}  // namespace

CrossFitted learn_category_encoders(const Schema& schema, const Targets& targets,
                                    const RowFacts& facts, Matrix& codes,
                                    std::vector<Encoder>& encoders, const Run& run) {
  std::vector<std::pair<std::size_t, Levels>> many_leveled;
  Job job(run, kStage, codes.width);
  for (std::size_t column = 0; column < codes.width; ++column) {
    if (!is_categorical(schema.columns()[column].kind)) continue;
    job.report(column);
    Levels levels = levels_of(schema, codes, column, job);
    encoders[column] = CategoryEncoder();
    if (levels.codes.size() == 1 || is_id(levels)) {
      silence(codes, column);
    } else if (levels.codes.size() <= kFewLevels) {
      encoders[column] = one_hot(levels);
    } else {
      many_leveled.emplace_back(column, std::move(levels));
    }
  }
  if (many_leveled.empty()) return {};

  CrossFitted cross_fitted{std::vector<CrossFittedColumn>(many_leveled.size())};
  const std::optional<RowFolds> folds =
      facts.groups.empty() ? std::optional<RowFolds>(std::in_place, codes, targets, run)
                           : std::nullopt;
  parallel_for(run, kStage, many_leveled.size(), 1, [&](std::size_t i, std::size_t /*end*/) {
    const auto& [column, levels] = many_leveled[i];
    cross_fitted.columns[i].column = column;
    encoders[column] = learn_class_profiles(
        levels, targets, facts, folds ? folds->for_column(column) : folds_of_groups(facts.groups),
        cross_fitted.columns[i]);
  });
  std::erase_if(cross_fitted.columns, [&](const CrossFittedColumn& fitted) {
    job.checkpoint();
    for (std::size_t row = 0; row < codes.count; ++row) {
      codes[row][fitted.column] = fitted.entries.width != 0 ? fitted.entry_of_row[row] : 0;
    }
    return fitted.entries.width == 0;
  });
  return cross_fitted;
}

}  // namespace lpdcs
