#include <cmath>

#include "check.hpp"
#include "problem.hpp"

using namespace lpdcs;

namespace {

std::vector<double> encoded(const Model& model, const Row& row) {
  std::vector<double> features(model.encoded_columns().size());
  model.encode(row, features.data());
  return features;
}

// A model of one column that is left as it is, to show what a cell is read as.
Model reader_of(ColumnKind kind, const Cell& example) {
  const std::vector<Column> columns{{"it", kind}};
  LocalPoolOptions options;
  options.scale = false;
  return fit_local_pool(Rows(&example, 1, 1).with_columns(columns), std::vector<int>{0}, options);
}

}  // namespace

TEST_CASE("raw cells train and predict") {
  const RawTable queries(200, 1);
  for (const Model& fitted : RawTable(600).fit_all()) {
    const Model model = Model::from_bytes(fitted.to_bytes());
    CHECK(model.predict_proba(queries.rows()) == fitted.predict_proba(queries.rows()));
    int right = 0;
    for (std::size_t row = 0; row < 200; ++row) {
      right += model.predict_one(queries.row(row)).name == queries.labels[row] ? 1 : 0;
    }
    CHECK(right >= 195);
    CHECK(model.predict_one({"basic", {}, "1971-01-01 00:00Z", 101}).name == "leaves");
  }
}

TEST_CASE("a model lists its columns") {
  const RawTable table(100);
  const Model model = fit_local_pool(table.rows(), table.labels);
  const std::vector<Column>& columns = model.columns();
  CHECK(columns[0].categories == std::vector<std::string>{"basic", "pro"});
  CHECK(columns[1].kind == ColumnKind::number);
  CHECK(columns[2].kind == ColumnKind::instant);
  CHECK(columns[3].kind == ColumnKind::text);
  CHECK(columns[3].categories == table.towns);

  const std::vector<Column> declared{{"plan", ColumnKind::text},
                                     {"age", ColumnKind::code},
                                     {"since", ColumnKind::instant},
                                     {"town", ColumnKind::number}};
  const Model named = fit_fire_des(table.rows().with_columns(declared), table.labels);
  CHECK(named.description().feature_names[2] == "since");
  CHECK(named.columns()[1].kind == ColumnKind::code);
  CHECK(named.columns()[3].categories.empty());
  CHECK_REFUSES("column 'town' held numbers at fit, but row 0 has the text 'Oslo'",
                named.predict_one({"pro", 1, {}, "Oslo"}));
}

TEST_CASE("text is read as its column was") {
  using namespace std::chrono;
  const Model numbers = reader_of(ColumnKind::number, 0);
  CHECK(encoded(numbers, {" +1.5e3"})[0] == 1500);
  CHECK(encoded(numbers, {"True"})[0] == 1);
  CHECK_REFUSES("'1,5'", encoded(numbers, {"1,5"}));
  CHECK_REFUSES("infinity", encoded(numbers, {"inf"}));

  const Model times = reader_of(ColumnKind::time, "1970-01-01");
  CHECK(encoded(times, {"2000-03-01"})[0] == 951868800);
  CHECK(encoded(times, {"1969-12-31 23:59:59.25"})[0] == -0.75);
  for (const char* text : {"01/02/2024", "2023-02-29", "2024-01-01 25:00", "20240101"}) {
    CHECK_REFUSES("ISO 8601", encoded(times, {text}));
  }
  CHECK_REFUSES("Remove its time zone", encoded(times, {system_clock::time_point()}));

  const Model instants = reader_of(ColumnKind::instant, system_clock::time_point());
  CHECK(encoded(instants, {"1970-01-01T02:00-0130"})[0] == 12600);
  CHECK(encoded(instants, {system_clock::time_point(minutes(210))})[0] == 12600);

  const Model spans = reader_of(ColumnKind::duration, seconds(0));
  CHECK(encoded(spans, {"1 day, 2:00:00"})[0] == 93600);
  CHECK(encoded(spans, {"-1 days +23:59:58.5"}) == encoded(spans, {milliseconds(-1500)}));
  CHECK(encoded(spans, {"-00:00:01.5"})[0] == -1.5);
  CHECK_REFUSES("durations", encoded(spans, {90}));
}

TEST_CASE("a column of mixed cells is refused") {
  const std::vector<Cell> cells{1.5, {}, "n/a"};
  CHECK_REFUSES("column 0 mixes the number 1.5 in row 0 with the text 'n/a' in row 2",
                fit_adaptive(Rows(cells.data(), 3, 1), std::vector<int>{0, 1, 0}));
  CHECK_REFUSES("NaN", KdTree(Rows(cells.data(), 2, 1)));
}

TEST_CASE("members that read numbers are not given text") {
  const RawTable table(20);
  const Pool pool({LinearMember{{0, 1}, {1, 1, 1, 1}, {0}}}, 4, {{"leaves", "stays"}});
  CHECK_REFUSES("column 0 is text", fit_selection(pool, table.rows(), table.labels));
}

TEST_CASE("parameters go by name and are strict") {
  const auto options = options_from<SelectionOptions>({{"k", std::nullopt}, {"method", "mcb"}});
  CHECK(!options.k);
  CHECK(options.selection_method == Pick::diff);
  CHECK_REFUSES("no parameter 'K'", options_from<LocalPoolOptions>({{"K", 3}}));
  CHECK_REFUSES("k must be an integer, got 2.5", options_from<LocalPoolOptions>({{"k", 2.5}}));

  const Problem data(40, 2, 2);
  const Model model =
      fit_local_pool(data.rows(), data.labels, options_from<LocalPoolOptions>({{"k", 3}}));
  CHECK(model.kind() == ModelKind::local_pool);
  CHECK(options_from<LocalPoolOptions>(model.parameters()).k == 3);
}
