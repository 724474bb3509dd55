#include "pools/chain_member.hpp"

#include <algorithm>

#include "core/checks.hpp"
#include "core/numeric.hpp"
#include "core/scratch.hpp"

namespace lpdcs {

struct ChainRunner::Memory {
  std::vector<std::size_t> entries;
  Matrix rows;
  Matrix scores;
  Matrix results;
};

ChainRunner::ChainRunner(const ChainMember& member, std::size_t place, std::size_t width)
    : place_(place),
      classes_(member.classes),
      has_probabilities_(member.has_probabilities),
      scores_(member.scores, width),
      vote_(member.vote, scores_.outputs()),
      probabilities_(member.probabilities, scores_.outputs()) {
  require(vote_.outputs() == classes_.size() &&
              (!has_probabilities_ || probabilities_.outputs() == classes_.size()),
          "a member's chains must end in one number for each class");
}

void ChainRunner::ask(const double* rows, const Answers& answers) const {
  const Scratch<Memory> memory;
  std::vector<std::size_t>& entries = memory->entries;
  const std::size_t width = scores_.inputs();
  entries.clear();
  for (std::size_t row = 0; row < answers.rows; ++row) {
    const std::size_t entry = (row * answers.members) + place_;
    if (answers.labels[entry] == kWanted) entries.push_back(entry);
  }
  memory->rows.reshape(entries.size(), width);
  if (entries.size() != answers.rows) {
    for (std::size_t at = 0; at < entries.size(); ++at) {
      std::copy_n(rows + (entries[at] / answers.members * width), width, memory->rows[at]);
    }
    rows = memory->rows[0];
  }
  if (!entries.empty()) answer(rows, entries, answers, *memory);
}

void ChainRunner::warm(const double* row) const {
  const Scratch<Memory> memory;
  memory->entries.reserve(1);
  try {
    scores_.run(row, 1, memory->scores);
    vote_.run(memory->scores[0], 1, memory->results);
    probabilities_.run(memory->scores[0], 1, memory->results);
  } catch (const std::invalid_argument&) {  // NOLINT(bugprone-empty-catch): nobody asked yet
  }
}

void ChainRunner::answer(const double* rows, std::span<const std::size_t> entries,
                         const Answers& answers, Memory& memory) const {
  Matrix& results = memory.results;
  scores_.run(rows, entries.size(), memory.scores);
  vote_.run(memory.scores[0], entries.size(), results);
  for (std::size_t at = 0; at < entries.size(); ++at) {
    answers.labels[entries[at]] = classes_[argmax(results[at], results.width)];
  }
  if (answers.probabilities == nullptr) return;

  if (has_probabilities_) probabilities_.run(memory.scores[0], entries.size(), results);
  for (std::size_t at = 0; at < entries.size(); ++at) {
    double* shares = answers.probabilities + (entries[at] * answers.classes);
    for (std::size_t label = 0; label < answers.classes; ++label) shares[label] = 0;
    if (!has_probabilities_) shares[answers.labels[entries[at]]] = 1;
    for (std::size_t own = 0; own < classes_.size() && has_probabilities_; ++own) {
      shares[classes_[own]] += results[at][own];
    }
  }
}

}  // namespace lpdcs
