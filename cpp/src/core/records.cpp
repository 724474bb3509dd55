#include "core/records.hpp"

namespace lpdcs {

void refuse_value(std::string_view name, std::string_view wanted, const Value& found) {
  const auto refuse_as = [&](const auto&... shown) {
    refuse(name, " must be ", wanted, ", got ", shown...);
  };
  if (const auto* text = found.as<std::string>()) refuse_as("'", *text, "'");
  if (const auto* flag = found.as<bool>()) refuse_as(*flag ? "True" : "False");
  if (const auto* integer = found.as<std::int64_t>()) refuse_as(*integer);
  if (const auto* real = found.as<double>()) refuse_as(*real);
  refuse(name, " must be ", wanted, ", got ",
         found.as<std::monostate>() != nullptr ? "None" : "a collection");
}

FieldReader::FieldReader(std::string_view name, const Value& record, Absent absent)
    : fields_(record.as<Value::Fields>()), absent_(absent) {
  if (fields_ == nullptr) refuse_value(name, "a record", record);
  taken_.resize(fields_->size());
}

const Value* FieldReader::find(std::string_view name) {
  for (std::size_t i = 0; i < fields_->size(); ++i) {
    if ((*fields_)[i].name != name) continue;
    taken_[i] = true;
    return &(*fields_)[i].value;
  }
  return nullptr;
}

const Value& FieldReader::take(std::string_view name) {
  static const Value kNothing;
  const Value* value = find(name);
  return value != nullptr ? *value : kNothing;
}

void FieldReader::finish() const {
  for (std::size_t i = 0; i < fields_->size(); ++i) {
    const std::string& name = (*fields_)[i].name;
    if (taken_[i]) continue;
    require(absent_ == Absent::zero, "there is no parameter '", name, "'");
    // A variant has read the kind already.
    require(name == "kind" || name.starts_with('_'), "the field '", name,
            "' is unknown; it may need a newer lpdcs");
  }
}

}  // namespace lpdcs
