#include "classifiers/adaptive/cross_validation.hpp"

namespace lpdcs {

CrossValidation::CrossValidation(const FitData& data, std::span<const std::int32_t> judged,
                                 const Experts& experts, const Run& run)
    : scores{Matrix(judged.size(), data.outputs() * experts.size(), 0), experts.size()},
      data_(data),
      judged_(judged),
      experts_(experts),
      run_(run) {
  scatters.resize(data.values.empty() ? 0 : judged.size());
  // The sample favors rare classes. These weights give each class its true share back.
  std::vector<double> all(data.outputs());
  std::vector<double> sampled(all.size());
  for (std::size_t row = 0; row < data.weights.size(); ++row) {
    all[data.targets[row]] += data.weights[row];
  }
  for (const std::int32_t row : judged) sampled[data.targets[row]] += data.weights[row];
  const double share = std::accumulate(sampled.begin(), sampled.end(), 0.0) /
                       std::accumulate(all.begin(), all.end(), 0.0);
  for (const std::int32_t row : judged) {
    const ClassIndex label = scores.labels.emplace_back(data.targets[row]);
    stands_for.push_back(all[label] / sampled[label]);
    scores.weights.push_back(data.weights[row] * stands_for.back() * share);
    if (!data.values.empty()) scores.values.push_back(data.values[row]);
  }
}

CrossValidation CrossValidation::shortened(std::size_t rows) const {
  CrossValidation some = *this;
  if (rows >= judged_.size()) return some;
  some.judged_ = judged_.first(rows);
  some.scores.scores.reshape(rows, scores.scores.width);
  some.scores.labels.resize(rows);
  some.scores.weights.resize(rows);
  if (!scores.values.empty()) some.scores.values.resize(rows);
  return some;
}

std::vector<std::int32_t> CrossValidation::in_fold(std::size_t fold) const {
  std::vector<std::int32_t> places = row_numbers(judged_.size());
  std::erase_if(places, [&](std::int32_t at) {
    return std::cmp_not_equal(data_.split.folds[judged_[at]], fold);
  });
  return places;
}

void CrossValidation::score_trees(const std::vector<form::TreeSum>& of_fold,
                                  const Matrix& standardized) {
  const std::size_t width = standardized.width;
  const std::vector<double> left_over = mean_residuals();
  for (std::size_t fold = 0; fold < of_fold.size(); ++fold) {
    const Program trees({of_fold[fold]}, width);
    require(trees.outputs() == data_.outputs(), "the boosted trees do not fit the classes");
    const std::vector<std::int32_t> places = in_fold(fold);
    const auto step = [&](std::size_t begin, std::size_t end) {
      Matrix points(end - begin, width);
      Matrix said(points.count, scores.scores.width, 0);
      for (std::size_t i = 0; i < points.count; ++i) {
        std::copy_n(standardized[judged_[places[begin + i]]], width, points[i]);
      }
      score_with_trees(trees, experts_, points[0], points.count, said);
      for (std::size_t i = 0; i < points.count; ++i) {
        double* own = scores.scores[places[begin + i]];
        std::transform(said[i], said[i + 1], own, own, std::plus());
      }
    };
    parallel_for(run_, "judging the trees", places.size(), rows_per_step(width, kBlockRows), step);
    if (data_.values.empty()) continue;
    const auto subtract = [&](std::size_t begin, std::size_t end) {
      Matrix said;
      trees.run(standardized[begin], end - begin, said);
      for (std::size_t row = begin; row < end; ++row) {
        residuals_[fold][row] = left_over[row] - said[row - begin][0];
      }
    };
    residuals_.reshape(of_fold.size(), standardized.count);
    parallel_for(run_, "judging the trees", standardized.count, rows_per_step(width), subtract);
  }
}

std::vector<double> CrossValidation::mean_residuals() const {
  std::vector<double> means(residuals_.width);
  for (std::size_t fold = 0; fold < residuals_.count; ++fold) {
    for (std::size_t row = 0; row < means.size(); ++row) {
      means[row] += residuals_[fold][row] / static_cast<double>(residuals_.count);
    }
  }
  return means;
}

void CrossValidation::score_trend(const Matrix& left_out, const Trend& trend,
                                  const RankSpace& space) {
  for (std::size_t i = 0; i < left_out.count; ++i) {
    experts_.place(ExpertKind::trend, 0, left_out.row(i), scores.scores[i]);
  }
  if (data_.values.empty()) return;
  const Matrix& points = data_.points;
  residuals_.reshape(1, points.count);
  std::ranges::copy(data_.values, residuals_[0]);
  if (!experts_.has(ExpertKind::trend)) return;
  const auto subtract = [&](std::size_t begin, std::size_t end) {
    Matrix ranks(end - begin, points.width);
    Matrix unweighted(ranks.count, ranks.width);
    Matrix placed(ranks.count, ranks.width);
    space.place(points[begin], ranks.count, {ranks[0], unweighted[0], placed[0]});
    std::vector<double> terms(trend.terms());
    for (std::size_t i = 0; i < ranks.count; ++i) {
      double said = 0;
      trend.score(unweighted[i], ranks[i], terms.data(), &said);
      residuals_[0][begin + i] -= said;
    }
  };
  parallel_for(run_, "fitting the trend", points.count, rows_per_step(points.width, 256), subtract);
  for (std::size_t i = 0; i < left_out.count; ++i) {
    residuals_[0][judged_[i]] = data_.values[judged_[i]] - left_out[i][0];
  }
}

void CrossValidation::score_members(const PoolEngine& pool, const StoredRows& stored,
                                    std::span<const std::int32_t> place_of_row,
                                    const Quantity* quantity) {
  require(run_.host != nullptr && run_.host->hold_out,
          "the members of an adaptive local pool need a host that holds rows out for them");
  std::vector<std::int8_t> folds;
  folds.reserve(place_of_row.size());
  for (const std::int32_t place : place_of_row) {
    folds.push_back(place < 0 ? Folds::kUnused : data_.split.folds[place]);
  }
  std::vector<std::int32_t> wanted;
  wanted.reserve(judged_.size());
  for (const std::int32_t row : judged_) wanted.push_back(stored.row_numbers[row]);
  Matrix answers(wanted.size(), pool.size() * pool.class_count(), 0);
  run_.host->hold_out({data_.split.count, folds.size(), folds.data()}, wanted, answers.width,
                      answers[0]);
  pool.check_answers(answers.cells);
  place_answers(experts_, answers, quantity, scores.scores);
}

void CrossValidation::score_by_search(const LocalExperts::Inputs& inputs,
                                      std::span<const std::int32_t> places,
                                      std::span<double> reaches) {
  const auto step = [&](std::size_t begin, std::size_t end) {
    std::vector<const double*> queries;
    queries.reserve(end - begin);
    for (std::size_t i = begin; i < end; ++i) {
      queries.push_back(data_.points[judged_[places[i]]]);
    }
    const Scratch<LocalExperts> local;
    local->search(inputs, queries, !data_.has_groups);
    for (std::size_t i = begin; i < end; ++i) {
      reaches[places[i]] =
          local->measure(inputs, i - begin, queries[i - begin], scores.scores[places[i]]);
      if (!scatters.empty()) scatters[places[i]] = local->scatter(inputs, i - begin);
    }
  };
  parallel_for(run_, "consulting the experts", places.size(),
               inputs.indexes[0].queries_per_step(data_.outputs() * experts_.class_rows), step);
}

ClassIndexes CrossValidation::index_without(std::size_t fold) const {
  std::vector<std::vector<std::int32_t>> others = data_.targets.rows_by_class();
  for (std::vector<std::int32_t>& of_class : others) {
    std::erase_if(of_class,
                  [&](std::int32_t row) { return std::cmp_equal(data_.split.folds[row], fold); });
  }
  return {data_.points, std::move(others), run_};
}

// A row is left out of its own neighborhood. A group may be too large for that, so its whole fold
// is left out of the index.
void CrossValidation::score_local_experts(const CountedRows& rows, const ClassIndexes& indexes,
                                          Blend& blend) {
  std::vector<double> reaches(judged_.size());
  const bool goes_by_fold = data_.has_groups || residuals_.count > 1;
  const auto residuals = [&](std::size_t fold) {
    return residuals_.row(residuals_.count > 1 ? fold : 0);
  };
  if (!goes_by_fold) {
    score_by_search({experts_, rows, indexes, data_.values, residuals(0)},
                    row_numbers(judged_.size()), reaches);
  }
  for (std::size_t fold = 0; fold < data_.split.count && goes_by_fold; ++fold) {
    const std::optional<ClassIndexes> others =
        data_.has_groups ? std::optional(index_without(fold)) : std::nullopt;
    score_by_search({experts_, rows, others ? *others : indexes, data_.values, residuals(fold)},
                    in_fold(fold), reaches);
  }
  blend.learn_floor(reaches);
  for (std::size_t i = 0; i < judged_.size(); ++i) {
    blend.normalize(experts_, reaches[i], scores.scores.row(i));
  }
}

}  // namespace lpdcs
