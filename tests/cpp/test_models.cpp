#include <Eigen/Core>
#include <cmath>
#include <future>

#include "check.hpp"
#include "problem.hpp"

using namespace lpdcs;

TEST_CASE("every interface gives the same answer") {
  for (const std::size_t classes : {2, 3}) {
    const Problem queries(60, 4, classes, 1);
    for (const Model& model : Problem(150, 4, classes).fit_all()) {
      const std::vector<Label> labels = model.predict(queries.rows());
      const std::vector<double> shares = model.predict_proba(queries.rows());
      const std::vector<Explanation> reasons = model.explain(queries.rows());
      CHECK(Model::from_bytes(model.to_bytes()).predict_proba(queries.rows()) == shares);
      int right = 0;
      for (std::size_t row = 0; row < labels.size(); ++row) {
        std::vector<double> alone(classes);
        model.predict_proba_one(queries.row(row), alone.data());
        CHECK(std::equal(alone.begin(), alone.end(), &shares[row * classes]));
        CHECK(reasons[row].probabilities == alone);
        CHECK(reasons[row].label == labels[row].index);
        CHECK(model.predict_one(queries.row(row)).name == std::to_string(labels[row].number));
        right += labels[row].number == queries.labels[row] ? 1 : 0;
      }
      CHECK(right >= 45);
    }
  }
}

TEST_CASE("Eigen objects are read in any layout") {
  const Problem data(100, 3, 2);
  const Eigen::MatrixXd by_column =
      Eigen::Map<const Eigen::Matrix<double, Eigen::Dynamic, 3, Eigen::RowMajor>>(
          data.values.data(), 100, 3);
  const Model model =
      fit_local_pool(by_column, Eigen::Map<const Eigen::VectorXi>(data.labels.data(), 100));
  const std::vector<double> expected =
      fit_local_pool(data.rows(), data.labels).predict_proba(data.rows());
  CHECK(model.predict_proba(by_column) == expected);
  CHECK(model.predict_proba(by_column.topRows(2)) ==
        std::vector<double>(expected.begin(), expected.begin() + 4));
  const Eigen::MatrixXf transposed = by_column.transpose().cast<float>();
  for (int row = 0; row < 100; ++row) {
    const ClassIndex label = model.predict_one(data.row(row)).index;
    CHECK(model.predict_one(by_column.row(row)).index == label);
    CHECK(model.predict_one(transposed.col(row)).index == label);
  }
  CHECK_REFUSES("one row", model.predict_one(by_column));
}

TEST_CASE("a pool and a selection set unite their classes") {
  const std::vector<double> values{0, 1, 10, 11};
  const Rows rows(values.data(), 4, 1);
  const Pool pool = train_sgh(rows, std::vector<int>{9, 9, 10, 10});
  const Model model = fit_selection(pool, rows, std::vector<int>{-1, 9, 9, 9});
  CHECK(model.description().classes.names == std::vector<std::string>{"-1", "9", "10"});
  CHECK(model.predict_one(std::vector<double>{12}).number == 10);
}

TEST_CASE("threads share a model") {
  const Problem data(600, 4, 3);
  const Problem queries(1200, 4, 3, 1);
  const std::vector<Model> serial = data.fit_all();
  const std::vector<Model> threaded = data.fit_all({3});
  for (std::size_t i = 0; i < serial.size(); i += i < 3 ? 1 : 5) {
    const std::vector<double> expected = serial[i].predict_proba(queries.rows());
    std::vector<std::future<std::vector<double>>> answers;
    for (int threads = 1; threads <= 3; ++threads) {
      answers.push_back(std::async(std::launch::async, [&, threads] {
        return threaded[i].predict_proba(queries.rows(), {threads});
      }));
    }
    for (auto& answer : answers) CHECK(answer.get() == expected);
  }
}

TEST_CASE("progress can abandon a call") {
  const Problem data(40000, 2, 2);
  const Run impatient{3, [](const char* stage, std::size_t done, std::size_t) {
                        if (stage == std::string("measuring hardness") && done > 0) {
                          throw std::invalid_argument("enough");
                        }
                      }};
  CHECK_REFUSES("enough", fit_local_pool(data.rows(), data.labels, {}, impatient));
}

TEST_CASE("bad data is named") {
  const Problem good(40, 2, 2);
  Problem bad = good;
  bad.values[7] = -INFINITY;
  CHECK_REFUSES("infinity in row 3, column 1", fit_local_pool(bad.rows(), bad.labels));
  CHECK_REFUSES("infinity", fit_adaptive(bad.rows(), bad.labels));
  CHECK_REFUSES("infinity", fit_fire_des(bad.rows(), bad.labels));
  CHECK_REFUSES("empty", fit_local_pool({good.values.data(), 0, 2}, std::vector<int>()));
  CHECK_REFUSES("empty", fit_adaptive({good.values.data(), 40, 0}, good.labels));
  CHECK_REFUSES("null", KdTree(Rows(static_cast<const double*>(nullptr), 2, 2)));
  CHECK_REFUSES("1 labels", fit_fire_des(good.rows(), std::vector<int>{1}));
  for (const Model& model : good.fit_all()) {
    CHECK_REFUSES("infinity", model.predict(bad.rows()));
    CHECK_REFUSES("infinity", model.predict_one(std::vector<double>{0, INFINITY}));
    CHECK_REFUSES("3 features", model.predict_one(std::vector<float>{0, 1, 2}));
    CHECK_REFUSES("null", model.predict_proba_one(good.row(0), nullptr));
  }
}

TEST_CASE("bad options are named") {
  const Problem data(40, 2, 2);
  const auto fit_local = [&](auto change) {
    LocalPoolOptions options;
    change(options);
    fit_local_pool(data.rows(), data.labels, options);
  };
  CHECK_REFUSES("k must", fit_local([](auto& options) { options.k = -1; }));
  CHECK_REFUSES("pool_size", fit_local([](auto& options) { options.pool_size = 1000000000; }));
  CHECK_REFUSES("method", fit_local([](auto& options) { options.method = Method::rrc; }));
  CHECK_REFUSES("pair", fit_local([](auto& options) { options.pair = static_cast<Pair>(9); }));
  CHECK_REFUSES("threads", fit_local_pool(data.rows(), data.labels, {}, {0}));
  const Pool planes = train_sgh(data.rows(), data.labels);
  CHECK_REFUSES("probabilities",
                fit_selection(planes, data.rows(), data.labels, SelectionOptions(Method::rrc)));
  CHECK_REFUSES("out of range", Pool({TreeMember{{0}, {{0, 0, 0, 0}}, {1}}}, 2, planes.classes()));
  CHECK_REFUSES("no host",
                fit_selection(Pool({HostMember{}}, 2, planes.classes()), data.rows(), data.labels));
}
