// Converts the engine's structs to and from Value. A struct takes part through
// for_each_field(it, visit), which calls visit(name, field); an alternative of a variant also needs
// kind_name(it). One whose fields will not do overloads as_value and read_value.
#pragma once

#include <cstring>
#include <string_view>
#include <utility>

#include "core/checks.hpp"
#include "core/table.hpp"
#include "lpdcs/names.hpp"
#include "lpdcs/value.hpp"

namespace lpdcs {

// What a field that a record lacks becomes.
enum class Absent : std::uint8_t {
  zero,       // Zero, false, empty or the first choice. Files rely on it, so it never changes.
  unchanged,  // For parameters, which override the defaults.
};

template <class T>
concept Number = std::is_arithmetic_v<T> && !std::is_same_v<T, bool>;

class FieldReader;

template <class T>
concept HasFields = requires(T& record, FieldReader& reader) { for_each_field(record, reader); };

[[noreturn]] void refuse_value(std::string_view name, std::string_view wanted, const Value& found);

// Hands out a record's fields, and notices those that nobody asked for.
class FieldReader {
 public:
  FieldReader(std::string_view name, const Value& record, Absent absent = Absent::zero);

  template <class T>
  void operator()(const char* name, T& field);

  // Nothing if it is absent.
  const Value& take(std::string_view name);
  void finish() const;

 private:
  const Value* find(std::string_view name);

  const Value::Fields* fields_;
  Absent absent_;
  std::vector<bool> taken_;
};

template <Number T>
NumberArray borrow(const T* data, std::size_t rows, std::optional<std::size_t> width = {}) {
  const char kind = std::is_floating_point_v<T> ? 'f' : std::is_signed_v<T> ? 'i' : 'u';
  return {kind, sizeof(T), rows, width, data, nullptr};
}

// Whole numbers must arrive as integers, and in range.
template <Number T>
void copy_numbers(std::string_view name, const NumberArray& array, T* out) {
  const auto copy_as = [&]<class Stored>(Stored item) {
    const NumberArray own = borrow(&item, 1);
    if (array.kind != own.kind || array.item_bytes != own.item_bytes) return false;
    const auto* bytes = static_cast<const char*>(array.data);
    if constexpr (std::is_same_v<Stored, T>) {
      if (array.size() != 0) std::memcpy(out, bytes, array.size() * sizeof(T));
    } else if constexpr (std::is_integral_v<T> && !std::is_integral_v<Stored>) {
      return array.size() == 0;
    } else {
      for (std::size_t i = 0; i < array.size(); ++i) {
        std::memcpy(&item, bytes + (i * sizeof item), sizeof item);
        if constexpr (std::is_integral_v<T>) {
          require(std::in_range<T>(item), name, " holds a number that is out of range");
        }
        out[i] = static_cast<T>(item);  // NOLINT(*-signed-char-misuse): it is a number
      }
    }
    return true;
  };
  const auto copy_any = [&](auto... items) { return (copy_as(items) || ...); };
  require(copy_any(0.0, 0.0F, std::int64_t{}, std::int32_t{}, std::int16_t{}, std::int8_t{},
                   std::uint64_t{}, std::uint32_t{}, std::uint16_t{}, std::uint8_t{}),
          name, " holds numbers of the wrong type");
}

// A type's conversions. A class template, so that they can refer to each other in any order.
template <class T>
struct Convert {
  static Value to(const T& field) {
    if constexpr (std::is_enum_v<T>) {
      return name_of(field);
    } else if constexpr (HasFields<T>) {
      Value::Fields fields;
      for_each_field(const_cast<T&>(field), [&]<class Field>(const char* name, const Field& one) {
        fields.push_back({name, Convert<Field>::to(one)});
      });
      return fields;
    } else if constexpr (std::is_constructible_v<Value, T>) {
      return field;
    } else {
      return as_value(field);
    }
  }

  static void from(std::string_view name, const Value& value, T& field) {
    const auto* integer = value.as<std::int64_t>();
    if constexpr (std::is_enum_v<T>) {
      field = choice(name, value);
    } else if constexpr (HasFields<T>) {
      FieldReader reader(name, value);
      for_each_field(field, reader);
      reader.finish();
    } else if constexpr (std::is_same_v<T, Value>) {
      field = value;
    } else if constexpr (std::is_same_v<T, bool> || std::is_same_v<T, std::string>) {
      const T* same = value.as<T>();
      if (!same) refuse_value(name, std::is_same_v<T, bool> ? "True or False" : "text", value);
      field = *same;
    } else if constexpr (std::is_integral_v<T>) {
      if (!integer || !std::in_range<T>(*integer)) refuse_value(name, "an integer", value);
      field = static_cast<T>(*integer);
    } else if constexpr (std::is_floating_point_v<T>) {
      const auto* real = value.as<double>();
      if (!real && !integer) refuse_value(name, "a number", value);
      field = real ? static_cast<T>(*real) : static_cast<T>(*integer);
    } else {
      read_value(name, value, field);
    }
  }

 private:
  static T choice(std::string_view name, const Value& value) {
    const auto* text = value.as<std::string>();
    const auto names = names_of(T{});
    for (std::size_t i = 0; i < names.size() && text != nullptr; ++i) {
      if (*text == names[i]) return static_cast<T>(i);
    }
    std::string known;
    for (const char* one : names) {
      known.append(known.empty() ? "one of '" : ", '").append(one) += '\'';
    }
    refuse_value(name, known, value);
  }
};

template <class T>
Value to_value(const T& field) {
  return Convert<T>::to(field);
}

template <class T>
T from_value(std::string_view name, const Value& value) {
  T field{};
  Convert<T>::from(name, value, field);
  return field;
}

template <class T>
struct Convert<std::optional<T>> {
  static Value to(const std::optional<T>& field) { return field ? to_value(*field) : Value(); }

  static void from(std::string_view name, const Value& value, std::optional<T>& field) {
    field.reset();
    if (value.as<std::monostate>() == nullptr) field = from_value<T>(name, value);
  }
};

template <class T, class Allocator>
struct Convert<std::vector<T, Allocator>> {
  using Items = std::vector<T, Allocator>;

  static Value to(const Items& field) {
    if constexpr (Number<T>) {
      const auto copy = std::make_shared<std::vector<T>>(field.begin(), field.end());
      NumberArray array = borrow(copy->data(), copy->size());
      array.owner = copy;
      return array;
    } else {
      Value::List list;
      list.reserve(field.size());
      for (const T& item : field) list.push_back(to_value(item));
      return list;
    }
  }

  static void from(std::string_view name, const Value& value, Items& field) {
    if constexpr (Number<T>) {
      if (const auto* array = value.as<NumberArray>()) {
        field.resize(array->size());
        copy_numbers(name, *array, field.data());
        return;
      }
    }
    const auto* list = value.as<Value::List>();
    if (list == nullptr) refuse_value(name, "a list", value);
    field.clear();
    for (const Value& item : *list) field.push_back(from_value<T>(name, item));
  }
};

// A table may be most of a model's memory, so its Value only borrows it.
template <class T>
struct Convert<Table<T>> {
  static Value to(const Table<T>& field) { return borrow(field[0], field.count, field.width); }

  static void from(std::string_view name, const Value& value, Table<T>& field) {
    const auto* array = value.as<NumberArray>();
    if (array == nullptr || !array->width) refuse_value(name, "a table", value);
    field.reshape(array->rows, array->rows == 0 ? 0 : *array->width);
    copy_numbers(name, *array, field[0]);
  }
};

template <class... Kinds>
struct Convert<std::variant<Kinds...>> {
  static Value to(const std::variant<Kinds...>& field) {
    return std::visit(
        [](const auto& one) {
          Value record = to_value(one);
          auto& fields = std::get<Value::Fields>(record.held);
          fields.insert(fields.begin(), {"kind", kind_name(one)});
          return record;
        },
        field);
  }

  static void from(std::string_view name, const Value& value, std::variant<Kinds...>& field) {
    const auto kind = from_value<std::string>("kind", FieldReader(name, value).take("kind"));
    const auto read_as = [&]<class Kind>(Kind one) {
      if (kind != kind_name(one)) return false;
      Convert<Kind>::from(name, value, one);
      field = std::move(one);
      return true;
    };
    require((read_as(Kinds{}) || ...), name, " has the unknown kind '", kind,
            "'; it may need a newer lpdcs");
  }
};

template <class T>
void FieldReader::operator()(const char* name, T& field) {
  if (const Value* value = find(name)) {
    Convert<T>::from(name, *value, field);
  } else if (absent_ == Absent::zero) {
    field = T{};
  }
}

}  // namespace lpdcs
