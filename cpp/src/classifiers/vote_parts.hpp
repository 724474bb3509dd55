// The prior and the parts of an answer that a vote gave. A vote starts from nothing.
#pragma once

#include <span>
#include <string>

#include "lpdcs/explanation.hpp"

namespace lpdcs {

std::string name_nearest_rows(std::size_t count);

// One part, from the number of rows of each class.
void credit_nearest_rows(std::span<const double> votes, Explanation& explanation);

// One unnamed part for each reported member, which spends its weight on its vote; or on its
// `probabilities`, members x classes, unless those are null.
void credit_members(std::size_t classes, const double* probabilities, Explanation& explanation);

}  // namespace lpdcs
