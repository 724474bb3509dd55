#include "pools/pool_engine.hpp"

#include <algorithm>
#include <utility>

#include "core/cells.hpp"
#include "core/input.hpp"
#include "core/parallel.hpp"
#include "core/scratch.hpp"
#include "core/warmth.hpp"
#include "kernels/kernels.hpp"

namespace lpdcs {
namespace {

std::span<double> cleared(double* probabilities, std::size_t entry, std::size_t classes) {
  if (probabilities == nullptr) return {};
  const std::span<double> own(probabilities + (entry * classes), classes);
  for (double& share : own) share = 0;
  return own;
}

std::size_t checked_width(std::size_t columns) {
  check_shape(1, columns);
  return columns;
}

// Says whose refusal it is.
template <class Ask, class... Who>
void in_the_name_of(const Ask& ask, const Who&... who) {
  try {
    ask();
  } catch (const std::invalid_argument& error) {
    refuse(who..., " refuses a row: ", error.what());
  }
}

}  // namespace

struct PoolEngine::Memory {
  Matrix stepped;
  Matrix features;
  Buffer<double> scores;
  Warmth warmth;
};

void check_pool_size(std::size_t members, std::size_t classes) {
  // One row's probabilities are this many numbers.
  constexpr std::size_t kMaxMembersByClasses = 10'000'000;
  require_between("the number of members", members, 1, kMaxMembers);
  require_between("the number of classes", classes, 1, kMaxClasses);
  require_between("members times classes", members * classes, 1, kMaxMembersByClasses);
}

PoolEngine::PoolEngine(PoolState state)
    : state_(std::move(state)),
      steps_(state_.steps, checked_width(state_.columns)),
      groups_(state_.encodings.size() + 1),
      serial_(Warmth::new_serial()) {
  check_pool_size(size(), class_count());
  require((state_.schema.width() == 0 || state_.schema.width() == state_.columns) &&
              (state_.inputs.empty() || state_.inputs.size() == size()) &&
              all_below(state_.inputs, groups_.size()),
          "the members' inputs do not fit the pool");
  widest_ = groups_[0].width = steps_.outputs();
  for (std::size_t input = 1; input < groups_.size(); ++input) {
    const Encoding& encoding = state_.encodings[input - 1];
    require(encoding.encoders().size() == steps_.outputs() && encoding.width() != 0,
            "an encoding does not fit the pool");
    groups_[input].width = encoding.width();
    widest_ = std::max(widest_, encoding.width());
  }
  group_members();
  for (Group& group : groups_) stack_weights(group);
}

void PoolEngine::group_members() {
  std::vector<std::vector<std::size_t>> trees(groups_.size());
  for (std::size_t m = 0; m < size(); ++m) {
    Member& member = state_.members[m];
    const std::size_t input = state_.inputs.empty() ? 0 : state_.inputs[m];
    Group& group = groups_[input];
    prepare_member(member, group.width, class_count());
    if (!first_label_only_ && !has_probabilities(member)) first_label_only_ = m;
    is_all_linear_ = is_all_linear_ && std::holds_alternative<LinearMember>(member);
    group.is_empty = group.is_empty && std::holds_alternative<HostMember>(member);
    std::visit(
        Overloaded{
            [&](const LinearMember&) { group.linear.push_back(m); },
            [&](const TreeMember& tree) {
              trees[input].push_back(m);
              if (tree.gaps_go_left.empty()) group.gapless_trees.push_back(m);
            },
            [&](const AverageMember&) { group.averages.push_back(m); },
            [&](const ChainMember& chain) { group.chains.emplace_back(chain, m, group.width); },
            [&](const HostMember&) { first_hosted_ = first_hosted_.value_or(m); },
        },
        std::as_const(member));
  }
  for (std::size_t input = 0; input < groups_.size(); ++input) {
    if (trees[input].empty()) continue;
    groups_[input].trees.emplace(state_.members, std::move(trees[input]), groups_[input].width);
  }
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
  if (state_.schema.width() != 0 || (groups_[0].is_empty && state_.steps.empty())) {
    return;
  }
  for (std::size_t place = 0; place < schema.width(); ++place) {
    const Column& column = schema.columns()[place];
    require(holds_numbers(column.kind), "the pool's members read numbers, but the kind of ",
            describe_column(column.name, place), " is ", name_of(column.kind));
  }
}

std::size_t PoolEngine::rows_per_ask(std::size_t other_cells, bool calls_host) const {
  const std::size_t cells = other_cells + std::max(widest_, state_.columns) + size();
  // A call to the host costs as much as thousands of rows do here.
  constexpr std::size_t kHostFactor = 16;
  return calls_host ? rows_per_step(divide_up(cells, kHostFactor), kHostFactor * kMaxQueries)
                    : rows_per_step(cells, kMaxQueries);
}

std::string PoolEngine::describe_input(const Question& question, std::size_t column) const {
  if (!state_.steps.empty()) return "what the pool's steps give";
  return describe_column(question.schema.columns()[column].name, column);
}

// These members' fast paths know nothing of gaps, so the rows that have one are answered first.
void PoolEngine::ask_about_gaps(const Question& question, const double* rows,
                                const Answers& answers, Memory& memory) const {
  const Group& group = groups_[0];
  if (within_limits({rows, answers.rows * group.width})) return;
  for (std::size_t row = 0; row < answers.rows; ++row) {
    const std::span<const double> codes(rows + (row * group.width), group.width);
    if (within_limits(codes)) continue;
    for (const auto* members : {&group.linear, &group.gapless_trees, &group.averages}) {
      for (const std::size_t m : *members) {
        const std::size_t entry = (row * size()) + m;
        if (answers.labels[entry] != kWanted) continue;
        try {
          answers.labels[entry] = answer_row(state_.members[m], codes, answers.classes,
                                             cleared(answers.probabilities, entry, answers.classes),
                                             memory.scores.data());
        } catch (const UnreadableGap& gap) {
          refuse(describe_input(question, gap.column), " has a gap (NaN), which member ", m,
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
void PoolEngine::ask_averages(const Group& group, const double* rows, const Answers& answers,
                              Memory& memory) const {
  for (const std::size_t m : group.averages) {
    for (std::size_t row = 0; row < answers.rows; ++row) {
      const std::size_t entry = (row * size()) + m;
      if (answers.labels[entry] != kWanted) continue;
      answers.labels[entry] =
          answer_row(state_.members[m], {rows + (row * group.width), group.width}, answers.classes,
                     cleared(answers.probabilities, entry, answers.classes), memory.scores.data());
    }
  }
}

void PoolEngine::ask_own(const Question& question, const Answers& answers) const {
  const Scratch<Memory> memory;
  const bool is_cold = answers.rows == 1 && memory->warmth.take_first_query(serial_);
  const double* codes = question.codes;
  if (!state_.steps.empty()) {
    in_the_name_of([&] { steps_.run(codes, answers.rows, memory->stepped); }, "a step of the pool");
    codes = memory->stepped[0];
  }
  for (std::size_t input = 0; input < groups_.size(); ++input) {
    const Group& group = groups_[input];
    if (group.is_empty) continue;
    memory->scores.resize(std::max(group.weights.width, member_scratch(answers.classes)));
    const double* rows = codes;
    if (input == 0) {
      ask_about_gaps(question, rows, answers, *memory);
    } else {
      rows = state_.encodings[input - 1].apply(rows, answers.rows, memory->features);
      if (question.cross_fit) question.cross_fit(input - 1, memory->features);
    }
    if (!group.linear.empty()) ask_linear(group, rows, answers, *memory);
    if (group.trees) group.trees->ask(rows, answers);
    ask_averages(group, rows, answers, *memory);
    for (const ChainRunner& chain : group.chains) {
      if (is_cold) chain.warm(rows);
      in_the_name_of([&] { chain.ask(rows, answers); }, "member ", chain.place());
    }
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
    check_answers({answers.probabilities, labels.size() * answers.classes});
  }
}

void PoolEngine::check_answers(std::span<const double> answers) const {
  if (class_count() == 1) {
    require(within_limits(answers), "a member gave a number that is NaN or too large");
  } else {
    require(are_probabilities(answers),
            "a member gave a probability that is NaN or outside [0, 1]");
  }
}

}  // namespace lpdcs
