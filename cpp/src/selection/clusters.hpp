// Methods that select once per cluster, at fit. Static selection has a single cluster.
#pragma once

#include "lpdcs/run.hpp"
#include "selection/rule.hpp"

namespace lpdcs {

void learn_clusters(SelectionSet& set, const SelectionOptions& options, const Run& run);

void cluster_competence(const Evidence& evidence, double* competences);
void cluster_choice(const Evidence& evidence, const double* competences, double* weights);

}  // namespace lpdcs
