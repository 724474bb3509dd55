// The parts of a model that a caller can supply itself. Python reaches its own objects this way.
// Arrays are row-major and live only during the call, which may be on a worker thread.
#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <vector>

#include "lpdcs/forms.hpp"
#include "lpdcs/labels.hpp"
#include "lpdcs/value.hpp"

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

/// The pool's track record: what each member says of the selection set, or of one cluster of it.
struct Record {
  std::size_t rows;
  std::size_t members;
  std::size_t classes;
  const std::int32_t* row_numbers;  ///< In the data that was passed to fit.
  const ClassIndex* truth;
  const ClassIndex* labels;     ///< rows x members.
  const double* probabilities;  ///< rows x members x classes, or null if some member has none.
};

/// A table of numbers.
struct Examples {
  std::size_t count;
  std::size_t width;
  const double* values;
};

/// Which fold holds each row out. A model for a fold learns from the rows of all the others.
struct Folds {
  static constexpr std::int8_t kNone = -1;    ///< Every model learns from this row.
  static constexpr std::int8_t kUnused = -2;  ///< None does.

  std::size_t count;
  std::size_t rows;
  const std::int8_t* of_row;
};

/// The distinct training rows of an adaptive local pool, encoded and standardized.
struct Lesson {
  Examples points;
  std::size_t outputs;    ///< One for each class, or one for a quantity.
  const double* targets;  ///< Each row's class index, or what the trend leaves of its quantity.
  const double* weights;
  Folds folds;
  double loss;  ///< The other experts' log loss on held-out rows. Infinite for a quantity.
};

/// Boosted trees that read a lesson's points, and give log odds or what the trend leaves over.
struct Boosted {
  std::vector<form::TreeSum> folds;  ///< A model for each, or none where trees would not pay.
  std::vector<double> gains;         ///< Of each feature, in any unit.

  /// From a record with those two fields, as docs/model-file.md describes forms.
  static Boosted from_record(const Value& record);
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

  /// Trains boosted trees to join the adaptive local pool's experts.
  std::function<Boosted(const Lesson& lesson)> boost;

  /// Trains the members of an adaptive local pool again for each fold of the caller's rows. For
  /// each of the `wanted` rows, writes the `width` numbers that its fold's members say, which are
  /// laid out as Answers::probabilities.
  std::function<void(const Folds& folds, const std::vector<std::int32_t>& wanted, std::size_t width,
                     double* answers)>
      hold_out;
};

}  // namespace lpdcs
