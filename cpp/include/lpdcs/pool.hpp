#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <variant>
#include <vector>

#include "lpdcs/forms.hpp"
#include "lpdcs/host.hpp"
#include "lpdcs/labels.hpp"
#include "lpdcs/options.hpp"
#include "lpdcs/rows.hpp"
#include "lpdcs/run.hpp"

namespace lpdcs {

/// How a linear member's scores become probabilities.
enum class Link : std::uint8_t {
  none,            ///< It has no probabilities.
  logistic,        ///< The sigmoid of one score, or the softmax of several.
  one_vs_rest,     ///< Each score's sigmoid, normalized.
  modified_huber,  ///< Each score clipped to [-1, 1] and mapped to [0, 1], normalized.
};

/// One score per class, of which the highest wins; or, for two classes, one score that is
/// positive for the second.
struct LinearMember {
  std::vector<ClassIndex> classes;
  std::vector<double> weights;  ///< Row-major, one row per score.
  std::vector<double> biases;
  Link link = Link::none;
};

/// A row goes left if its feature, rounded to float, is at most the threshold. Children come after
/// their parent. A leaf has feature -1, `left` is its row of probabilities, and a Pool sets its
/// `right`.
struct TreeNode {
  std::int32_t feature;
  float threshold;
  std::int32_t left;
  std::int32_t right;
};

struct TreeMember {
  std::vector<ClassIndex> classes;
  std::vector<TreeNode> nodes;
  std::vector<double> probabilities;  ///< Row-major, one column per entry of `classes`.
  /// Per node, whether a gap goes left. If this is empty, the tree refuses gaps.
  std::vector<std::uint8_t> gaps_go_left = {};
};

/// A member that the caller's Host answers for.
struct HostMember {
  bool has_probabilities = false;
};

/// Any other model, as chains of forms. `vote` and `probabilities` both go on from `scores`, and
/// give one number for each of `classes`. The first of the largest votes wins.
struct ChainMember {
  std::vector<ClassIndex> classes;
  form::Chain scores;
  form::Chain vote;
  form::Chain probabilities;
  bool has_probabilities = false;
};

struct AverageMember;
using Member = std::variant<LinearMember, TreeMember, AverageMember, HostMember, ChainMember>;

/// The mean probabilities of its parts. A part without probabilities casts a vote. The parts are
/// linear members, trees and averages.
struct AverageMember {
  std::vector<Member> parts;
};

class PoolEngine;

/// The classifiers to select from. Immutable and cheap to copy.
class Pool {
 public:
  /// The members read rows of `features` numbers, and name classes by position in `classes`.
  Pool(std::vector<Member> members, std::size_t features, Classes classes);

  /// From the record that state() gives, which docs/model-file.md describes.
  explicit Pool(const Value& state);
  explicit Pool(std::shared_ptr<const PoolEngine> engine) : engine_(std::move(engine)) {}

  // Moving copies too, so no Pool is ever left empty.
  Pool(const Pool&) = default;
  Pool& operator=(const Pool&) = default;

  const std::vector<Member>& members() const;
  std::size_t feature_count() const;
  const Classes& classes() const;

  /// Its tables are borrowed from the pool.
  Value state() const;

  /// Fills in the kWanted entries of every member that is not a HostMember.
  void answer(const Rows& rows, const Answers& answers) const;

  /// For the library itself. Not a stable interface.
  const PoolEngine& engine() const { return *engine_; }

 private:
  std::shared_ptr<const PoolEngine> engine_;
};

// These two pools encode text and gaps as a model does, and their members read the result.

/// Bagged Perceptrons, each with a Platt sigmoid through its own boundary.
Pool train_perceptrons(const Rows& rows, const Labels& labels,
                       const PerceptronOptions& options = {}, const Run& run = {});

/// Self-generating hyperplanes: some member is right on every row.
Pool train_sgh(const Rows& rows, const Labels& labels, Pair pair = Pair::nearest,
               const Run& run = {});

}  // namespace lpdcs
