#pragma once

#include <vector>

#include "editing/ballot.hpp"
#include "neighbors/index.hpp"

namespace lpdcs {

// Turns how a row's neighbors vote into one number.
using NoiseMeasure = double (*)(const Ballot::Opposition& against, double voters);

// The measure of each row's k nearest other rows. Where the copies of a point outnumber the places
// that are left, they share those places equally. `whole` is an index of all rows, or null.
std::vector<double> measure_by_neighbors(const StoredRows& rows, const Copies& copies,
                                         std::int64_t k, NoiseMeasure measure, const Index* whole,
                                         const Run& run);

// The measure that is kDN.
inline double disagreeing_share(const Ballot::Opposition& against, double voters) {
  return std::min(against.total / voters, 1.0);
}

}  // namespace lpdcs
