#pragma once

#include <span>
#include <vector>

#include "forms/forest.hpp"
#include "lpdcs/pool.hpp"

namespace lpdcs {

// The members of a pool that are single trees, as one forest. They must be prepared, and outlive
// it.
class TreeMembers {
 public:
  TreeMembers(std::span<const Member> members, std::vector<std::size_t> places, std::size_t width);

  // Answers their kWanted entries.
  void ask(const double* rows, const Answers& answers) const;

 private:
  struct Memory;
  struct Leaf {
    const double* shares;
    ClassIndex label;
  };

  void ask_block(const double* rows, const Answers& answers, Memory& memory) const;
  void ask_by_walks(const double* rows, const Answers& answers, Memory& memory) const;
  void answer(std::size_t tree, std::size_t leaf, std::size_t row, const Answers& answers) const;

  std::span<const Member> members_;
  std::vector<std::size_t> places_;
  std::size_t width_;
  Forest forest_;
  std::vector<std::vector<Leaf>> leaves_;
};

}  // namespace lpdcs
