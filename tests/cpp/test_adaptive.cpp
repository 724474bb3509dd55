#include <cmath>

#include "check.hpp"
#include "problem.hpp"

namespace {

using namespace lpdcs;

std::vector<double> products(const Problem& data) {
  std::vector<double> targets;
  for (std::size_t row = 0; row < data.labels.size(); ++row) {
    targets.push_back(100 + (data.values[2 * row] * data.values[(2 * row) + 1]));
  }
  return targets;
}

}  // namespace

TEST_CASE("a regressor predicts numbers and intervals") {
  const Problem data(1500, 2, 2);
  const Problem queries(400, 2, 2, 1);
  const Model fitted = fit_adaptive_regressor(data.rows(), products(data));
  const Model model = Model::from_bytes(fitted.to_bytes());
  CHECK(model.kind() == ModelKind::regression);
  CHECK(model.classes().empty());
  const std::vector<double> truth = products(queries);
  const std::vector<double> values = model.predict_values(queries.rows(), {2});
  const std::vector<double> bounds = model.predict_interval(queries.rows(), 0.8);
  double error = 0;
  int covered = 0;
  for (std::size_t row = 0; row < truth.size(); ++row) {
    CHECK(fitted.predict_value(queries.row(row)) == values[row]);
    error += std::abs(values[row] - truth[row]) / 400;
    covered += bounds[2 * row] <= truth[row] && truth[row] <= bounds[(2 * row) + 1] ? 1 : 0;
  }
  CHECK(error < 0.15);
  CHECK(covered > 290);
  CHECK(covered < 350);
}

TEST_CASE("each kind refuses the other kind's questions") {
  const Problem data(40, 2, 2);
  const Model regressor = fit_adaptive_regressor(data.rows(), products(data));
  CHECK_REFUSES("predicts a number", regressor.predict_one(data.row(0)));
  CHECK_REFUSES("predicts a number", regressor.predict_proba(data.rows()));
  CHECK_REFUSES("coverage", regressor.predict_interval(data.rows(), 1));
  CHECK_REFUSES("predicts a class",
                fit_adaptive(data.rows(), data.labels).predict_values(data.rows()));
  CHECK_REFUSES("y has 1 values", fit_adaptive_regressor(data.rows(), {1.0}));
}

TEST_CASE("weights and groups are checked") {
  const Problem data(4, 2, 2);
  const auto fit = [&](const AdaptiveExtras& extras) {
    return fit_adaptive(data.rows(), data.labels, {}, {}, extras);
  };
  CHECK_REFUSES("sample_weight", fit({{1, 2}}));
  CHECK_REFUSES("sample_weight", fit({{1, 2, NAN, 1}}));
  CHECK_REFUSES("every class", fit({{1, 0, 1, 0}}));
  CHECK_REFUSES("groups", fit({{}, {1, 2, 3}}));
  CHECK(fit({{1, 0, 2, 0.5}, {7, 7, 8, 8}}).feature_importances().size() == 2);
}

TEST_CASE("a host can bring its own trees") {
  Problem data(300, 2, 2);
  for (std::size_t row = 0; row < 300; ++row) data.values[2 * row] = row % 2 == 0 ? 0 : 1;
  std::size_t models = 0;
  Host host;
  host.boost = [&](const Lesson& lesson) {
    const form::Tree stump{{0}, {0}, {0}, {~0}, {~1}, {}, {}, {-5, 5}, 1};
    return Boosted{
        std::vector<form::TreeSum>(models != 0 ? models : lesson.folds.count, {{stump}, {0, 0}})};
  };
  const Model model = fit_adaptive(data.rows(), data.labels, {}, {1, nullptr, &host});
  CHECK(model.explain(data.row(0))[0].parts.back().name == "boosted trees");
  CHECK(model.predict_one(data.row(1)).number == data.labels[1]);
  models = 1;
  CHECK_REFUSES("one model for each fold",
                fit_adaptive(data.rows(), data.labels, {}, {1, nullptr, &host}));
}
