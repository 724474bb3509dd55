// A selection method is one Rule: what it reads, how it scores members, and how it chooses. A rule
// owns, checks and saves whatever it learns.
#pragma once

#include <memory>

#include "core/checks.hpp"
#include "core/records.hpp"
#include "selection/query_context.hpp"
#include "selection/sources.hpp"

namespace lpdcs {

// What a rule needs for a query, as flags.
enum Reads : std::uint8_t {
  kRegion = 1,
  kQueryLabels = 2,       // Every member's prediction for the query.
  kSetProbabilities = 4,  // The members' probabilities on the selection set.
  kProfiles = 8,          // Rows on which the pool's probabilities are like those on the query.
  kPotential = 16,        // With no k, the rule weighs the whole set itself.
};

struct Recipe {
  unsigned reads;
  void (*score)(const QueryContext& query, double* competences);
  // Sets the weights of the members it selects; they arrive as zeros. If all stay zero, the
  // members that were not pruned vote equally.
  void (*choose)(const QueryContext& query, const double* competences, double* weights);
  std::span<const Source> sources = {};
};

// The size of a selection problem.
struct SetShape {
  std::size_t rows;
  std::size_t members;
  std::size_t classes;
};

// Most methods are a recipe and no more. The others override what they do differently.
class Rule {
 public:
  Rule(const SelectionOptions& options, const Recipe& recipe)
      : options_(options), recipe_(recipe) {}
  Rule(const Rule&) = delete;
  Rule& operator=(const Rule&) = delete;
  virtual ~Rule() = default;

  const SelectionOptions& options() const { return options_; }
  bool reads(Reads wanted) const { return (recipe_.reads & wanted) != 0; }
  std::span<const Source> sources() const { return recipe_.sources; }
  bool needs_probabilities() const { return !sources().empty() || keeps_probabilities(); }

  // Throws if the problem is past a limit.
  virtual void check_size(const SetShape& shape) const;

  // Fitting fills the supports, then calls learn().
  Supports supports;
  virtual bool wants_probabilities(const Host* /*host*/) const { return keeps_probabilities(); }
  virtual void learn(const SelectionSet& /*set*/, const Run& /*run*/) {}

  Value state() const;
  void restore(const Value& state);
  virtual void check(const SelectionSet& set) const;

  // How rows with similar output profiles are found, given the size of a region.
  virtual std::pair<Region, std::int64_t> profile_search(std::size_t k) const {
    return {options_.region, static_cast<std::int64_t>(k)};
  }
  virtual bool reads_query_probabilities() const { return reads(kProfiles); }
  virtual void reserve(const SelectionSet& /*set*/, RuleMemory& /*memory*/) const {}

  virtual void score(const QueryContext& query, double* competences) const {
    recipe_.score(query, competences);
  }
  virtual void choose(const QueryContext& query, const double* competences, double* weights) const {
    recipe_.choose(query, competences, weights);
  }

  // A rule may leave scoring to the host. It then sends this many values per query and member.
  virtual std::size_t values_for_host(const SelectionSet& /*set*/, std::size_t /*k*/) const {
    return 0;
  }
  virtual void score_in_host(std::span<const QueryContext> /*queries*/, const Host* /*host*/,
                             double* /*competences*/) const {}

 protected:
  virtual bool keeps_probabilities() const { return reads(kSetProbabilities) || reads(kProfiles); }
  virtual Value learned() const { return {}; }
  virtual void restore_learned(const Value& learned);

  static void require_host(bool is_supplied) {
    require(is_supplied,
            "this model's competence rule lives outside the engine, and no host supplies it");
  }

 private:
  SelectionOptions options_;
  Recipe recipe_;
};

// Checks the options.
std::unique_ptr<Rule> rule_for(const SelectionOptions& options);

}  // namespace lpdcs
