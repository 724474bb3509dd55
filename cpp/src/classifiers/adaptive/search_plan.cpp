#include "classifiers/adaptive/search_plan.hpp"

#include "classifiers/adaptive/blend.hpp"
#include "core/numeric.hpp"
#include "core/random.hpp"

namespace lpdcs {
namespace {

// The share of the loss that each must save, if every query paid for it.
constexpr double kSearchPrice = 0.025;
constexpr double kLocalFitPrice = 0.006;
constexpr double kGlobalExpertPrice = 0.002;
constexpr double kStoredRowsPrice = 0.0005;

constexpr double kAlwaysSearched = 0.02;  // A share of the queries.
// Per row. Halving a loss that is far below this is worth nothing to anyone.
constexpr double kSmallLoss = 0.01;
// For a quantity, a nat per row is a share of the error. Less of that is to be had.
constexpr double kQuantityLoss = 0.2;

using Positions = std::vector<std::int32_t>;

class Planner {
 public:
  Planner(const HeldOutScores& held_out, const Experts& experts, double mean_loss, const Run& run)
      : held_out_(held_out),
        experts_(experts),
        run_(run),
        loss_per_row_(held_out.values.empty() ? mean_loss + kSmallLoss : kQuantityLoss) {}

  // Fits the `chosen` experts, and then does without each costly one if it can. This share of the
  // queries will pay for the local ones.
  Stack leanest(Positions chosen, const Stack& start, double searched) const {
    Stack best = learn_stack(held_out_, chosen, &start, run_);
    const double rows = std::accumulate(held_out_.weights.begin(), held_out_.weights.end(), 0.0);
    for (const std::int32_t at : Positions(chosen)) {
      const Expert& expert = experts_.list[at];
      // Beside a search, the global experts and the centroids cost nothing.
      const bool is_free = expert.is_local() ? expert.kind == ExpertKind::centroid : searched > 0;
      const double weight = best.weights[at];
      if (is_free || weight == 0 || (searched == 0 && weight == std::ranges::max(best.weights))) {
        continue;
      }
      Positions others = chosen;
      std::erase(others, at);
      Stack without = learn_stack(held_out_, others, &best, run_);
      const double price = expert.is_local() ? kLocalFitPrice * searched : kGlobalExpertPrice;
      if (without.loss - best.loss >= price * loss_per_row_ * rows) continue;
      best = std::move(without);
      chosen = std::move(others);
    }
    return best;
  }

  // Sets the doubt from which a search is worth its time, and returns the share of rows that have
  // it. A row's gain is the one to expect if the full answer is right, which is far steadier than
  // the one that it had.
  double share_to_search(SearchPlan& plan, std::span<const double> count_gains) const {
    const std::size_t count = held_out_.scores.count;
    std::vector<double> quick(held_out_.outputs());
    std::vector<double> full(quick.size());
    std::vector<double> doubts(count);
    std::vector<double> profits(count);
    for (std::size_t row = 0; row < count; ++row) {
      plan.quick.sum(held_out_.scores[row], quick);
      plan.full.sum(held_out_.scores[row], full);
      softmax(quick);
      softmax(full);
      doubts[row] = doubt_of(quick);
      double gain = count_gains.empty() ? 0 : count_gains[row];
      for (std::size_t label = 0; label < full.size(); ++label) {
        gain += full[label] * std::log((full[label] + 1e-12) / (quick[label] + 1e-12));
      }
      profits[row] = held_out_.weights[row] * (gain - (kSearchPrice * loss_per_row_));
    }
    Positions rows = row_numbers(count);
    std::ranges::sort(rows, {}, [&](std::int32_t row) { return std::pair(-doubts[row], row); });
    std::size_t hard = 0;
    double best = 0;
    double profit = 0;
    for (std::size_t i = 0; i < count; ++i) {
      profit += profits[rows[i]];
      if (profit <= best) continue;
      best = profit;
      hard = i + 1;
    }
    // The stored rows must earn their keep. Then the most doubted queries are always searched: that
    // costs little, and the rare ones that need it may not be among those held out.
    const auto size = static_cast<double>(count);
    const auto least = static_cast<std::size_t>(kAlwaysSearched * size);
    hard = best > kStoredRowsPrice * loss_per_row_ * size ? std::max(hard, least) : 0;
    plan.easy_doubt = hard == 0 ? 1 : hard == count ? 0 : doubts[rows[hard]];
    return static_cast<double>(hard) / size;
  }

 private:
  const HeldOutScores& held_out_;
  const Experts& experts_;
  const Run& run_;
  double loss_per_row_;
};

}  // namespace

SearchPlan plan_searches(Stack full, const HeldOutScores& held_out, const Experts& experts,
                         const Positions& candidates, std::span<const double> count_gains,
                         const Run& run) {
  Positions global = candidates;
  std::erase_if(global, [&](std::int32_t at) { return experts.list[at].is_local(); });
  SearchPlan plan{std::move(full)};
  if (global.empty()) return plan;

  const Planner planner(held_out, experts, plan.full.mean_loss, run);
  if (!held_out.values.empty()) {
    // A number shows no doubt, so every query is searched or none is.
    plan.full = planner.leanest(candidates, plan.full, 1);
    const auto searches = [&](std::int32_t at) {
      return experts.list[at].is_local() && plan.full.weights[at] != 0;
    };
    return std::ranges::any_of(candidates, searches) ? plan : SearchPlan{plan.full, plan.full, 1};
  }
  plan.quick = planner.leanest(global, plan.full, 0);
  const double searched = planner.share_to_search(plan, count_gains);
  plan.full = searched == 0 ? plan.quick : planner.leanest(candidates, plan.full, searched);
  if (plan.easy_doubt == 0) plan.quick = {};
  return plan;
}

}  // namespace lpdcs
