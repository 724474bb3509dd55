// Loading a model, sharing it, and listing what it knows.
#include "c_api/handle.hpp"

using namespace lpdcs;
using namespace lpdcs::c_api;

namespace {

static_assert(LPDCS_COLUMN_NUMBER == static_cast<int>(ColumnKind::number) &&
              LPDCS_COLUMN_CODE == static_cast<int>(ColumnKind::code) &&
              LPDCS_COLUMN_TEXT == static_cast<int>(ColumnKind::text) &&
              LPDCS_COLUMN_TIME == static_cast<int>(ColumnKind::time) &&
              LPDCS_COLUMN_INSTANT == static_cast<int>(ColumnKind::instant) &&
              LPDCS_COLUMN_DURATION == static_cast<int>(ColumnKind::duration));

template <class Load>
lpdcs_status hand_over(lpdcs_model** model, const Load& load) {
  return guarded([&] {
    *not_null(model, "model") = nullptr;
    *model = new lpdcs_model{load()};
  });
}

template <class Item>
const Item& item_at(const std::vector<Item>& items, std::size_t index, const char* noun) {
  if (index < items.size()) return items[index];
  throw std::invalid_argument(std::string("there is no ") + noun + " " + std::to_string(index) +
                              " among " + std::to_string(items.size()));
}

lpdcs_text text_of(const std::string& text) { return {text.c_str(), text.size()}; }

}  // namespace

lpdcs_status lpdcs_load(const char* path, lpdcs_model** model) {
  return hand_over(model, [&] {
    // Windows would read plain chars in its code page.
    const std::string_view bytes = not_null(path, "path");
    return Model::load(std::u8string(bytes.begin(), bytes.end()));
  });
}

lpdcs_status lpdcs_load_bytes(const void* bytes, size_t size, lpdcs_model** model) {
  return hand_over(model, [&] {
    return Model::from_bytes({static_cast<const char*>(not_null(bytes, "bytes")), size});
  });
}

lpdcs_model* lpdcs_retain(lpdcs_model* model) {
  if (model != nullptr) ++model->references;
  return model;
}

void lpdcs_release(lpdcs_model* model) {
  if (model != nullptr && --model->references == 0) delete model;
}

size_t lpdcs_column_count(const lpdcs_model* model) {
  return model != nullptr ? model->model.feature_count() : 0;
}

size_t lpdcs_class_count(const lpdcs_model* model) {
  return model != nullptr ? model->model.class_count() : 0;
}

lpdcs_status lpdcs_get_column(const lpdcs_model* model, size_t index, lpdcs_column* out) {
  return guarded([&] {
    const Column& column = item_at(model_of(model).columns(), index, "column");
    *not_null(out, "out") = {text_of(column.name), static_cast<std::int32_t>(column.kind),
                             column.categories.size()};
  });
}

lpdcs_status lpdcs_get_category(const lpdcs_model* model, size_t column, size_t index,
                                lpdcs_text* out) {
  return guarded([&] {
    const Column& found = item_at(model_of(model).columns(), column, "column");
    *not_null(out, "out") = text_of(item_at(found.categories, index, "category"));
  });
}

lpdcs_status lpdcs_get_class(const lpdcs_model* model, size_t index, lpdcs_class* out) {
  return guarded([&] {
    const Model& fitted = model_of(model);
    const Label& label = item_at(fitted.classes(), index, "class");
    *not_null(out, "out") = {text_of(fitted.description().classes.names[index]), label.number};
  });
}
