// Reads one row per line from standard input, and prints one answer per line. Cells are separated
// by tabs, and an empty one is a gap.
#define _POSIX_C_SOURCE 200809L  // For getline.
#include <lpdcs/lpdcs.h>
#include <stdio.h>
#include <stdlib.h>

// Fills up to `room` cells, and returns how many the line has. The model reads text as a number or
// a date where its column held those.
static size_t split(const char* line, size_t size, lpdcs_cell* cells, size_t room) {
  if (size > 0 && line[size - 1] == '\n') --size;
  if (size > 0 && line[size - 1] == '\r') --size;
  size_t count = 0;
  for (size_t start = 0, end = 0; end <= size; ++end) {
    if (end < size && line[end] != '\t') continue;
    if (count < room) cells[count] = lpdcs_text_cell(line + start, end - start);
    ++count;
    start = end + 1;
  }
  return count;
}

static lpdcs_status print_answer(const lpdcs_model* model, const lpdcs_rows* row) {
  if (lpdcs_class_count(model) == 0) {
    double value;
    const lpdcs_status status = lpdcs_predict_values(model, row, 1, &value, 1);
    if (status == LPDCS_OK) printf("%.17g\n", value);
    return status;
  }
  int16_t index;
  lpdcs_class label;
  lpdcs_status status = lpdcs_predict(model, row, 1, &index, 1);
  if (status == LPDCS_OK) status = lpdcs_get_class(model, index, &label);
  if (status == LPDCS_OK) puts(label.name.data);
  return status;
}

int main(int argc, char** argv) {
  if (argc != 2) {
    fputs("usage: predict MODEL < ROWS\n", stderr);
    return 2;
  }
  lpdcs_model* model;
  if (lpdcs_load(argv[1], &model) != LPDCS_OK) {
    fprintf(stderr, "%s\n", lpdcs_last_error());
    return 1;
  }
  const size_t columns = lpdcs_column_count(model);
  lpdcs_cell* cells = calloc(columns, sizeof *cells);
  char* line = NULL;
  size_t room = 0;
  int failed = cells == NULL;
  ssize_t size;
  for (long number = 1; !failed && (size = getline(&line, &room, stdin)) >= 0; ++number) {
    // A row of the wrong width is refused before any cell is read.
    const lpdcs_rows row = {LPDCS_CELLS, cells, 1, split(line, size, cells, columns)};
    failed = print_answer(model, &row) != LPDCS_OK;
    if (failed) fprintf(stderr, "line %ld: %s\n", number, lpdcs_last_error());
  }
  free(line);
  free(cells);
  lpdcs_release(model);
  return failed || !feof(stdin) || fflush(stdout) != 0;
}
