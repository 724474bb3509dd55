#include <cmath>
#include <numeric>

#include "check.hpp"
#include "problem.hpp"

using namespace lpdcs;

namespace {

bool is_close(double first, double second) { return std::abs(first - second) < 1e-12; }

double total(const Contributions& found) {
  return std::accumulate(found.shares.begin(), found.shares.end(), found.base);
}

// Of four columns, of which it ignores the last.
void polynomial(const double* rows, std::size_t count, double* outputs) {
  for (const double* x = rows; x != rows + (4 * count); x += 4) {
    *outputs++ = (2 * x[0]) + (x[1] * x[2]);
  }
}

}  // namespace

TEST_CASE("parts and contributions add up to the answer") {
  const Problem data(90, 4, 3);
  const Problem queries(4, 4, 3, 1);
  for (const Model& model : data.fit_all()) {
    const std::vector<Explanation> reasons = model.explain(queries.rows());
    const std::vector<Contributions> found = model.contributions(queries.rows(), {2});
    for (std::size_t row = 0; row < reasons.size(); ++row) {
      const Explanation& why = reasons[row];
      const double answer = why.probabilities[why.label];
      CHECK(is_close(total(found[row]), answer));
      CHECK(model.contributions(queries.row(row))[0].shares == found[row].shares);
      CHECK(model.classes()[why.neighbor_labels[0]].number == data.labels[why.neighbors[0]]);
      double sum = why.prior[why.label];
      for (const Part& part : why.parts) sum += part.shares[why.label];
      CHECK(is_close(sum, answer));
    }
  }
}

TEST_CASE("contributions are by raw columns and survive a file") {
  const RawTable table(400);
  for (const Model& model : table.fit_all()) {
    const std::vector<Contributions> found =
        Model::from_bytes(model.to_bytes()).contributions(Rows(table.cells.data(), 20, 4));
    std::vector<double> sizes(4);
    for (const Contributions& row : found) {
      for (std::size_t at = 0; at < 4; ++at) sizes[at] += std::abs(row.shares.at(at));
    }
    CHECK(std::min(sizes[0], sizes[3]) > std::max(sizes[1], sizes[2]));
    CHECK(model.contributions(table.row(3))[0].shares == found[3].shares);
  }
}

TEST_CASE("a product is shared equally") {
  const std::vector<double> origin(4);
  const Contributions found = contributions(polynomial, 1, Row(origin), Row{5, 3, 4, 9})[0];
  CHECK(found.base == 0);
  CHECK(found.shares == std::vector<double>{10, 6, 6, 0});
}

TEST_CASE("a linear column gets its distance from the mean") {
  const std::vector<double> typical{1, 1, 2, 0, 2, 0, 7, 1, 6, 3, 1, 2};
  const Contributions found =
      contributions(polynomial, 1, Rows(typical.data(), 3, 4), Row{5, 3, 4, 9})[0];
  CHECK(is_close(found.shares[0], 2 * (5 - 3)));
  CHECK(found.shares[3] == 0);
  CHECK(is_close(found.base, (4 + 4 + 15) / 3.0));
  CHECK(is_close(total(found), 22));
}

TEST_CASE("contributions refuse bad input") {
  const Problem data(30, 4, 2);
  const Predictor broken = [](const double*, std::size_t count, double* out) {
    std::fill_n(out, count, NAN);
  };
  CHECK_REFUSES("NaN", contributions(broken, 1, data.rows(), data.row(0)));
  CHECK_REFUSES("empty", contributions(nullptr, 1, data.rows(), data.row(0)));
  CHECK_REFUSES("outputs", contributions(polynomial, 0, data.rows(), data.row(0)));
  CHECK_REFUSES("features", contributions(polynomial, 1, data.rows(), Row{1, 2}));
  CHECK_REFUSES("features", fit_local_pool(data.rows(), data.labels).contributions(Row{1, 2}));

  Host host;
  host.answer = [](std::size_t, const Answers& answers) {
    std::fill_n(answers.labels, answers.rows * answers.members, ClassIndex{0});
  };
  const Run run{1, nullptr, &host};
  const Model hosted = fit_selection(Pool({HostMember{}}, 4, Labels(data.labels).classes()),
                                     data.rows(), data.labels, SelectionOptions(Method::ola), run);
  CHECK_REFUSES("predictor of your own", hosted.contributions(data.row(0), run));
}

TEST_CASE("members take the names of the description") {
  const Problem data(60, 4, 2);
  const Model model = fit_selection(train_perceptrons(data.rows(), data.labels, {2}), data.rows(),
                                    data.labels, SelectionOptions(Method::ola));
  CHECK(model.explain(data.row(0))[0].parts[1].name == "linear model 1");
  Description description = model.description();
  description.member_names = {"first"};
  CHECK_REFUSES("one name per member", model.described(description));
  description.member_names.emplace_back("second");
  CHECK(model.described(description).explain(data.row(0))[0].parts[1].name == "second");
}
