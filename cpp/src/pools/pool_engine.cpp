#include "pools/pool_engine.hpp"

#include <algorithm>
#include <array>
#include <utility>

#include "core/input.hpp"
#include "core/parallel.hpp"
#include "core/scratch.hpp"
#include "kernels/kernels.hpp"

namespace lpdcs {
namespace {

std::span<double> cleared(double* probabilities, std::size_t entry, std::size_t classes) {
  if (probabilities == nullptr) return {};
  const std::span<double> own(probabilities + (entry * classes), classes);
  for (double& share : own) share = 0;
  return own;
}

}  // namespace

struct PoolEngine::Memory {
  Matrix features;
  Buffer<double> scores;
  std::array<TreeWalk, kWalksTogether> walks;
};

void check_pool_size(std::size_t members, std::size_t classes) {
  // One row's probabilities are this many numbers.
  constexpr std::size_t kMaxMembersByClasses = 10'000'000;
  require_between("the number of members", members, 1, kMaxMembers);
  require_between("the number of classes", classes, 1, kMaxClasses);
  require_between("members times classes", members * classes, 1, kMaxMembersByClasses);
}

PoolEngine::PoolEngine(PoolState state)
    : state_(std::move(state)), groups_(state_.encodings.size() + 1) {
  check_pool_size(size(), class_count());
  check_shape(1, state_.columns);
  require((state_.schema.width() == 0 || state_.schema.width() == state_.columns) &&
              (state_.inputs.empty() || state_.inputs.size() == size()) &&
              all_below(state_.inputs, groups_.size()),
          "the members' inputs do not fit the pool");
  widest_ = groups_[0].width = state_.columns;
  for (std::size_t input = 1; input < groups_.size(); ++input) {
    const Encoding& encoding = state_.encodings[input - 1];
    require(encoding.encoders().size() == state_.columns && encoding.width() != 0,
            "an encoding does not fit the pool");
    groups_[input].width = encoding.width();
    widest_ = std::max(widest_, encoding.width());
  }
  for (std::size_t m = 0; m < size(); ++m) {
    Member& member = state_.members[m];
    Group& group = groups_[state_.inputs.empty() ? 0 : state_.inputs[m]];
    prepare_member(member, group.width, class_count());
    if (!first_label_only_ && !has_probabilities(member)) first_label_only_ = m;
    if (std::holds_alternative<LinearMember>(member)) {
      group.linear.push_back(m);
      continue;
    }
    is_all_linear_ = false;
    if (!std::holds_alternative<HostMember>(member)) {
      group.branching.push_back(m);
    } else if (!first_hosted_) {
      first_hosted_ = m;
    }
  }
  for (Group& group : groups_) stack_weights(group);
}

void PoolEngine::stack_weights(Group& group) const {
  std::size_t scores = 0;
  for (const std::size_t m : group.linear) {
    const auto& linear = std::get<LinearMember>(state_.members[m]);
    scores += linear.biases.size();
    if (linear.biases.size() == 1 && linear.classes == std::vector<ClassIndex>{0, 1}) {
      group.thresholds.push_back(-linear.biases[0]);
    }
  }
  if (group.thresholds.size() != size()) group.thresholds.clear();

  group.weights.reshape(group.width, scores);
  std::size_t column = 0;
  for (const std::size_t m : group.linear) {
    const std::vector<double>& weights = std::get<LinearMember>(state_.members[m]).weights;
    for (std::size_t first = 0; first < weights.size(); first += group.width, ++column) {
      for (std::size_t f = 0; f < group.width; ++f) group.weights[f][column] = weights[first + f];
    }
  }
}

void PoolEngine::check_reads(const Schema& schema) const {
  if (state_.schema.width() != 0 || (groups_[0].linear.empty() && groups_[0].branching.empty())) {
    return;
  }
  for (std::size_t place = 0; place < schema.width(); ++place) {
    const Column& column = schema.columns()[place];
    require(column.kind <= ColumnKind::code, "the pool's members read numbers, but the kind of ",
            describe_column(column.name, place), " is ", name_of(column.kind));
  }
}

std::size_t PoolEngine::rows_per_ask(std::size_t other_cells, bool calls_host) const {
  const std::size_t cells = other_cells + widest_ + size();
  // A call to the host costs as much as thousands of rows do here.
  constexpr std::size_t kHostFactor = 16;
  return calls_host ? rows_per_step(divide_up(cells, kHostFactor), kHostFactor * kMaxQueries)
                    : rows_per_step(cells, kMaxQueries);
}

// The fast paths know nothing of gaps, so the rows that have one are answered first.
void PoolEngine::ask_about_gaps(const Question& question, const Answers& answers,
                                Memory& memory) const {
  const Group& group = groups_[0];
  if (within_limits({question.codes, answers.rows * group.width})) return;
  for (std::size_t row = 0; row < answers.rows; ++row) {
    const std::span<const double> codes(question.codes + (row * group.width), group.width);
    if (within_limits(codes)) continue;
    for (const auto* members : {&group.linear, &group.branching}) {
      for (const std::size_t m : *members) {
        const std::size_t entry = (row * size()) + m;
        if (answers.labels[entry] != kWanted) continue;
        try {
          answers.labels[entry] = answer_row(state_.members[m], codes, answers.classes,
                                             cleared(answers.probabilities, entry, answers.classes),
                                             memory.scores.data());
        } catch (const UnreadableGap& gap) {
          refuse(describe_column(question.schema.columns()[gap.column].name, gap.column),
                 " has a gap (NaN), which member ", m,
                 " cannot read. Fill it in, or give the member an imputer");
        }
      }
    }
  }
}

void PoolEngine::ask_linear(const Group& group, const double* rows, const Answers& answers,
                            Memory& memory) const {
  const Matrix& weights = group.weights;
  for (std::size_t row = 0; row < answers.rows; ++row) {
    ClassIndex* labels = answers.labels + (row * size());
    if (std::none_of(group.linear.begin(), group.linear.end(),
                     [&](std::size_t m) { return labels[m] == kWanted; })) {
      continue;
    }
    double* scores = memory.scores.data();
    kernels().combine_rows(weights[0], weights.width, rows + (row * group.width), group.width,
                           weights.width, scores);
    if (!group.thresholds.empty() && answers.probabilities == nullptr) {
      const double* thresholds = group.thresholds.data();
      for (std::size_t m = 0, count = size(); m < count; ++m) {
        labels[m] = scores[m] > thresholds[m] ? 1 : 0;
      }
      continue;
    }
    for (const std::size_t m : group.linear) {
      const LinearMember& member = *std::get_if<LinearMember>(&state_.members[m]);
      labels[m] = answer_scores(
          member, scores, cleared(answers.probabilities, (row * size()) + m, answers.classes));
      scores += member.biases.size();
    }
  }
}

// One member at a time keeps its nodes in cache.
void PoolEngine::ask_branching(const Group& group, const double* rows, const Answers& answers,
                               Memory& memory) const {
  std::size_t walks = 0;
  for (const std::size_t m : group.branching) {
    const Member& member = state_.members[m];
    const auto* tree = std::get_if<TreeMember>(&member);
    for (std::size_t row = 0; row < answers.rows; ++row) {
      const std::size_t entry = (row * size()) + m;
      if (answers.labels[entry] != kWanted) continue;
      const std::span<const double> own(rows + (row * group.width), group.width);
      const std::span<double> shares = cleared(answers.probabilities, entry, answers.classes);
      if (tree == nullptr) {
        answers.labels[entry] =
            answer_row(member, own, answers.classes, shares, memory.scores.data());
        continue;
      }
      memory.walks[walks++] = {tree, own.data(), &answers.labels[entry], shares};
      if (walks == kWalksTogether) answer_walks({memory.walks.data(), std::exchange(walks, 0)});
    }
  }
  if (walks != 0) answer_walks({memory.walks.data(), walks});
}

void PoolEngine::ask_own(const Question& question, const Answers& answers) const {
  const Scratch<Memory> memory;
  for (std::size_t input = 0; input < groups_.size(); ++input) {
    const Group& group = groups_[input];
    if (group.linear.empty() && group.branching.empty()) continue;
    memory->scores.resize(std::max(group.weights.width, member_scratch(answers.classes)));
    const double* rows = question.codes;
    if (input == 0) {
      ask_about_gaps(question, answers, *memory);
    } else {
      rows = state_.encodings[input - 1].apply(rows, answers.rows, memory->features);
      if (question.correct) question.correct(input - 1, memory->features);
    }
    if (!group.linear.empty()) ask_linear(group, rows, answers, *memory);
    ask_branching(group, rows, answers, *memory);
  }
}

void PoolEngine::ask(const Question& question, const Answers& answers) const {
  ask_own(question, answers);
  const std::span<ClassIndex> labels(answers.labels, answers.rows * size());
  if (first_hosted_ && std::find(labels.begin(), labels.end(), kWanted) != labels.end()) {
    require(question.host != nullptr && question.host->answer, "member ", *first_hosted_,
            " lives outside the engine, and no host answers for it");
    question.host->answer(question.first_row, answers);
    require(std::all_of(labels.begin(), labels.end(),
                        [&](ClassIndex label) {
                          return label >= kNotAsked && label < std::ssize(state_.classes.names);
                        }),
            "the host gave a label that is not a class");
  }
  if (answers.probabilities != nullptr) {
    require(are_probabilities({answers.probabilities, labels.size() * answers.classes}),
            "a member gave a probability that is NaN or outside [0, 1]");
  }
}

}  // namespace lpdcs
