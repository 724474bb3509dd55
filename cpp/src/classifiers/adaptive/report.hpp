// The adaptive local pool's part of an explanation.
#pragma once

#include "classifiers/adaptive/adaptive_pool.hpp"

namespace lpdcs {

void report_similar_rows(const AdaptivePool::State& state, const LocalExperts& local,
                         std::size_t query, Explanation& why);

// The members, and the parts that lead from the prior to the experts' answer.
void report_experts(const AdaptivePool::State& state, Effort effort, std::span<const double> scores,
                    Explanation& why);

// One more part, which leads on to this answer.
void report_change(const char* name, std::span<const double> answer, Explanation& why);

// Takes the parts on to the `last` answer, whose classes are weighed or whose unit is that of y.
void finish_report(const AdaptivePool::State& state, std::span<const double> last,
                   Explanation& why);

}  // namespace lpdcs
