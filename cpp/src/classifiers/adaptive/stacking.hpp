// Weighing experts by what they said of rows that they had not seen.
#pragma once

#include <span>
#include <vector>

#include "core/table.hpp"
#include "lpdcs/labels.hpp"
#include "lpdcs/run.hpp"

namespace lpdcs {

struct HeldOutScores {
  Matrix scores;  // [row][output][expert]
  std::size_t experts = 0;
  std::vector<ClassIndex> labels;
  std::vector<double> values;  // Of a quantity. Then there is one output.
  std::vector<double> weights;

  std::size_t outputs() const { return scores.width / experts; }
};

// A weight for each expert, and an offset for each output. A fit tries many, and its Blend keeps
// two.
struct Stack {
  std::vector<double> weights;
  std::vector<double> offsets;
  double loss = 0;       // In nats, over the rows that it was fitted to, with the penalty.
  double mean_loss = 0;  // Of one row, with none.

  void sum(const double* scores, std::span<double> out) const;
};

// Minimizes the penalized loss with some of the experts, from a `start` if there is one.
Stack learn_stack(const HeldOutScores& held_out, std::span<const std::int32_t> experts,
                  const Stack* start, const Run& run);

}  // namespace lpdcs
