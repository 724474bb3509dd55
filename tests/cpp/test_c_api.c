// The C API from C, which doctest cannot compile. tests/python/test_c_api.py checks more answers.
#include <lpdcs/lpdcs.h>
#include <math.h>
#include <stdio.h>
#include <string.h>

#define FIXTURE(name) LPDCS_FIXTURES "/" name
#define EXPECT(condition) expect(condition, #condition, __LINE__)
#define EXPECT_OK(call) EXPECT((call) == LPDCS_OK)
#define EXPECT_REFUSAL(cause, call) \
  EXPECT((call) == LPDCS_INVALID_INPUT && strstr(lpdcs_last_error(), cause) != NULL)

static int failures = 0;

static void expect(int holds, const char* condition, int line) {
  if (holds) return;
  printf("line %d: %s\n  last error: %s\n", line, condition, lpdcs_last_error());
  ++failures;
}

static void read_numbers(const char* path, double* numbers, int count) {
  FILE* file = fopen(path, "r");
  for (int i = 0; i < count; ++i) EXPECT(fscanf(file, "%lf", &numbers[i]) == 1);
  fclose(file);
}

static void test_answers(const lpdcs_model* model) {
  double queries[4 * 3], expected[4 * 3], shares[4 * 3], from_cells[3];
  int16_t indices[4];
  read_numbers(FIXTURE("version-1/queries.txt"), queries, 12);
  read_numbers(FIXTURE("version-1/adaptive.txt"), expected, 12);
  const lpdcs_rows batch = {LPDCS_DOUBLES, queries, 4, 3};
  EXPECT_OK(lpdcs_predict_proba(model, &batch, 2, shares, 12));
  EXPECT_OK(lpdcs_predict(model, &batch, 1, indices, 4));
  for (int i = 0; i < 12; ++i) {
    EXPECT(fabs(shares[i] - expected[i]) < 1e-12);
    EXPECT(shares[i] <= shares[(i / 3 * 3) + indices[i / 3]]);
  }

  const float floats[] = {0.5F, -2, 1};
  const lpdcs_cell cells[] = {lpdcs_text_cell("0.59", 3),
                              {.type = LPDCS_CELL_INTEGER, .integer = -2},
                              lpdcs_number_cell(1)};
  EXPECT_OK(lpdcs_predict_proba(model, &(lpdcs_rows){LPDCS_FLOATS, floats, 1, 3}, 1, shares, 3));
  EXPECT_OK(lpdcs_predict_proba(model, &(lpdcs_rows){LPDCS_CELLS, cells, 1, 3}, 1, from_cells, 3));
  EXPECT(memcmp(shares, from_cells, sizeof from_cells) == 0);
}

static void test_lists(const lpdcs_model* model) {
  lpdcs_column column;
  lpdcs_class label;
  lpdcs_text category;
  EXPECT(lpdcs_column_count(model) == 3 && lpdcs_class_count(model) == 3);
  EXPECT_OK(lpdcs_get_column(model, 1, &column));
  EXPECT(strcmp(column.name.data, "b") == 0 && column.kind == LPDCS_COLUMN_NUMBER);
  EXPECT_OK(lpdcs_get_class(model, 2, &label));
  EXPECT(strcmp(label.name.data, "cow") == 0 && label.name.size == 3 && label.number == 2);
  EXPECT_REFUSAL("no column 3", lpdcs_get_column(model, 3, &column));
  EXPECT_REFUSAL("no class 3", lpdcs_get_class(model, 3, &label));
  EXPECT_REFUSAL("no category 0", lpdcs_get_category(model, 0, 0, &category));
  EXPECT_REFUSAL("null", lpdcs_get_column(model, 0, NULL));
  EXPECT_REFUSAL("null", lpdcs_get_class(NULL, 0, &label));
  EXPECT(lpdcs_column_count(NULL) == 0 && lpdcs_class_count(NULL) == 0);
}

static lpdcs_status ask(const lpdcs_model* model, lpdcs_rows rows) {
  double shares[3];
  return lpdcs_predict_proba(model, &rows, 1, shares, 3);
}

static lpdcs_status ask_cell(const lpdcs_model* model, lpdcs_cell cell) {
  const lpdcs_cell cells[] = {lpdcs_number_cell(0), cell, lpdcs_number_cell(0)};
  return ask(model, (lpdcs_rows){LPDCS_CELLS, cells, 1, 3});
}

static void test_bad_queries(const lpdcs_model* model) {
  const double zeros[6] = {0};
  const lpdcs_rows row = {LPDCS_DOUBLES, zeros, 1, 3};
  double out[3];
  EXPECT_REFUSAL("model is a null", ask(NULL, row));
  EXPECT_REFUSAL("rows is a null", lpdcs_predict_proba(model, NULL, 1, out, 3));
  EXPECT_REFUSAL("out is a null", lpdcs_predict(model, &row, 1, NULL, 1));
  EXPECT_REFUSAL("room for 2", lpdcs_predict_proba(model, &row, 1, out, 2));
  EXPECT_REFUSAL("threads", lpdcs_predict_proba(model, &row, 0, out, 3));
  EXPECT_REFUSAL("predicts a class", lpdcs_predict_values(model, &row, 1, out, 3));
  EXPECT_REFUSAL("data is a null", ask(model, (lpdcs_rows){LPDCS_CELLS, NULL, 1, 3}));
  EXPECT_REFUSAL("4 cells", ask(model, (lpdcs_rows){LPDCS_DOUBLES, zeros, 1, 4}));
  EXPECT_REFUSAL("empty", ask(model, (lpdcs_rows){LPDCS_CELLS, zeros, 0, 3}));
  EXPECT_REFUSAL("each of 2 rows", ask(model, (lpdcs_rows){LPDCS_DOUBLES, zeros, 2, 3}));
  EXPECT_REFUSAL("no memory", ask(model, (lpdcs_rows){LPDCS_CELLS, zeros, SIZE_MAX, 3}));
  EXPECT_REFUSAL("layout 7", ask(model, (lpdcs_rows){7, zeros, 1, 3}));
  EXPECT_REFUSAL("type -1", ask_cell(model, (lpdcs_cell){.type = -1}));
  EXPECT_REFUSAL("nanoseconds", ask_cell(model, (lpdcs_cell){LPDCS_CELL_TIME, -1}));
  EXPECT_REFUSAL("text is a null", ask_cell(model, lpdcs_text_cell(NULL, 1)));
  EXPECT_REFUSAL("column 'b'", ask_cell(model, lpdcs_text_cell("1\0\xff", 3)));
  EXPECT_REFUSAL("infinity", ask_cell(model, lpdcs_number_cell(INFINITY)));
}

static void test_loading(void) {
  static char bytes[1 << 20];
  FILE* file = fopen(FIXTURE("forms/regressor.lpdcs"), "rb");
  const size_t size = fread(bytes, 1, sizeof bytes, file);
  fclose(file);
  lpdcs_model* model;
  EXPECT_OK(lpdcs_load_bytes(bytes, size, &model));
  bytes[size / 2] ^= 1;
  lpdcs_model* damaged = model;
  EXPECT_REFUSAL("model file", lpdcs_load_bytes(bytes, size, &damaged));
  EXPECT(damaged == NULL);
  EXPECT_REFUSAL("model file", lpdcs_load_bytes(bytes, 0, &damaged));
  EXPECT_REFUSAL("null", lpdcs_load_bytes(NULL, size, &damaged));
  EXPECT_REFUSAL("null", lpdcs_load(NULL, &damaged));
  EXPECT_REFUSAL("null", lpdcs_load(FIXTURE("forms/regressor.lpdcs"), NULL));
  EXPECT(lpdcs_load(FIXTURE("absent\xff"), &damaged) == LPDCS_FILE_ERROR);
  EXPECT(lpdcs_retain(NULL) == NULL);
  lpdcs_release(NULL);

  lpdcs_release(lpdcs_retain(model));
  const double zeros[3] = {0};
  const lpdcs_rows row = {LPDCS_DOUBLES, zeros, 1, 3};
  double value, bounds[2];
  EXPECT(lpdcs_class_count(model) == 0);
  EXPECT_OK(lpdcs_predict_values(model, &row, 1, &value, 1));
  EXPECT_OK(lpdcs_predict_interval(model, &row, 0.9, 1, bounds, 2));
  EXPECT(bounds[0] < value && value < bounds[1]);
  EXPECT_REFUSAL("coverage", lpdcs_predict_interval(model, &row, NAN, 1, bounds, 2));
  EXPECT_REFUSAL("room for 1", lpdcs_predict_interval(model, &row, 0.9, 1, bounds, 1));
  EXPECT_REFUSAL("predicts a number", ask(model, row));
  lpdcs_release(model);
}

int main(void) {
  EXPECT(strcmp(lpdcs_last_error(), "") == 0);
  lpdcs_model* model;
  EXPECT_OK(lpdcs_load(FIXTURE("version-1/adaptive.lpdcs"), &model));
  test_answers(model);
  test_lists(model);
  test_bad_queries(model);
  lpdcs_release(model);
  test_loading();
  return failures != 0;
}
