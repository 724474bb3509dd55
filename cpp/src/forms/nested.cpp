// One of our own models as a member. It is used as any caller would, through the public API.
#include <cmath>
#include <string>

#include "core/cells.hpp"
#include "core/checks.hpp"
#include "core/scratch.hpp"
#include "forms/stage.hpp"
#include "lpdcs/model.hpp"

namespace lpdcs {
namespace {

// A file may hold a file that holds a file, without end.
Model open_nested(const std::vector<std::uint8_t>& file) {
  thread_local int depth = 0;
  struct Level {
    Level() { ++depth; }
    ~Level() { --depth; }
  } const level;
  require(depth <= kMaxNesting, "models may be nested at most ", kMaxNesting, " deep");
  return Model::from_bytes({reinterpret_cast<const char*>(file.data()), file.size()});
}

class NestedModel {
 public:
  explicit NestedModel(const form::Nested& nested) : model_(open_nested(nested.file)) {
    for (const Column& column : model_.columns()) {
      for (const std::string& known : column.categories) {
        if (known.size() >= unseen_.size()) unseen_ = known + '?';
      }
    }
  }

  const Model& model() const { return model_; }

  void operator()(const Batch& batch) const {
    const std::vector<Column>& columns = model_.columns();
    const Scratch<std::vector<Cell>> cells;
    cells->clear();
    const double* code = batch.in;
    for (std::size_t row = 0; row < batch.rows; ++row) {
      for (const Column& column : columns) cells->push_back(cell_of(*code++, column));
    }
    model_.predict_proba(Rows(cells->data(), batch.rows, columns.size()), batch.out);
  }

 private:
  Cell cell_of(double code, const Column& column) const {
    if (std::isnan(code) || holds_numbers(column.kind)) return code;
    if (column.kind == ColumnKind::text) {
      const bool is_known = code >= 0 && code < static_cast<double>(column.categories.size());
      return is_known ? column.categories[static_cast<std::size_t>(code)] : unseen_;
    }
    require(std::abs(code) < 0x1p63, "a time is out of range");
    const Cell::Type type = column.kind == ColumnKind::time      ? Cell::Type::time
                            : column.kind == ColumnKind::instant ? Cell::Type::instant
                                                                 : Cell::Type::duration;
    return Cell::of_seconds(type, static_cast<std::int64_t>(code),
                            std::llround((code - std::trunc(code)) * 1e9));
  }

  Model model_;
  std::string unseen_ = "?";
};

}  // namespace

Stage compile(const form::Nested& nested, std::size_t width) {
  NestedModel inner(nested);
  require(inner.model().feature_count() == width, "a nested model reads other columns");
  const std::size_t classes = inner.model().class_count();
  return {classes, std::move(inner)};
}

}  // namespace lpdcs
