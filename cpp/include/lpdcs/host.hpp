// The parts of dynamic selection that a caller can supply itself. Python reaches its own objects
// this way. Arrays are row-major and live only during the call, which may be on a worker thread.
#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <vector>

#include "lpdcs/labels.hpp"

namespace lpdcs {

/// Entries of Answers::labels that are not yet a class.
inline constexpr ClassIndex kNotAsked = -1;
inline constexpr ClassIndex kWanted = -2;

/// What every member says of some rows.
struct Answers {
  std::size_t rows;
  std::size_t members;
  std::size_t classes;
  ClassIndex* labels;     ///< rows x members.
  double* probabilities;  ///< rows x members x classes, or null if they are not needed.
};

/// The selection set, or one cluster of it, as the pool sees it.
struct Record {
  std::size_t rows;
  std::size_t members;
  std::size_t classes;
  const std::int32_t* row_numbers;
  const ClassIndex* truth;
  const ClassIndex* labels;
  const double* probabilities;  ///< Null if some member has none.
};

struct Examples {
  std::size_t count;
  std::size_t width;
  const double* values;
};

struct Host {
  /// Replaces every kWanted label, and fills in the probabilities beside it. `first_row` counts in
  /// the batch that was passed to fit or predict.
  std::function<void(std::size_t first_row, const Answers& answers)> answer;

  /// Method::custom. Writes queries.rows x members competences. Each query has `k` neighbors,
  /// given as rows of `record`.
  std::function<void(const Answers& queries, std::size_t k, const std::int32_t* neighbors,
                     const double* distances, const Record& record, double* competences)>
      score_regions;

  /// A meta-classifier in place of META-DES's naive Bayes: train it, then score meta-features.
  std::function<void(const Examples& examples, const std::uint8_t* correct)> train_meta;
  std::function<void(const Examples& examples, double* competences)> score_meta;

  /// Method::des_clustering. Returns the cluster centers of the scaled rows, row-major.
  std::function<std::vector<double>(const Examples& points)> find_centers;

  /// Scores each member on a cluster or the whole set, in place of accuracy.
  std::function<void(const Record& record, double* competences)> score_cluster;
};

}  // namespace lpdcs
