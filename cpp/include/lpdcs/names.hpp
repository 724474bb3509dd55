// The name of every choice, as parameters, Python and the model file spell it.
#pragma once

#include <array>
#include <cstddef>

#include "lpdcs/model.hpp"
#include "lpdcs/pool.hpp"

namespace lpdcs {

/// In the order of each enum.
constexpr auto names_of(Method /*tag*/) {
  return std::array{"ola",
                    "lca",
                    "mcb",
                    "a-priori",
                    "a-posteriori",
                    "mla",
                    "rank",
                    "knora-e",
                    "knora-u",
                    "des-knn",
                    "des-p",
                    "knop",
                    "des-mi",
                    "des-clustering",
                    "rrc",
                    "des-kl",
                    "exponential",
                    "logarithmic",
                    "minimum-difference",
                    "meta-des",
                    "meta-des-oracle",
                    "static-selection",
                    "custom"};
}
constexpr auto names_of(Region /*tag*/) { return std::array{"knn", "knne", "auto"}; }
constexpr auto names_of(Pair /*tag*/) { return std::array{"nearest", "farthest"}; }
constexpr auto names_of(Filter /*tag*/) { return std::array{"none", "enn", "rng"}; }
constexpr auto names_of(EnnRule /*tag*/) { return std::array{"unanimous", "majority"}; }
constexpr auto names_of(Sampling /*tag*/) {
  return std::array{"bootstrap", "balanced", "random-balance"};
}
constexpr auto names_of(Voting /*tag*/) { return std::array{"hard", "soft"}; }
constexpr auto names_of(Pick /*tag*/) { return std::array{"best", "diff", "random", "all"}; }
constexpr auto names_of(Mode /*tag*/) { return std::array{"selection", "weighting", "hybrid"}; }
constexpr auto names_of(Diversity /*tag*/) { return std::array{"DF", "Q", "ratio"}; }
constexpr auto names_of(NaiveBayes /*tag*/) { return std::array{"multinomial", "gaussian"}; }
constexpr auto names_of(Link /*tag*/) {
  return std::array{"none", "logistic", "one-vs-rest", "modified-huber"};
}
constexpr auto names_of(Route /*tag*/) {
  return std::array{"neighbors", "local-pool", "unanimous", "selection", "experts"};
}

constexpr auto names_of(ColumnKind /*tag*/) {
  return std::array{"number", "code", "text", "time", "instant", "duration"};
}
constexpr auto names_of(ExpertKind /*tag*/) {
  return std::array{"centroid", "ridge", "trend", "boosted", "member", "smooth"};
}
constexpr auto names_of(ModelKind /*tag*/) {
  return std::array{"local-pool", "selection", "adaptive", "regression"};
}

template <class Choice>
const char* name_of(Choice choice) {
  return names_of(choice).at(static_cast<std::size_t>(choice));
}

}  // namespace lpdcs
