#pragma once

#include <optional>

#include "classifiers/classifier.hpp"
#include "input/copies.hpp"
#include "neighbors/class_index.hpp"

namespace lpdcs {

// The online local pool: k-NN in easy regions, and in hard ones a vote of hyperplanes, each the
// most competent that SGH made from one of several growing neighborhoods.
class LocalPool final : public Classifier {
 public:
  struct State {
    StoredRows rows;
    std::vector<double> hardness;  // Measured by the constructor if empty.
  };

  LocalPool(const LocalPoolOptions& options, State state, const Run& run);

  ModelKind kind() const override { return ModelKind::local_pool; }
  Parameters parameters() const override { return parameters_of(options_); }
  Value state() const override;
  const StoredRows& rows() const override { return state_.rows; }
  TilePlan plan() const override;
  void classify(const Tile& tile) const override;
  std::vector<double> hardness() const override { return rows().in_callers_order(state_.hardness); }

 private:
  class Pass;

  LocalPoolOptions options_;
  State state_;
  Copies copies_;
  Index index_;
  std::optional<ClassIndexes> by_class_;
  std::size_t k_;
  std::size_t largest_;       // The size of the last neighborhood, per class under K-NNE.
  std::size_t first_search_;  // `largest_` when most queries would need it anyway.
  bool merges_classes_;       // Likewise, when most would need both classes' lists.
  std::size_t most_classes_;  // In one neighborhood.
  std::size_t most_rows_;
  std::vector<std::uint8_t> is_hard_;
};

template <class Visit>
void for_each_field(LocalPool::State& state, Visit&& visit) {
  visit("rows", state.rows);
  visit("hardness", state.hardness);
}

}  // namespace lpdcs
