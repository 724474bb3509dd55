// Ways to turn competences into voting weights. Ties go to the lowest member.
#pragma once

#include "selection/query_context.hpp"

namespace lpdcs {

// By options.selection_method.
void pick_one(const QueryContext& query, const double* competences, double* weights);

void all_of_the_best(const QueryContext& query, const double* competences, double* weights);
void weigh_by_competence(const QueryContext& query, const double* competences, double* weights);

// By options.mode. options.selection_threshold replaces the named threshold.
void above_chance(const QueryContext& query, const double* competences, double* weights);
void above_zero(const QueryContext& query, const double* competences, double* weights);
void above_half(const QueryContext& query, const double* competences, double* weights);

// By the threshold if there is one, otherwise as pick_one.
void pick_or_threshold(const QueryContext& query, const double* competences, double* weights);

// The top options.pct_accuracy of the pool.
void most_competent(const QueryContext& query, const double* competences, double* weights);

// Of those, the options.pct_diversity of the pool that differ most from it on the region.
void accurate_and_diverse(const QueryContext& query, const double* competences, double* weights);

}  // namespace lpdcs
