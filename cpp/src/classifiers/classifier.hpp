#pragma once

#include <cmath>
#include <span>

#include "core/input.hpp"
#include "core/scaler.hpp"
#include "lpdcs/explanation.hpp"
#include "lpdcs/host.hpp"
#include "neighbors/batches.hpp"
#include "neighbors/index.hpp"

namespace lpdcs {

// Some queries, and where their answers go.
struct Tile : QueryTile {
  Matrix& votes;              // Per class; zeros on arrival. The caller normalizes them.
  bool only_winner;           // Counting may stop once the winner is certain.
  Explanation* explanations;  // Null unless wanted.
  const Host* host;

  std::size_t size() const { return points.size(); }

  // For loops whose rows can each take long.
  void allow_interrupt(std::size_t row, bool is_slow = false) const {
    if (job != nullptr && (is_slow || row % 16 == 15)) job->checkpoint();
  }
};

// A fitted model's arithmetic. Its indexes point into its own rows, so it never moves.
class Classifier {
 public:
  Classifier() = default;
  Classifier(const Classifier&) = delete;
  Classifier& operator=(const Classifier&) = delete;
  virtual ~Classifier() = default;

  virtual const Scaler& scaler() const = 0;
  virtual std::size_t classes() const = 0;
  virtual TilePlan plan() const = 0;
  virtual void classify(const Tile& tile) const = 0;
  virtual std::vector<double> hardness() const { return {}; }
  virtual std::vector<double> feature_weights() const { return {}; }
};

inline void count_classes(std::span<const Neighbor> region, const Targets& targets, double* votes) {
  for (const Neighbor& neighbor : region) ++votes[targets[neighbor.row]];
}

// One minus the largest class's share. It adds the class counts to `votes`, which starts as zeros.
inline double region_hardness(std::span<const Neighbor> region, const Targets& targets,
                              std::span<double> votes) {
  count_classes(region, targets, votes.data());
  const auto size = static_cast<double>(region.size());
  return (size - *std::max_element(votes.begin(), votes.end())) / size;
}

inline void report_neighbors(std::span<const Neighbor> region, Explanation& explanation) {
  for (const Neighbor& neighbor : region) {
    explanation.neighbors.push_back(neighbor.row);
    explanation.distances.push_back(std::sqrt(neighbor.squared_distance));
  }
}

}  // namespace lpdcs
