// Serving a saved model from C99, or from any language that can call C. docs/c.md introduces it.
#ifndef LPDCS_LPDCS_H
#define LPDCS_LPDCS_H

#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

// NOLINTBEGIN(modernize-use-using, performance-enum-size, readability-identifier-naming): it is C.

typedef enum lpdcs_status {
  LPDCS_OK = 0,
  LPDCS_INVALID_INPUT = 1,  ///< A bad argument, a bad cell or a damaged model.
  LPDCS_FILE_ERROR = 2,
  LPDCS_OUT_OF_MEMORY = 3,
  LPDCS_SYSTEM_ERROR = 4  ///< Anything else.
} lpdcs_status;

/// Why this thread's latest failed call failed. It is never null, and lasts until the next failure.
/// It may quote the caller's bytes, which need not be UTF-8.
const char* lpdcs_last_error(void);

/// Such as "0.2.0".
const char* lpdcs_version(void);

/// A fitted model. It is immutable, and any number of threads can share it.
typedef struct lpdcs_model lpdcs_model;

/// Both set `*model` to a model with one reference, or to null. The bytes are not kept.
lpdcs_status lpdcs_load(const char* path, lpdcs_model** model);
lpdcs_status lpdcs_load_bytes(const void* bytes, size_t size, lpdcs_model** model);

/// Add and drop a reference, from any thread. The last release frees the model. Both allow null.
lpdcs_model* lpdcs_retain(lpdcs_model* model);
void lpdcs_release(lpdcs_model* model);

/// Text that lives as long as its model. A NUL follows it, and it may hold others.
typedef struct lpdcs_text {
  const char* data;
  size_t size;
} lpdcs_text;

typedef enum lpdcs_column_kind {
  LPDCS_COLUMN_NUMBER = 0,
  LPDCS_COLUMN_CODE = 1,  ///< Categories that are numbers.
  LPDCS_COLUMN_TEXT = 2,
  LPDCS_COLUMN_TIME = 3,     ///< Dates and times with no zone.
  LPDCS_COLUMN_INSTANT = 4,  ///< The same with a zone.
  LPDCS_COLUMN_DURATION = 5
} lpdcs_column_kind;

typedef struct lpdcs_column {
  lpdcs_text name;        ///< Empty if the columns have no names.
  int32_t kind;           ///< An lpdcs_column_kind.
  size_t category_count;  ///< Of text: those that fit met, unless all differed.
} lpdcs_column;

typedef struct lpdcs_class {
  lpdcs_text name;
  int64_t number;  ///< The label as given, if labels were integers; otherwise its index.
} lpdcs_class;

/// Both are zero for null. A regressor has no classes.
size_t lpdcs_column_count(const lpdcs_model* model);
size_t lpdcs_class_count(const lpdcs_model* model);

lpdcs_status lpdcs_get_column(const lpdcs_model* model, size_t index, lpdcs_column* out);
lpdcs_status lpdcs_get_category(const lpdcs_model* model, size_t column, size_t index,
                                lpdcs_text* out);
lpdcs_status lpdcs_get_class(const lpdcs_model* model, size_t index, lpdcs_class* out);

typedef enum lpdcs_cell_type {
  LPDCS_CELL_GAP = 0,  ///< NaN and empty text are gaps too.
  LPDCS_CELL_NUMBER = 1,
  LPDCS_CELL_INTEGER = 2,
  LPDCS_CELL_TEXT = 3,     ///< It is read as a number or a date where its column held those.
  LPDCS_CELL_TIME = 4,     ///< Since 1970 on a clock with no zone.
  LPDCS_CELL_INSTANT = 5,  ///< Since 1970 in UTC.
  LPDCS_CELL_DURATION = 6
} lpdcs_cell_type;

/// One raw value. Only the fields of its type are read, and a cell of zeros is a gap.
typedef struct lpdcs_cell {
  int32_t type;         ///< An lpdcs_cell_type.
  int32_t nanoseconds;  ///< From 0 to 999,999,999, added to the seconds.
  int64_t integer;      ///< Also the whole seconds of a time, an instant or a duration.
  double number;
  lpdcs_text text;  ///< It is borrowed for the call, and needs no NUL.
} lpdcs_cell;

static inline lpdcs_cell lpdcs_number_cell(double number) {
  const lpdcs_cell cell = {LPDCS_CELL_NUMBER, 0, 0, number, {"", 0}};
  return cell;
}

static inline lpdcs_cell lpdcs_text_cell(const char* data, size_t size) {
  const lpdcs_cell cell = {LPDCS_CELL_TEXT, 0, 0, 0, {data, size}};
  return cell;
}

typedef enum lpdcs_layout { LPDCS_DOUBLES = 0, LPDCS_FLOATS = 1, LPDCS_CELLS = 2 } lpdcs_layout;

/// One row or a batch, raw and unscaled.
typedef struct lpdcs_rows {
  int32_t layout;    ///< An lpdcs_layout: whether `data` points to double, float or lpdcs_cell.
  const void* data;  ///< Row after row.
  size_t count;
  size_t width;
} lpdcs_rows;

// Each of these uses up to `threads` threads, and fails unless `out`, which has room for `capacity`
// values, can hold the answer. After a failure `out` may be partly written.

/// The index of each row's class.
lpdcs_status lpdcs_predict(const lpdcs_model* model, const lpdcs_rows* rows, int threads,
                           int16_t* out, size_t capacity);

/// For each row, the probability of each class.
lpdcs_status lpdcs_predict_proba(const lpdcs_model* model, const lpdcs_rows* rows, int threads,
                                 double* out, size_t capacity);

/// A regressor's number for each row.
lpdcs_status lpdcs_predict_values(const lpdcs_model* model, const lpdcs_rows* rows, int threads,
                                  double* out, size_t capacity);

/// For each row, a regressor's low and high bound, which hold `coverage` of new targets.
lpdcs_status lpdcs_predict_interval(const lpdcs_model* model, const lpdcs_rows* rows,
                                    double coverage, int threads, double* out, size_t capacity);

// NOLINTEND(modernize-use-using, performance-enum-size, readability-identifier-naming)

#ifdef __cplusplus
}
#endif

#endif  // LPDCS_LPDCS_H
