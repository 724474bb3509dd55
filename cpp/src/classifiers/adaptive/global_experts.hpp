// The experts that were trained outside the engine: boosted trees, and the caller's own models.
#pragma once

#include "classifiers/adaptive/experts.hpp"
#include "classifiers/adaptive/quantity.hpp"
#include "forms/program.hpp"
#include "pools/pool_engine.hpp"

namespace lpdcs {

// An unseen category lies between the known ones, where a split must send it one way. So the trees
// take it for each known one in turn. No known category's answer changes.
void spread_unseen_categories(std::vector<form::TreeSum>& sums, const Encoding& encoding);

// One sum of trees that gives the mean of several.
form::TreeSum mean_of(std::vector<form::TreeSum> sums);

// Each of the rest writes its experts' scores for some rows, to a row of `scores` for each.

void score_with_trees(const Program& trees, const Experts& experts, const double* points,
                      std::size_t count, Matrix& scores);

// Asks only the members that are among the experts.
void score_with_members(const PoolEngine& pool, const Experts& experts, const Question& question,
                        const Quantity* quantity, Matrix& scores);

// From answers that are laid out as Answers::probabilities, which it overwrites. The
// `quantity` is null for classes.
void place_answers(const Experts& experts, Matrix& answers, const Quantity* quantity,
                   Matrix& scores);

}  // namespace lpdcs
