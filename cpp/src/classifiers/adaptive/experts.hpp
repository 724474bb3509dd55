// The experts. The local ones score every class from a query's nearest points of each class.
#pragma once

#include <span>

#include "input/training_set.hpp"
#include "neighbors/class_index.hpp"

namespace lpdcs {

struct Expert {
  ExpertKind kind = ExpertKind::centroid;
  std::size_t rows = 0;  // That a local expert reads: of each class for a centroid, else of all.
  double ridge = 0;
  double gain = 0;    // Brings its scores to the scale of the others.
  double weight = 0;  // Learned, and never negative.
};

template <class Visit>
void for_each_field(Expert& expert, Visit&& visit) {
  visit("kind", expert.kind);
  visit("rows", expert.rows);
  visit("ridge", expert.ridge);
  visit("gain", expert.gain);
  visit("weight", expert.weight);
}

struct Experts {
  std::vector<Expert> list;    // Centroids come by ascending rows.
  std::size_t class_rows = 0;  // How many rows of each class are searched for.
  std::size_t reach_rows = 0;  // A query's reach is its distance to this many of the nearest class.

  // The usual experts of these kinds, with no weights yet.
  static Experts of_kinds(std::span<const ExpertKind> kinds);

  std::size_t size() const { return list.size(); }
  void check() const;
};

template <class Visit>
void for_each_field(Experts& experts, Visit&& visit) {
  visit("list", experts.list);
  visit("class_rows", experts.class_rows);
  visit("reach_rows", experts.reach_rows);
}

// Each distinct point, stored once for each class that it has.
struct CountedRows {
  StoredRows stored;
  // Both are empty if no row had a copy.
  std::vector<double> counts;  // Of its class at its point.
  std::vector<double> totals;  // Of all classes there.

  double count(std::size_t row) const { return counts.empty() ? 1 : counts[row]; }
  double share(std::size_t row) const { return counts.empty() ? 1 : counts[row] / totals[row]; }
  void check() const;
};

template <class Visit>
void for_each_field(CountedRows& rows, Visit&& visit) {
  for_each_field(rows.stored, visit);
  visit("counts", rows.counts);
  visit("totals", rows.totals);
}

class LocalExperts {
 public:
  struct Sources {
    const Experts& experts;
    const CountedRows& rows;
    const ClassIndexes& trees;
  };

  // With `are_stored`, each query is a stored point, and must not see the rows at that point.
  void search(const Sources& sources, Queries queries, bool are_stored);

  // Writes [class][expert] for one of the queries, but nothing for a trend. Returns its reach.
  double measure(const Sources& sources, std::size_t query, const double* point, double* scores);

  // Every row that the search found of one class, nearest first.
  std::span<const Neighbor> found(std::size_t query, std::size_t label) const {
    return {found_[query] + (label * slots_), counts_[label].found};
  }

 private:
  struct Counts {
    std::size_t found;
    std::size_t used;  // One fewer than the class has, so that queries match left-out rows.
  };

  void measure_centroids(const Sources& sources, std::span<const Neighbor> near,
                         const double* point, double* scores);
  void fit_ridge(const Sources& sources, std::size_t expert, const double* point, double* scores);

  std::size_t slots_ = 0;
  Table<Neighbor> of_class_;
  Table<Neighbor> found_;
  std::vector<Counts> counts_;
  Buffer<Neighbor> nearest_;
  Buffer<double> sum_;
  Matrix by_feature_;
};

}  // namespace lpdcs
