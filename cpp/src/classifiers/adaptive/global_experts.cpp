#include "classifiers/adaptive/global_experts.hpp"

#include <cmath>

#include "core/scratch.hpp"

namespace lpdcs {
namespace {

struct Memory {
  Matrix answers;
  Table<ClassIndex> votes;
};

}  // namespace

void spread_unseen_categories(std::vector<form::TreeSum>& sums, const Encoding& encoding) {
  const std::vector<std::size_t> columns = encoding.columns_of_features();
  const auto take_turn = [&](form::Tree& tree, std::size_t turn) {
    for (std::size_t split = 0; split < tree.features.size(); ++split) {
      const std::size_t column = columns[tree.features[split]];
      const auto* encoder = std::get_if<CategoryEncoder>(&encoding.encoders()[column]);
      const std::size_t known = encoder != nullptr ? encoder->codes.size() : 0;
      if (known == 0 || known > kFewLevels) continue;
      const std::size_t axis = tree.features[split] - encoding.first_feature(column);
      const double unseen = encoder->features[known][axis];
      double& threshold = tree.thresholds[split];
      if (threshold < 0 || threshold >= 2 * unseen) continue;
      // Known values lie at zero or at twice the unseen one, so either cut keeps them apart.
      threshold = unseen * (encoder->features[turn % known][axis] > unseen ? 0.5 : 1.5);
    }
  };
  for (std::size_t fold = 0; fold < sums.size(); ++fold) {
    std::vector<std::size_t> turns(sums[fold].biases.size(), fold);
    for (form::Tree& tree : sums[fold].trees) take_turn(tree, turns[tree.output]++);
  }
}

form::TreeSum mean_of(std::vector<form::TreeSum> sums) {
  form::TreeSum mean{{}, std::vector<double>(sums[0].biases.size()), sums[0].leaf_width};
  const auto count = static_cast<double>(sums.size());
  for (form::TreeSum& sum : sums) {
    require(sum.leaf_width == mean.leaf_width, "the boosted models differ in their leaves");
    for (std::size_t at = 0; at < mean.biases.size(); ++at) {
      mean.biases[at] += sum.biases[at] / count;
    }
    for (form::Tree& tree : sum.trees) {
      for (double& leaf : tree.leaves) leaf /= count;
      mean.trees.push_back(std::move(tree));
    }
  }
  return mean;
}

void score_with_trees(const Program& trees, const Experts& experts, const double* points,
                      std::size_t count, Matrix& scores) {
  const Scratch<Memory> memory;
  trees.run(points, count, memory->answers);
  require(within_limits(memory->answers.cells), "the boosted trees' answer is not finite");
  for (std::size_t row = 0; row < count; ++row) {
    experts.place(ExpertKind::boosted, 0, memory->answers.row(row), scores[row]);
  }
}

void score_with_members(const PoolEngine& pool, const Experts& experts, const Question& question,
                        const Quantity* quantity, Matrix& scores) {
  const Scratch<Memory> memory;
  memory->answers.reset(scores.count, pool.size() * pool.class_count(), 0);
  memory->votes.reset(scores.count, pool.size(), kNotAsked);
  for (const Expert& expert : experts.list) {
    if (expert.kind != ExpertKind::member) continue;
    for (std::size_t row = 0; row < scores.count; ++row) {
      memory->votes[row][expert.member] = kWanted;
    }
  }
  pool.ask(question,
           {scores.count, pool.size(), pool.class_count(), memory->votes[0], memory->answers[0]});
  place_answers(experts, memory->answers, quantity, scores);
}

void place_answers(const Experts& experts, Matrix& answers, const Quantity* quantity,
                   Matrix& scores) {
  // A forest's zero means only that no tree voted so.
  constexpr double kLeastChance = 1e-4;
  constexpr double kFarthest = 1e6;
  const std::size_t outputs = scores.width / experts.size();
  for (const Expert& expert : experts.list) {
    if (expert.kind != ExpertKind::member) continue;
    for (std::size_t row = 0; row < scores.count; ++row) {
      const std::span<double> own = answers.row(row).subspan(expert.member * outputs, outputs);
      for (double& answer : own) {
        answer = quantity == nullptr ? std::log(answer + kLeastChance)
                                     : std::clamp((answer - quantity->center) / quantity->unit,
                                                  -kFarthest, kFarthest);
      }
      experts.place(ExpertKind::member, expert.member, own, scores[row]);
    }
  }
}

}  // namespace lpdcs
