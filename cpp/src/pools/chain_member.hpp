#pragma once

#include <vector>

#include "forms/program.hpp"
#include "lpdcs/pool.hpp"

namespace lpdcs {

// A ChainMember, checked and ready to answer.
class ChainRunner {
 public:
  // `place` is its place in the pool.
  ChainRunner(const ChainMember& member, std::size_t place, std::size_t width);

  std::size_t place() const { return place_; }

  // Answers its kWanted entries.
  void ask(const double* rows, const Answers& answers) const;

  // Sizes this thread's memory for one row, so that a later query that asks it allocates nothing.
  void warm(const double* row) const;

 private:
  struct Memory;
  void answer(const double* rows, std::span<const std::size_t> entries, const Answers& answers,
              Memory& memory) const;

  std::size_t place_;
  std::vector<ClassIndex> classes_;
  bool has_probabilities_;
  Program scores_;
  Program vote_;
  Program probabilities_;
};

}  // namespace lpdcs
