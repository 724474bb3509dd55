#include "classifiers/adaptive/importances.hpp"

#include "core/numeric.hpp"

namespace lpdcs {
namespace {

// The mean square of each feature's distance from one stored row to the next.
std::vector<double> spreads_of(const Matrix& points) {
  constexpr std::size_t kEnoughRows = 4000;
  std::vector<double> spreads(points.width);
  for (std::size_t row = 1; row < std::min(points.count, kEnoughRows); ++row) {
    for (std::size_t f = 0; f < points.width; ++f) {
      const double step = points[row][f] - points[row - 1][f];
      spreads[f] += step * step;
    }
  }
  return spreads;
}

double share_of_trees(const AdaptivePool::State& state, const HeldOutScores& held_out) {
  const Experts& experts = state.experts;
  double of_trees = 0;
  double of_all = 0;
  for (std::size_t at = 0; at < experts.size(); ++at) {
    double squares = 0;
    for (std::size_t row = 0; row < held_out.scores.count; ++row) {
      // Only the differences between the classes' scores count.
      const auto moved = [&](std::size_t output) {
        const std::size_t entry = (output * experts.size()) + at;
        return held_out.scores[row][entry] - state.blend.usual_scores[entry];
      };
      const std::size_t own = held_out.labels[row];
      const double rival = held_out.outputs() > 1 ? moved((own + 1) % held_out.outputs()) : 0;
      squares += (moved(own) - rival) * (moved(own) - rival);
    }
    const double size = experts.list[at].weight * std::sqrt(squares);
    of_all += size;
    of_trees += experts.list[at].kind == ExpertKind::boosted ? size : 0;
  }
  return of_all > 0 ? of_trees / of_all : 0;
}

}  // namespace

std::vector<double> usual_scores(const HeldOutScores& held_out) {
  std::vector<double> means(held_out.scores.width);
  const double total = std::accumulate(held_out.weights.begin(), held_out.weights.end(), 0.0);
  for (std::size_t row = 0; row < held_out.scores.count; ++row) {
    const double share = held_out.weights[row] / total;
    for (std::size_t at = 0; at < means.size(); ++at) means[at] += share * held_out.scores[row][at];
  }
  return means;
}

std::vector<double> column_importances(const AdaptivePool::State& state,
                                       const HeldOutScores& held_out, std::vector<double> gains,
                                       const Encoding& encoding) {
  std::vector<double> importances(encoding.encoders().size());
  std::vector<double> spreads = spreads_of(state.rows.stored.points);
  if (are_all_zero(spreads)) return importances;
  gains.resize(spreads.size());
  const double of_trees = are_all_zero(gains) ? 0 : share_of_trees(state, held_out);
  normalize(gains);
  normalize(spreads);
  const std::vector<std::size_t> columns = encoding.columns_of_features();
  for (std::size_t f = 0; f < columns.size(); ++f) {
    importances[columns[f]] += (of_trees * gains[f]) + ((1 - of_trees) * spreads[f]);
  }
  return importances;
}

}  // namespace lpdcs
