#pragma once

#include <functional>
#include <optional>
#include <vector>

#include "input/encoding.hpp"
#include "input/schema.hpp"
#include "lpdcs/host.hpp"
#include "pools/chain_member.hpp"
#include "pools/members.hpp"
#include "pools/tree_members.hpp"

namespace lpdcs {

struct PoolState {
  Classes classes;
  std::size_t columns = 0;
  Schema schema;      // Empty if the members take any numbers, and once the pool is in a model.
  form::Chain steps;  // What the codes pass through before anything else reads them.
  std::vector<Member> members;
  std::vector<Encoding> encodings;
  // Per member, what it reads: 0 for the codes, or 1 + the place of an encoding. Empty for all 0.
  std::vector<std::int32_t> inputs;
};

template <class Visit>
void for_each_field(PoolState& state, Visit&& visit) {
  visit("classes", state.classes);
  visit("columns", state.columns);
  visit("schema", state.schema);
  visit("steps", state.steps);
  visit("members", state.members);
  visit("encodings", state.encodings);
  visit("inputs", state.inputs);
}

// Some rows to ask about.
struct Question {
  const double* codes;
  const Schema& schema;
  std::size_t first_row = 0;  // Their place in the host's batch.
  const Host* host = nullptr;
  // At fit, it may change what an encoding gave for these rows.
  std::function<void(std::size_t encoding, Matrix& features)> cross_fit = nullptr;
};

// Asks a pool's members about rows of codes.
class PoolEngine {
 public:
  explicit PoolEngine(PoolState state);
  PoolEngine(const PoolEngine&) = delete;
  PoolEngine& operator=(const PoolEngine&) = delete;

  const PoolState& state() const { return state_; }
  std::size_t size() const { return state_.members.size(); }
  std::size_t class_count() const { return state_.classes.names.size(); }

  // Then one matrix product answers for all, and asking only some would save nothing.
  bool is_all_linear() const { return is_all_linear_; }
  std::optional<std::size_t> first_hosted() const { return first_hosted_; }
  std::optional<std::size_t> first_without_probabilities() const { return first_label_only_; }

  // Throws if a member would take the code of a category or a date for a number.
  void check_reads(const Schema& schema) const;

  // How many rows to ask about at once, given the cells of scratch that each needs beside.
  std::size_t rows_per_ask(std::size_t other_cells, bool calls_host) const;

  // Answers the kWanted entries, and perhaps others, for the members that the engine holds.
  void ask_own(const Question& question, const Answers& answers) const;

  // The same for all members.
  void ask(const Question& question, const Answers& answers) const;

  // Throws unless they are probabilities or, in a pool of one class, finite numbers. That is how
  // members predict a quantity.
  void check_answers(std::span<const double> answers) const;

 private:
  // The members that read one input.
  struct Group {
    std::size_t width = 0;
    std::vector<std::size_t> linear;
    std::vector<std::size_t> averages;
    std::vector<std::size_t> gapless_trees;
    std::optional<TreeMembers> trees;
    std::vector<ChainRunner> chains;
    bool is_empty = true;
    Matrix weights;  // Feature-major: a column for each score of each linear member.
    // When all of the pool's members are planes between the same two classes, the score above
    // which each says the second.
    std::vector<double> thresholds;
  };
  struct Memory;

  void stack_weights(Group& group) const;
  void group_members();
  std::string describe_input(const Question& question, std::size_t column) const;
  void ask_about_gaps(const Question& question, const double* rows, const Answers& answers,
                      Memory& memory) const;
  void ask_linear(const Group& group, const double* rows, const Answers& answers,
                  Memory& memory) const;
  void ask_averages(const Group& group, const double* rows, const Answers& answers,
                    Memory& memory) const;

  PoolState state_;
  Program steps_;
  std::vector<Group> groups_;  // By input.
  std::uint64_t serial_;
  std::size_t widest_ = 0;
  bool is_all_linear_ = true;
  std::optional<std::size_t> first_hosted_;
  std::optional<std::size_t> first_label_only_;
};

void check_pool_size(std::size_t members, std::size_t classes);

// A pool whose members all read the features of one encoding.
Pool pool_behind(Schema schema, Encoding encoding, std::vector<Member> members, Classes classes);

// The same members over the union of their classes and `others`, with no schema of their own.
Pool over_classes(const Pool& pool, const Classes& others);

// Where each of `some` stands in `all`.
std::vector<ClassIndex> positions_in(const Classes& all, const Classes& some);

}  // namespace lpdcs
