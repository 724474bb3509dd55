#include "arrow.hpp"

#include <cstring>
#include <deque>

namespace lpdcs::python {
namespace {

// The three layouts that Arrow's C interface fixes.
struct ArrowSchema {
  const char* format;
  const char* name;
  const char* metadata;
  std::int64_t flags;
  std::int64_t child_count;
  ArrowSchema** children;
  ArrowSchema* dictionary;
  void (*release)(ArrowSchema*);
  void* private_data;
};

struct ArrowArray {
  std::int64_t length;
  std::int64_t null_count;
  std::int64_t offset;
  std::int64_t buffer_count;
  std::int64_t child_count;
  const void** buffers;
  ArrowArray** children;
  ArrowArray* dictionary;
  void (*release)(ArrowArray*);
  void* private_data;
};

struct ArrowStream {
  int (*get_schema)(ArrowStream*, ArrowSchema*);
  int (*get_next)(ArrowStream*, ArrowArray*);
  const char* (*get_last_error)(ArrowStream*);
  void (*release)(ArrowStream*);
  void* private_data;
};

template <class Exported>
struct Owned : Exported {
  Owned() : Exported() {}
  Owned(const Owned&) = delete;
  Owned& operator=(const Owned&) = delete;
  ~Owned() {
    if (this->release != nullptr) this->release(this);
  }
};

template <class T>
T item(const ArrowArray& array, std::int64_t buffer, std::int64_t at) {
  T value;
  std::memcpy(&value, static_cast<const char*>(array.buffers[buffer]) + (at * sizeof(T)),
              sizeof(T));
  return value;
}

// `at` includes the array's offset, here and below.
bool is_null(const ArrowArray& array, std::int64_t at) {
  return array.buffers[0] != nullptr &&
         ((item<std::uint8_t>(array, 0, at / 8) >> (at % 8)) & 1) == 0;
}

template <class Offset>
Cell text_between_offsets(const ArrowArray& array, std::int64_t at) {
  const auto begin = item<Offset>(array, 1, at);
  return std::string_view(static_cast<const char*>(array.buffers[2]) + begin,
                          item<Offset>(array, 1, at + 1) - begin);
}

// A view is four words: the length, then the text if it fits, or a prefix, a buffer and an offset.
Cell text_of_view(const ArrowArray& array, std::int64_t at) {
  constexpr std::int32_t kInlineBytes = 12;
  const auto word = [&](int place) { return item<std::int32_t>(array, 1, (4 * at) + place); };
  const char* text = word(0) <= kInlineBytes
                         ? static_cast<const char*>(array.buffers[1]) + (16 * at) + 4
                         : static_cast<const char*>(array.buffers[2 + word(2)]) + word(3);
  return std::string_view(text, word(0));
}

using TextAt = Cell (*)(const ArrowArray&, std::int64_t);
using IndexAt = std::int64_t (*)(const ArrowArray&, std::int64_t);

TextAt text_reader(std::string_view format) {
  if (format == "u") return text_between_offsets<std::int32_t>;
  if (format == "U") return text_between_offsets<std::int64_t>;
  return format == "vu" ? text_of_view : nullptr;
}

// Indices are never negative, so their sign does not matter.
IndexAt index_reader(std::string_view format) {
  const auto of = []<class Index>(Index /*tag*/) -> IndexAt {
    return [](const ArrowArray& array, std::int64_t at) {
      return static_cast<std::int64_t>(item<Index>(array, 1, at));
    };
  };
  if (format == "c" || format == "C") return of(std::uint8_t{});
  if (format == "s" || format == "S") return of(std::uint16_t{});
  return format == "i" || format == "I" ? of(std::uint32_t{}) : of(std::uint64_t{});
}

void read_chunk(const ArrowArray& chunk, TextAt text_at, IndexAt index_at, Cell* cells) {
  const ArrowArray& texts = index_at != nullptr ? *chunk.dictionary : chunk;
  for (std::int64_t row = 0; row < chunk.length; ++row) {
    std::int64_t at = chunk.offset + row;
    cells[row] = Cell();
    if (is_null(chunk, at)) continue;
    if (index_at != nullptr) {
      at = index_at(chunk, at);
      if (at < 0 || at >= texts.length) throw std::invalid_argument("X has a damaged category");
      at += texts.offset;
      if (is_null(texts, at)) continue;
    }
    cells[row] = text_at(texts, at);
  }
}

}  // namespace

std::shared_ptr<void> read_arrow_text(const py::capsule& capsule, std::span<Cell> cells) {
  auto* stream =
      static_cast<ArrowStream*>(PyCapsule_GetPointer(capsule.ptr(), "arrow_array_stream"));
  if (stream == nullptr) throw py::error_already_set();
  const auto check = [](bool holds) {
    if (!holds) throw std::invalid_argument("a column of X could not be read through Arrow");
  };
  Owned<ArrowSchema> schema;
  check(stream->release != nullptr && stream->get_schema(stream, &schema) == 0);
  const TextAt text_at = text_reader(schema.dictionary ? schema.dictionary->format : schema.format);
  if (text_at == nullptr) return nullptr;
  const IndexAt index_at = schema.dictionary ? index_reader(schema.format) : nullptr;

  const auto chunks = std::make_shared<std::deque<Owned<ArrowArray>>>();
  while (true) {
    ArrowArray& chunk = chunks->emplace_back();
    check(stream->get_next(stream, &chunk) == 0);
    if (chunk.release == nullptr) break;
    check(chunk.length <= std::ssize(cells));
    read_chunk(chunk, text_at, index_at, cells.data());
    cells = cells.subspan(chunk.length);
  }
  check(cells.empty());
  return chunks;
}

}  // namespace lpdcs::python
