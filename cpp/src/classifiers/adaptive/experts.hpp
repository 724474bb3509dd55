// The list of experts. Each gives a query a score for every class, or for its quantity.
#pragma once

#include <functional>
#include <span>
#include <string>
#include <vector>

#include "lpdcs/options.hpp"

namespace lpdcs {

struct Expert {
  ExpertKind kind = ExpertKind::centroid;
  std::size_t rows = 0;  // That a local expert reads: of each class for a centroid, else of all.
  double ridge = 0;
  bool corrects = false;   // Whether it predicts other experts' error in a quantity.
  std::size_t member = 0;  // A member's place in the pool,
  std::string name;        // and what its owner calls it.
  double gain = 0;         // Brings its scores to the scale of the others.

  // Learned, and never negative. The second is for the quick answer, which needs no search.
  double weight = 0;
  double quick_weight = 0;

  bool is_local() const { return rows != 0; }
  std::string title() const;
};

template <class Visit>
void for_each_field(Expert& expert, Visit&& visit) {
  visit("kind", expert.kind);
  visit("rows", expert.rows);
  visit("ridge", expert.ridge);
  visit("corrects", expert.corrects);
  visit("member", expert.member);
  visit("name", expert.name);
  visit("gain", expert.gain);
  visit("weight", expert.weight);
  visit("quick_weight", expert.quick_weight);
}

// A query's scores are laid out as [output][expert].
struct Experts {
  static constexpr std::size_t kMost = 64;

  std::vector<Expert> list;    // Centroids come by ascending rows.
  std::size_t class_rows = 0;  // How many rows of each class are searched for.
  std::size_t reach_rows = 0;  // A query's reach is its distance to this many of the nearest class.

  // The engine's own experts of these kinds, with no weights yet.
  static Experts for_classes(std::span<const ExpertKind> kinds);
  static Experts for_quantity(std::span<const ExpertKind> kinds);

  std::size_t size() const { return list.size(); }
  bool has(ExpertKind kind) const;
  bool has_local() const;

  void search_no_more_than_needed();

  // Copies one score for each output to every expert of a kind, and of a member.
  void place(ExpertKind kind, std::size_t member, std::span<const double> of_output,
             double* scores) const;

  void check() const;
};

template <class Visit>
void for_each_field(Experts& experts, Visit&& visit) {
  visit("list", experts.list);
  visit("class_rows", experts.class_rows);
  visit("reach_rows", experts.reach_rows);
}

// For each output, its scores times the weights of the `experts`, plus its offset. Fitting and
// queries both add here, so they round alike.
template <class List, class WeightOf = std::identity>
void sum_scores(const double* scores, const List& experts, std::span<const double> offsets,
                std::span<double> out, WeightOf weight_of = {}) {
  for (std::size_t output = 0; output < out.size(); ++output) {
    double sum = 0;
    for (const auto& expert : experts) sum += *scores++ * weight_of(expert);
    out[output] = sum + offsets[output];
  }
}

}  // namespace lpdcs
