#pragma once

#include <optional>
#include <vector>

#include "core/table.hpp"
#include "lpdcs/host.hpp"
#include "lpdcs/pool.hpp"

namespace lpdcs {

// Asks a pool's members about raw rows.
class PoolEngine {
 public:
  PoolEngine(std::vector<Member> members, std::size_t features, Classes classes);

  const std::vector<Member>& members() const { return members_; }
  std::size_t size() const { return members_.size(); }
  std::size_t features() const { return features_; }
  const Classes& classes() const { return classes_; }

  // Then one matrix product answers for all, and asking only some would save nothing.
  bool is_all_linear() const { return linear_.size() == size(); }
  std::optional<std::size_t> first_hosted() const { return first_hosted_; }
  std::optional<std::size_t> first_without_probabilities() const { return first_label_only_; }

  // How many rows to ask about at once, given the cells of scratch that each needs beside.
  std::size_t rows_per_ask(std::size_t other_cells, bool calls_host) const;

  // Answers the kWanted entries, and perhaps others, for the members that the engine holds.
  void ask_own(const double* rows, const Answers& answers) const;

  // The same for all members. `first_row` is the place of `rows` in the host's batch.
  void ask(const double* rows, std::size_t first_row, const Answers& answers,
           const Host* host) const;

 private:
  void ask_linear(const double* row, double* scores, ClassIndex* labels,
                  double* probabilities) const;

  std::vector<Member> members_;
  std::size_t features_;
  Classes classes_;
  std::vector<std::size_t> linear_;
  std::vector<std::size_t> branching_;
  Matrix weights_;  // Feature-major: a column for each score of each linear member.
  // When all members are planes between the same two classes, the score above which each says the
  // second.
  std::vector<double> thresholds_;
  std::optional<std::size_t> first_hosted_;
  std::optional<std::size_t> first_label_only_;
};

// The same members over the union of their classes and `others`.
Pool with_classes(const Pool& pool, const Classes& others);

// Where each of `some` stands in `all`.
std::vector<ClassIndex> positions_in(const Classes& all, const Classes& some);

}  // namespace lpdcs
