#pragma once

#include <optional>

#include "classifiers/classifier.hpp"
#include "lpdcs/options.hpp"
#include "neighbors/class_index.hpp"

namespace lpdcs {

// The online local pool: k-NN in easy regions, and in hard ones a vote of hyperplanes, each the
// most competent that SGH made from one of several growing neighborhoods.
class LocalPool final : public Classifier {
 public:
  struct State {
    LocalPoolOptions options;
    Scaler scaler;
    Matrix points;
    Targets targets;
    std::vector<double> hardness;  // Measured by the constructor if empty.
  };

  LocalPool(State state, const Run& run);

  const State& state() const { return state_; }
  const Scaler& scaler() const override { return state_.scaler; }
  std::size_t classes() const override { return state_.targets.classes; }
  TilePlan plan() const override;
  void classify(const Tile& tile) const override;
  std::vector<double> hardness() const override { return state_.hardness; }

 private:
  class Pass;

  State state_;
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

}  // namespace lpdcs
