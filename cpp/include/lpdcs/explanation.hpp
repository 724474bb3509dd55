#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "lpdcs/labels.hpp"

namespace lpdcs {

/// What decided a row.
enum class Route : std::uint8_t {
  neighbors,   ///< The region was easy, so its rows voted.
  local_pool,  ///< Hyperplanes built around the row voted.
  unanimous,   ///< Every member of the pool gave the same label.
  selection,   ///< The selected members of the pool voted.
  experts,     ///< The adaptive local pool's weighted experts.
};

/// A local classifier: `positive` where weights . x + bias > 0, otherwise `negative`. The two are
/// equal for a constant classifier. x is what Model::encode gives: plain numbers stay as they are.
struct Hyperplane {
  std::vector<double> weights;
  double bias = 0;
  ClassIndex negative = 0;
  ClassIndex positive = 0;
  int neighborhood = 0;  ///< The entry of Explanation::neighborhoods that it was built on.
};

/// One member's part in one answer.
struct MemberReport {
  ClassIndex vote = 0;
  double competence = 0;
  double weight = 0;  ///< Its share of the vote; zero unless it was selected.
  bool pruned = false;
  double value = 0;  ///< For a regressor, in place of the vote.
};

/// What one expert, member or group of neighbors adds to the probability of each class.
struct Part {
  std::string name;
  std::vector<double> shares;
};

/// Why a row got its label. Fields that do not apply are empty. A regressor's number is the only
/// entry of `probabilities`, and its prior and parts are in the unit of y.
struct Explanation {
  ClassIndex label = 0;
  std::vector<double> probabilities;
  Route route = Route::neighbors;
  std::vector<std::int32_t> neighbors;  ///< Training row numbers, nearest first.
  std::vector<ClassIndex> neighbor_labels;
  std::vector<double> distances;  ///< In the scaled space.
  double hardness = 0;
  std::vector<MemberReport> members;
  std::vector<Hyperplane> hyperplanes;                   ///< One per member of a local pool.
  std::vector<std::vector<std::int32_t>> neighborhoods;  ///< Further rows that the method read.
  /// The prior, which has an entry for each class, and the parts add up to the probabilities.
  std::vector<double> prior;
  std::vector<Part> parts;              ///< The first are those of the `members`, in their order.
  std::vector<double> neighbor_values;  ///< For a regressor, in place of their labels.
};

}  // namespace lpdcs
