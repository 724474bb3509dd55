// Competence rules. Each writes one value per member.
#pragma once

#include "selection/query_context.hpp"

namespace lpdcs {

template <void (*FromVerdicts)(const Verdicts&, double*)>
void on_region(const QueryContext& query, double* competences) {
  FromVerdicts(query.judged(query.region), competences);
}

// OLA, LCA and MCB.
void local_accuracy(const QueryContext& query, double* competences);
void hits_on_profiles(const QueryContext& query, double* competences);
void a_priori(const QueryContext& query, double* competences);
void a_posteriori(const QueryContext& query, double* competences);

// These two ignore how common each class is in the region. Where all of its rows are equally near,
// nothing else is left to go by, and they give plain accuracy.
void modified_local_accuracy(const QueryContext& query, double* competences);
void minority_weighted_accuracy(const QueryContext& query, double* competences);

// The mean source competence, weighted by exp(-distance^2).
void potential_mean(const QueryContext& query, double* competences);

}  // namespace lpdcs
