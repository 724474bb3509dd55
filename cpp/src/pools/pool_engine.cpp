#include "pools/pool_engine.hpp"

#include <algorithm>
#include <array>
#include <map>
#include <utility>

#include "core/checks.hpp"
#include "core/input.hpp"
#include "core/parallel.hpp"
#include "core/scratch.hpp"
#include "kernels/kernels.hpp"
#include "pools/members.hpp"

namespace lpdcs {
namespace {

// One row's probabilities are this many numbers.
constexpr std::size_t kMaxMembersByClasses = 10'000'000;

struct Scores {
  Buffer<double> values;
  std::array<TreeWalk, kWalksTogether> walks;
};

std::span<double> cleared(double* probabilities, std::size_t entry, std::size_t classes) {
  if (probabilities == nullptr) return {};
  const std::span<double> own(probabilities + (entry * classes), classes);
  for (double& share : own) share = 0;
  return own;
}

}  // namespace

PoolEngine::PoolEngine(std::vector<Member> members, std::size_t features, Classes classes)
    : members_(std::move(members)), features_(features), classes_(std::move(classes)) {
  const std::size_t class_count = classes_.names.size();
  require_between("the number of members", size(), 1, kMaxMembers);
  require_between("the number of classes", class_count, 1, kMaxClasses);
  require_between("members times classes", size() * class_count, 1, kMaxMembersByClasses);
  check_shape(1, features);

  std::size_t scores = 0;
  for (std::size_t m = 0; m < size(); ++m) {
    prepare_member(members_[m], features, class_count);
    if (!first_label_only_ && !has_probabilities(members_[m])) first_label_only_ = m;
    if (const auto* linear = std::get_if<LinearMember>(&members_[m])) {
      linear_.push_back(m);
      scores += linear->biases.size();
      if (linear->biases.size() == 1 && linear->classes == std::vector<ClassIndex>{0, 1}) {
        thresholds_.push_back(-linear->biases[0]);
      }
    } else if (!std::holds_alternative<HostMember>(members_[m])) {
      branching_.push_back(m);
    } else if (!first_hosted_) {
      first_hosted_ = m;
    }
  }
  if (thresholds_.size() != size()) thresholds_.clear();

  weights_.reshape(features, scores);
  std::size_t column = 0;
  for (const std::size_t m : linear_) {
    const std::vector<double>& weights = std::get<LinearMember>(members_[m]).weights;
    for (std::size_t first = 0; first < weights.size(); first += features, ++column) {
      for (std::size_t f = 0; f < features; ++f) weights_[f][column] = weights[first + f];
    }
  }
}

std::size_t PoolEngine::rows_per_ask(std::size_t other_cells, bool calls_host) const {
  const std::size_t cells = other_cells + features_ + size();
  // A call to the host costs as much as thousands of rows do here.
  constexpr std::size_t kHostFactor = 16;
  return calls_host ? rows_per_step(divide_up(cells, kHostFactor), kHostFactor * kMaxQueries)
                    : rows_per_step(cells, kMaxQueries);
}

void PoolEngine::ask_linear(const double* row, double* scores, ClassIndex* labels,
                            double* probabilities) const {
  kernels().combine_rows(weights_[0], weights_.width, row, features_, weights_.width, scores);
  if (!thresholds_.empty() && probabilities == nullptr) {
    const double* thresholds = thresholds_.data();
    for (std::size_t m = 0, count = size(); m < count; ++m) {
      labels[m] = scores[m] > thresholds[m] ? 1 : 0;
    }
    return;
  }
  for (const std::size_t m : linear_) {
    const LinearMember& member = *std::get_if<LinearMember>(&members_[m]);
    labels[m] = answer_scores(member, scores, cleared(probabilities, m, classes_.names.size()));
    scores += member.biases.size();
  }
}

void PoolEngine::ask_own(const double* rows, const Answers& answers) const {
  const std::size_t classes = answers.classes;
  const Scratch<Scores> scratch;
  scratch->values.resize(std::max(weights_.width, member_scratch(classes)));
  double* values = scratch->values.data();

  for (std::size_t row = 0; row < answers.rows && !linear_.empty(); ++row) {
    ClassIndex* labels = answers.labels + (row * size());
    if (std::none_of(linear_.begin(), linear_.end(),
                     [&](std::size_t m) { return labels[m] == kWanted; })) {
      continue;
    }
    double* probabilities = answers.probabilities;
    if (probabilities != nullptr) probabilities += row * size() * classes;
    ask_linear(rows + (row * features_), values, labels, probabilities);
  }
  // One member at a time keeps its nodes in cache.
  std::size_t walks = 0;
  for (const std::size_t m : branching_) {
    const auto* tree = std::get_if<TreeMember>(&members_[m]);
    for (std::size_t row = 0; row < answers.rows; ++row) {
      const std::size_t entry = (row * size()) + m;
      if (answers.labels[entry] != kWanted) continue;
      const std::span<const double> raw(rows + (row * features_), features_);
      const std::span<double> shares = cleared(answers.probabilities, entry, classes);
      if (tree == nullptr) {
        answers.labels[entry] = answer_row(members_[m], raw, classes, shares, values);
        continue;
      }
      scratch->walks[walks++] = {tree, raw.data(), &answers.labels[entry], shares};
      if (walks == kWalksTogether) answer_walks({scratch->walks.data(), std::exchange(walks, 0)});
    }
  }
  if (walks != 0) answer_walks({scratch->walks.data(), walks});
}

void PoolEngine::ask(const double* rows, std::size_t first_row, const Answers& answers,
                     const Host* host) const {
  ask_own(rows, answers);
  const std::span<ClassIndex> labels(answers.labels, answers.rows * size());
  if (first_hosted_ && std::find(labels.begin(), labels.end(), kWanted) != labels.end()) {
    require(host != nullptr && host->answer, "member ", *first_hosted_,
            " lives outside the engine, and no host answers for it");
    host->answer(first_row, answers);
    require(std::all_of(labels.begin(), labels.end(),
                        [&](ClassIndex label) {
                          return label >= kNotAsked && label < std::ssize(classes_.names);
                        }),
            "the host gave a label that is not a class");
  }
  if (answers.probabilities != nullptr) {
    require(are_probabilities({answers.probabilities, labels.size() * answers.classes}),
            "a member gave a probability that is NaN or outside [0, 1]");
  }
}

Pool::Pool(std::vector<Member> members, std::size_t features, Classes classes)
    : engine_(std::make_shared<PoolEngine>(std::move(members), features, std::move(classes))) {}

const std::vector<Member>& Pool::members() const { return engine_->members(); }
std::size_t Pool::feature_count() const { return engine_->features(); }
const Classes& Pool::classes() const { return engine_->classes(); }

std::vector<ClassIndex> positions_in(const Classes& all, const Classes& some) {
  std::map<std::string_view, ClassIndex> position;
  for (std::size_t i = 0; i < all.names.size(); ++i) position.emplace(all.names[i], i);
  std::vector<ClassIndex> positions;
  positions.reserve(some.names.size());
  for (const std::string& name : some.names) positions.push_back(position.at(name));
  return positions;
}

Pool with_classes(const Pool& pool, const Classes& others) {
  Classes all = pool.classes();
  if (all.names == others.names) return pool;
  require(all.are_integers == others.are_integers,
          "the pool's labels and y must both be integers or both be text");
  all.names.insert(all.names.end(), others.names.begin(), others.names.end());
  std::sort(all.names.begin(), all.names.end(), [&](const std::string& a, const std::string& b) {
    return all.are_integers ? std::stold(a) < std::stold(b) : a < b;
  });
  all.names.erase(std::unique(all.names.begin(), all.names.end()), all.names.end());

  const std::vector<ClassIndex> new_index = positions_in(all, pool.classes());
  std::vector<Member> members = pool.members();
  for (Member& member : members) renumber_classes(member, new_index);
  return {std::move(members), pool.feature_count(), std::move(all)};
}

}  // namespace lpdcs
