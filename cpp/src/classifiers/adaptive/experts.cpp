#include "classifiers/adaptive/experts.hpp"

#include <algorithm>
#include <array>

#include "classifiers/vote_parts.hpp"
#include "core/checks.hpp"
#include "kernels/kernels.hpp"

namespace lpdcs {
namespace {

constexpr std::size_t kFitRows = kRidgeSize - 1;

Experts only(std::span<const ExpertKind> kinds, Experts experts) {
  std::erase_if(experts.list, [&](const Expert& expert) {
    return std::ranges::find(kinds, expert.kind) == kinds.end();
  });
  return experts;
}

}  // namespace

std::string Expert::title() const {
  switch (kind) {
    case ExpertKind::centroid:
      return name_nearest_rows(rows);
    case ExpertKind::ridge:
      return corrects ? "local correction" : "local fit";
    case ExpertKind::smooth:
      return corrects ? "smooth local correction" : "smooth local fit";
    case ExpertKind::trend:
      return "trend";
    case ExpertKind::boosted:
      return "boosted trees";
    default:
      return name;
  }
}

Experts Experts::for_classes(std::span<const ExpertKind> kinds) {
  // The gains make one weight suit all experts, which is what small data is shrunk toward.
  Experts experts{.class_rows = 16, .reach_rows = 8};
  for (const std::size_t rows : {1, 2, 4, 8, 16}) {
    experts.list.push_back({.kind = ExpertKind::centroid, .rows = rows, .gain = 1});
  }
  experts.list.push_back({.kind = ExpertKind::ridge, .rows = kFitRows, .ridge = 0.1, .gain = 2});
  experts.list.push_back({.kind = ExpertKind::trend, .gain = 4});
  return only(kinds, std::move(experts));
}

Experts Experts::for_quantity(std::span<const ExpertKind> kinds) {
  Experts experts{.class_rows = kFitRows, .reach_rows = 8};
  for (const auto& [kind, ridge] :
       {std::pair(ExpertKind::ridge, 0.3), {ExpertKind::smooth, 0.04}}) {
    for (const bool corrects : {false, true}) {
      experts.list.push_back(
          {.kind = kind, .rows = kFitRows, .ridge = ridge, .corrects = corrects, .gain = 0.5});
    }
  }
  experts.list.push_back({.kind = ExpertKind::trend, .gain = 1.5});
  return only(kinds, std::move(experts));
}

bool Experts::has(ExpertKind kind) const {
  return std::ranges::find(list, kind, &Expert::kind) != list.end();
}

bool Experts::has_local() const { return std::ranges::any_of(list, &Expert::is_local); }

void Experts::search_no_more_than_needed() {
  const std::size_t read = std::ranges::max(list, {}, &Expert::rows).rows;
  class_rows = std::min(class_rows, std::max(read, reach_rows));
}

void Experts::place(ExpertKind kind, std::size_t member, std::span<const double> of_output,
                    double* scores) const {
  for (std::size_t at = 0; at < size(); ++at) {
    if (list[at].kind != kind || list[at].member != member) continue;
    for (std::size_t output = 0; output < of_output.size(); ++output) {
      scores[(output * size()) + at] = list[at].gain * of_output[output];
    }
  }
}

void Experts::check() const {
  constexpr double kLargest = 1e50;
  require_between("the number of experts", size(), 1, kMost);
  require_between("the rows of a class", class_rows, 1, kMost);
  require_between("the rows of the reach", reach_rows, 1, kMost);
  for (const Expert& expert : list) {
    require(within_limits(std::array{expert.gain, expert.weight, expert.quick_weight}, kLargest),
            "an expert's weight is not finite");
    const bool solves = expert.kind == ExpertKind::ridge || expert.kind == ExpertKind::smooth;
    const bool is_local = solves || expert.kind == ExpertKind::centroid;
    require_between("an expert's rows", expert.rows, is_local ? 1 : 0, is_local ? kFitRows : 0);
    if (solves) require_between("a ridge", expert.ridge, 1e-6, kLargest);
  }
}

}  // namespace lpdcs
