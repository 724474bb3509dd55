// How members did on a region, as sets of its rows, and the competence rules that need no more.
// The local pool and the pool-based classifiers share them.
#pragma once

#include "core/bits.hpp"
#include "lpdcs/options.hpp"

namespace lpdcs {

struct Verdicts {
  std::size_t members = 0;
  std::size_t words = 0;
  int rows = 0;
  Buffer<Word> region;
  Table<Word> hits;    // Per member, the rows it labels correctly.
  Table<Word> agrees;  // Per member, the rows it labels as it labels the query.

  void reserve(std::size_t most_members, std::size_t most_rows) {
    region.resize(words_for(most_rows));
    hits.reshape(most_members, region.size());
    agrees.reshape(most_members, region.size());
  }
};

// Each writes one competence per member.

// OLA.
void overall_accuracy(const Verdicts& verdicts, double* competences);

// LCA: accuracy on the rows that the member assigns to the class it gives the query.
void class_accuracy(const Verdicts& verdicts, double* competences);

// One of those two, or MCB: accuracy on the rows where more than `threshold` of the members answer
// as on the query.
void accuracy_by(Method method, double threshold, const Verdicts& verdicts, double* competences);

// Rank and KNORA-E: hits in a row, from the nearest row outward.
void leading_hits(const Verdicts& verdicts, double* competences);

// KNORA-U and KNOP.
void hit_count(const Verdicts& verdicts, double* competences);

}  // namespace lpdcs
