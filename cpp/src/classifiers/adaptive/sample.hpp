#pragma once

#include "classifiers/adaptive/experts.hpp"

namespace lpdcs {

// Stores each point once per class. Sets `point_of_row`, which is equal for rows at one point.
CountedRows count_copies(StoredRows rows, std::vector<std::int32_t>& point_of_row);

// The rows that the metric, the trend and the blend are learned from, in random order. Classes
// have one cap, so that rare ones stay whole.
std::vector<std::int32_t> choose_sample(const Targets& targets, std::int64_t seed);

// How common each class is among new points. Repeating a class's rows makes it more common, but a
// single point with very many copies says little about the others.
std::vector<double> class_masses(const CountedRows& rows);

}  // namespace lpdcs
