#pragma once

#include <cmath>
#include <span>

#include "input/training_set.hpp"
#include "lpdcs/host.hpp"
#include "lpdcs/model.hpp"
#include "neighbors/batches.hpp"
#include "neighbors/index.hpp"

namespace lpdcs {

// Some queries, and where their answers go.
struct Tile : QueryTile {
  const Schema& schema;
  Matrix& votes;              // Per class; zeros on arrival. The caller normalizes them.
  bool only_winner;           // Counting may stop once the winner is certain.
  Explanation* explanations;  // Null unless wanted.
  const Host* host;

  std::size_t size() const { return points.size(); }

  // For loops whose rows can each take long.
  void allow_interrupt(std::size_t row, bool is_slow = false) const {
    constexpr std::size_t kRowsPerCheck = 16;
    if (job != nullptr && (is_slow || (row + 1) % kRowsPerCheck == 0)) job->checkpoint();
  }
};

// What a fitted model does with points. A regressor is one too: it has one class, whose vote is its
// number. Its indexes point into its own rows, so it never moves.
class Classifier {
 public:
  Classifier() = default;
  Classifier(const Classifier&) = delete;
  Classifier& operator=(const Classifier&) = delete;
  virtual ~Classifier() = default;

  virtual ModelKind kind() const = 0;
  virtual Parameters parameters() const = 0;
  virtual Value state() const = 0;  // What it learned. Its tables are borrowed.
  virtual const StoredRows& rows() const = 0;
  std::size_t classes() const { return rows().targets.classes; }

  // The first part of it that only a Host can supply, in words; or nothing.
  virtual std::string hosted_part() const { return {}; }
  virtual void check_reads(const Schema& /*schema*/) const {}

  virtual TilePlan plan() const = 0;
  virtual void classify(const Tile& tile) const = 0;
  // Gives each row of a regressor two votes: the bounds of an interval.
  virtual void bound(const Tile& /*tile*/, double /*coverage*/) const {}
  virtual std::size_t member_count() const { return 0; }
  // One per member of a selector, which leaves it to the model to name their parts.
  virtual std::vector<std::string> member_names() const { return {}; }
  virtual std::vector<double> hardness() const { return {}; }
  virtual std::vector<double> feature_weights() const { return {}; }
  virtual std::vector<double> column_importances() const { return {}; }
};

struct Model::Parts {
  InputStage input;
  std::shared_ptr<const Classifier> classifier;
  Classes classes;
  std::string notes = {};
  std::vector<std::string> member_names = {};
};

inline void count_classes(std::span<const Neighbor> region, const Targets& targets, double* votes) {
  for (const Neighbor& neighbor : region) ++votes[targets[neighbor.row]];
}

// The hardness of a region, from its votes.
inline double share_outside_largest(std::span<const double> votes) {
  const double total = std::accumulate(votes.begin(), votes.end(), 0.0);
  return (total - *std::max_element(votes.begin(), votes.end())) / total;
}

inline void report_neighbors(std::span<const Neighbor> region, const StoredRows& rows,
                             Explanation& explanation) {
  for (const Neighbor& neighbor : region) {
    explanation.neighbors.push_back(rows.row_numbers[neighbor.row]);
    explanation.neighbor_labels.push_back(rows.targets[neighbor.row]);
    explanation.distances.push_back(std::sqrt(neighbor.squared_distance));
  }
}

}  // namespace lpdcs
