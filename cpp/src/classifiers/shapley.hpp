// Shapley values of a row's columns, by sampling orders (Strumbelj and Kononenko, 2014).
//
// A walk starts at a typical row and takes over the query's cells one at a time. Each column is
// credited with the change that its step makes, so the mean over walks adds up exactly. The orders
// are the same for every query.
#pragma once

#include <functional>

#include "core/parallel.hpp"
#include "core/table.hpp"
#include "lpdcs/contributions.hpp"

namespace lpdcs {

// A model, as a function of codes.
struct Outcome {
  std::size_t outputs;
  std::size_t rows_per_call;
  std::function<void(const Matrix& codes, const Job& job, double* outputs)> evaluate;
};

using ReadCodes = std::function<void(std::size_t row, double* codes)>;

// For the `count` queries that `read` gives.
std::vector<Contributions> shapley_values(const Outcome& outcome, const Matrix& typical,
                                          std::size_t count, const ReadCodes& read, const Run& run);

}  // namespace lpdcs
