#pragma once

#include <bit>
#include <cstring>
#include <string>
#include <string_view>

#include "core/checks.hpp"
#include "lpdcs/value.hpp"

namespace lpdcs {

static_assert(std::endian::native == std::endian::little, "lpdcs needs a little-endian processor");

class ByteWriter {
 public:
  // With no `out`, it only counts.
  explicit ByteWriter(std::string* out) : out_(out) {}

  std::size_t size() const { return size_; }

  void append(const void* data, std::size_t bytes) {
    size_ += bytes;
    if (out_ != nullptr && bytes != 0) out_->append(static_cast<const char*>(data), bytes);
  }

  template <class Number>
  void put(Number value) {
    append(&value, sizeof value);
  }

 private:
  std::string* out_;
  std::size_t size_ = 0;
};

// Checks every count against the bytes that are left, before anything is allocated for it.
class ByteReader {
 public:
  explicit ByteReader(std::string_view bytes) : left_(bytes) {}

  bool at_end() const { return left_.empty(); }

  std::string_view take(std::size_t bytes) {
    require(bytes <= left_.size(), "a field runs past the end");
    const std::string_view taken = left_.substr(0, bytes);
    left_.remove_prefix(bytes);
    return taken;
  }

  template <class Number>
  Number get() {
    Number value{};
    const std::string_view bytes = take(sizeof value);
    std::memcpy(&value, bytes.data(), bytes.size());
    return value;
  }

  bool flag() {
    const auto byte = get<std::uint8_t>();
    require(byte <= 1, "a flag is neither 0 nor 1");
    return byte == 1;
  }

  // The length of a list whose items each take at least `item_bytes`.
  template <class Count = std::uint64_t>
  std::size_t count(std::size_t item_bytes) {
    const auto length = get<Count>();
    require(length <= left_.size() / item_bytes, "a list is longer than the file");
    return length;
  }

  // The numbers of a list or a table, borrowed.
  NumberArray numbers(char kind, std::size_t item_bytes, bool is_table) {
    NumberArray array{kind, item_bytes};
    if (!is_table) {
      array.rows = count(item_bytes);
    } else {
      array.rows = get<std::uint64_t>();
      require(array.rows <= kMaxRows, "a table has too many rows");
      array.width = count(std::max<std::size_t>(array.rows, 1) * item_bytes);
    }
    array.data = take(array.size() * item_bytes).data();
    return array;
  }

 private:
  std::string_view left_;
};

}  // namespace lpdcs
