// Named, typed values. Keyed parameters and the model file are both made of them.
#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <type_traits>
#include <utility>
#include <variant>
#include <vector>

namespace lpdcs {

template <class T>
struct Named {
  std::string name;
  T value;
};

/// A list of numbers, or a row-major table of them.
struct NumberArray {
  char kind = 'f';                    ///< 'f', 'i' or 'u', as in NumPy.
  std::size_t item_bytes = 8;         ///< 1, 2, 4 or 8; a float has 4 or 8.
  std::size_t rows = 0;               ///< The length of a list.
  std::optional<std::size_t> width;   ///< Only a table has one.
  const void* data = nullptr;         ///< It need not be aligned.
  std::shared_ptr<const void> owner;  ///< Null if `data` is borrowed.

  std::size_t size() const { return rows * width.value_or(1); }
};

/// Nothing, a flag, an integer, a real number, text, an array, a list or a record.
struct Value {
  using List = std::vector<Value>;
  using Fields = std::vector<Named<Value>>;

  Value() = default;
  Value(std::nullopt_t /*nothing*/) {}
  Value(const char* text) : held(std::string(text)) {}
  Value(std::string text) : held(std::move(text)) {}
  Value(NumberArray array) : held(std::move(array)) {}
  Value(List list) : held(std::move(list)) {}
  Value(Fields fields) : held(std::move(fields)) {}

  template <class Number, class = std::enable_if_t<std::is_arithmetic_v<Number>>>
  Value(Number number) {
    using Wide = std::conditional_t<std::is_integral_v<Number>, std::int64_t, double>;
    held = static_cast<std::conditional_t<std::is_same_v<Number, bool>, bool, Wide>>(number);
  }

  /// Null unless it holds a T.
  template <class T>
  const T* as() const {
    return std::get_if<T>(&held);
  }

  std::variant<std::monostate, bool, std::int64_t, double, std::string, NumberArray, List, Fields>
      held;
};

/// Options by name, such as {{"k", 5}, {"method", "ola"}}.
using Parameters = Value::Fields;

}  // namespace lpdcs
