// The encoding of values. Writer and Reader take the same calls, so that format.cpp describes each
// record once for both.
#pragma once

#include <bit>
#include <cstring>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "core/fields.hpp"
#include "core/table.hpp"

namespace lpdcs {

static_assert(std::endian::native == std::endian::little, "lpdcs needs a little-endian processor");

template <class T>
concept Plain =
    (std::is_arithmetic_v<T> && !std::is_same_v<T, bool>) || std::is_same_v<T, TreeNode>;

template <class T>
concept Choice = std::is_enum_v<T>;

class Writer {
 public:
  // With no `out`, it only counts.
  explicit Writer(std::string* out) : out_(out) {}

  std::size_t size() const { return size_; }

  template <class... Values>
  void operator()(const Values&... values) {
    (put(values), ...);
  }

 private:
  void append(const void* data, std::size_t bytes) {
    size_ += bytes;
    if (out_ != nullptr && bytes != 0) out_->append(static_cast<const char*>(data), bytes);
  }

  void put(const Plain auto& value) { append(&value, sizeof value); }
  void put(bool value) { put(static_cast<std::uint8_t>(value)); }
  void put(const Choice auto& choice) { put(std::string(name_of(choice))); }

  void put(const std::string& text) {
    put(std::uint64_t{text.size()});
    append(text.data(), text.size());
  }

  template <class T>
  void put(const std::optional<T>& value) {
    put(value.has_value());
    if (value) put(*value);
  }

  template <class T>
  void put(const std::vector<T>& values) {
    put(std::uint64_t{values.size()});
    if constexpr (Plain<T>) {
      append(values.data(), values.size() * sizeof(T));
    } else {
      for (const T& value : values) put(value);
    }
  }

  template <class T>
  void put(const Table<T>& table) {
    put(std::uint64_t{table.count});
    put(std::uint64_t{table.width});
    append(table.cells.data(), table.cells.size() * sizeof(T));
  }

  std::string* out_;
  std::size_t size_ = 0;
};

// Checks every count against the bytes that are left before it allocates.
class Reader {
 public:
  explicit Reader(std::string_view bytes) : left_(bytes) {}

  bool at_end() const { return left_.empty(); }

  template <class... Values>
  void operator()(Values&... values) {
    (get(values), ...);
  }

  template <class T>
  T read() {
    T value{};
    get(value);
    return value;
  }

  // The length of a list whose items each take at least `item_bytes`.
  std::size_t read_count(std::size_t item_bytes) {
    const auto count = read<std::uint64_t>();
    require(count <= left_.size() / item_bytes, "a list is longer than the file");
    return count;
  }

 private:
  void take(void* data, std::size_t bytes) {
    require(bytes <= left_.size(), "a field runs past the end");
    if (bytes != 0) std::memcpy(data, left_.data(), bytes);
    left_.remove_prefix(bytes);
  }

  void get(Plain auto& value) { take(&value, sizeof value); }

  void get(bool& value) {
    const auto byte = read<std::uint8_t>();
    require(byte <= 1, "a flag is neither 0 nor 1");
    value = byte == 1;
  }

  template <Choice T>
  void get(T& choice) {
    choice = parse_choice<T>("a choice", read<std::string>());
  }

  void get(std::string& text) {
    text.resize(read_count(1));
    take(text.data(), text.size());
  }

  template <class T>
  void get(std::optional<T>& value) {
    value = read<bool>() ? std::optional(read<T>()) : std::nullopt;
  }

  template <class T>
  void get(std::vector<T>& values) {
    values.resize(read_count(Plain<T> ? sizeof(T) : sizeof(std::uint64_t)));
    if constexpr (Plain<T>) {
      take(values.data(), values.size() * sizeof(T));
    } else {
      for (T& value : values) get(value);
    }
  }

  template <class T>
  void get(Table<T>& table) {
    const std::size_t count = read_count(sizeof(T));
    const std::size_t width = read_count(std::max<std::size_t>(count, 1) * sizeof(T));
    table.reshape(count, width);
    take(table.cells.data(), table.cells.size() * sizeof(T));
  }

  std::string_view left_;
};

}  // namespace lpdcs
