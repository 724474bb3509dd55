#pragma once

#include <algorithm>
#include <vector>

#include "input/copies.hpp"

namespace lpdcs {

// The votes of one point's neighbors, by class. Clearing costs only the classes that got one.
class Ballot {
 public:
  void open(std::size_t classes) {
    for (const ClassIndex label : named_) votes_[label] = 0;
    named_.clear();
    votes_.resize(classes);
  }

  // Each row at the point of `row` casts `weight` of a vote.
  void add(const Copies& copies, std::int32_t row, double weight) {
    copies.for_each_class(row, [&](const Tally& tally) {
      if (votes_[tally.label] == 0) named_.push_back(tally.label);
      votes_[tally.label] += weight * tally.count;
    });
  }

  // The votes of the other classes: all of them, and those of the strongest.
  struct Opposition {
    double total = 0;
    double strongest = 0;
  };

  Opposition against(ClassIndex own) const {
    Opposition opposition;
    for (const ClassIndex label : named_) {
      const double votes = label != own ? votes_[label] : 0;
      opposition.total += votes;
      opposition.strongest = std::max(opposition.strongest, votes);
    }
    return opposition;
  }

 private:
  std::vector<double> votes_;
  std::vector<ClassIndex> named_;
};

}  // namespace lpdcs
