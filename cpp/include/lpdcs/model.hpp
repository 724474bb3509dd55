#pragma once

#include <cstddef>
#include <cstdint>
#include <filesystem>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "lpdcs/contributions.hpp"
#include "lpdcs/explanation.hpp"
#include "lpdcs/labels.hpp"
#include "lpdcs/options.hpp"
#include "lpdcs/rows.hpp"
#include "lpdcs/run.hpp"

namespace lpdcs {

enum class ModelKind : std::uint8_t { local_pool, selection, adaptive, regression };

/// A predicted class.
struct Label {
  ClassIndex index;       ///< Its position in classes(), and its probability column.
  std::int64_t number;    ///< The label as given, if labels were integers; otherwise the index.
  std::string_view name;  ///< The label as text. It lives as long as the model or a copy of it.
};

/// What a model knows beside its arithmetic.
struct Description {
  Classes classes;
  std::vector<std::string> feature_names;  ///< One per column, or none.
  std::string notes;                       ///< Free text. Python keeps its parameters here.
  /// What explanations call a selector's members: one name each, or none to go by their kinds.
  std::vector<std::string> member_names = {};
};

/// A fitted model of any kind. It is immutable, cheap to copy and safe to share between
/// threads. Bad input throws std::invalid_argument.
class Model {
 public:
  /// Models come from the fit functions and from load().
  struct Parts;
  explicit Model(Parts parts);

  // Moving copies too, so no Model is ever left empty.
  Model(const Model&) = default;
  Model& operator=(const Model&) = default;

  /// After a thread's first call, these two allocate nothing.
  Label predict_one(const Row& row) const;
  void predict_proba_one(const Row& row, double* probabilities) const;

  std::vector<Label> predict(const Rows& rows, const Run& run = {}) const;
  void predict(const Rows& rows, ClassIndex* indices, const Run& run = {}) const;

  /// Row-major, class_count() values per row.
  std::vector<double> predict_proba(const Rows& rows, const Run& run = {}) const;
  void predict_proba(const Rows& rows, double* probabilities, const Run& run = {}) const;

  /// A regressor has no classes, and has these in place of the calls above. predict_value allocates
  /// nothing after a thread's first call.
  double predict_value(const Row& row) const;
  std::vector<double> predict_values(const Rows& rows, const Run& run = {}) const;
  void predict_values(const Rows& rows, double* values, const Run& run = {}) const;

  /// For each row, a low and a high bound that hold this share of new targets between them.
  std::vector<double> predict_interval(const Rows& rows, double coverage = 0.9,
                                       const Run& run = {}) const;
  void predict_interval(const Rows& rows, double coverage, double* bounds,
                        const Run& run = {}) const;

  std::vector<Explanation> explain(const Rows& rows, const Run& run = {}) const;

  /// What each column adds to each row's answer, measured against up to 64 typical training rows.
  /// A row costs about 64 predictions for each column.
  std::vector<Contributions> contributions(const Rows& rows, const Run& run = {}) const;

  /// The numbers of some typical training rows. A model with members in a Host cannot mix rows for
  /// them, so its caller keeps these for lpdcs::contributions.
  std::vector<std::int32_t> typical_rows() const;

  /// The columns that a row must have, in order.
  const std::vector<Column>& columns() const;
  std::size_t feature_count() const;  ///< Their number.

  /// The unscaled numbers that stand for each row in distances, row-major. Text and gaps are
  /// encoded; `encoded_columns` says which column each number comes from.
  void encode(const Rows& rows, double* encoded) const;
  std::vector<std::size_t> encoded_columns() const;

  ModelKind kind() const;
  Parameters parameters() const;  ///< The options that it was fitted with.

  std::size_t member_count() const;  ///< Of the pool that it selects from, or zero.
  std::size_t class_count() const;
  const std::vector<Label>& classes() const;
  const Description& description() const;

  /// The same classifier with other names or notes.
  Model described(Description description) const;

  /// The local pool's kDN of each training row. Empty for other models.
  std::vector<double> hardness() const;

  /// The adaptive local pool's weight of each column. Empty for other models.
  std::vector<double> feature_weights() const;

  /// How much the adaptive local pool relies on each column. They add up to 1, unless all are 0.
  std::vector<double> feature_importances() const;

  /// Replaces the file in one step. File errors throw std::filesystem::filesystem_error.
  void save(const std::filesystem::path& path) const;
  static Model load(const std::filesystem::path& path);

  /// The contents of the model file.
  std::string to_bytes() const;
  static Model from_bytes(std::string_view bytes);

 private:
  struct Data;
  std::shared_ptr<const Data> data_;
};

}  // namespace lpdcs
