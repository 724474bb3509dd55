#include "model_file/payload.hpp"

namespace lpdcs {
namespace {

constexpr int kMaxDepth = 64;

// An absent field reads as empty, so an older reader meets only the fields that a model uses.
bool is_empty(const Value& value) {
  if (const auto* array = value.as<NumberArray>()) return array->rows == 0;
  if (const auto* list = value.as<Value::List>()) return list->empty();
  if (const auto* text = value.as<std::string>()) return text->empty();
  return value.as<std::monostate>() != nullptr;
}

struct Writer {
  ByteWriter& out;

  void count(std::size_t length) const {
    require(length <= UINT32_MAX, "a text or a list is too long for the model file");
    out.put(static_cast<std::uint32_t>(length));
  }

  void text(const std::string& characters) const {
    count(characters.size());
    out.append(characters.data(), characters.size());
  }

  void operator()(std::monostate /*nothing*/) const { out.put('N'); }
  void operator()(bool flag) const { out.put(flag ? 'T' : 'F'); }

  void operator()(std::int64_t integer) const {
    out.put('I');
    out.put(integer);
  }

  void operator()(double real) const {
    out.put('D');
    out.put(real);
  }

  void operator()(const std::string& characters) const {
    out.put('S');
    text(characters);
  }

  void operator()(const NumberArray& array) const {
    out.put(array.width ? 'M' : 'A');
    out.put(array.kind);
    out.put(static_cast<std::uint8_t>(array.item_bytes));
    out.put(std::uint64_t{array.rows});
    if (array.width) out.put(std::uint64_t{*array.width});
    out.append(array.data, array.size() * array.item_bytes);
  }

  void operator()(const Value::List& list) const {
    out.put('L');
    count(list.size());
    for (const Value& item : list) std::visit(*this, item.held);
  }

  void operator()(const Value::Fields& fields) const {
    out.put('R');
    count(std::count_if(fields.begin(), fields.end(),
                        [](const auto& field) { return !is_empty(field.value); }));
    for (const auto& [name, value] : fields) {
      if (is_empty(value)) continue;
      text(name);
      std::visit(*this, value.held);
    }
  }
};

std::string read_text(ByteReader& in) { return std::string(in.take(in.count<std::uint32_t>(1))); }

NumberArray read_numbers(ByteReader& in, bool is_table) {
  const auto kind = in.get<char>();
  const auto item_bytes = in.get<std::uint8_t>();
  require(std::has_single_bit(item_bytes) && item_bytes <= 8, "an array's type is unknown");
  return in.numbers(kind, item_bytes, is_table);
}

Value read_value(ByteReader& in, int depth) {
  require(depth < kMaxDepth, "its records are nested too deeply");
  switch (const auto tag = in.get<char>()) {
    case 'N':
      return {};
    case 'T':
    case 'F':
      return tag == 'T';
    case 'I':
      return in.get<std::int64_t>();
    case 'D':
      return in.get<double>();
    case 'S':
      return read_text(in);
    case 'A':
    case 'M':
      return read_numbers(in, tag == 'M');
    case 'L': {
      Value::List list;
      for (std::size_t left = in.count<std::uint32_t>(1); left > 0; --left) {
        list.push_back(read_value(in, depth + 1));
      }
      return list;
    }
    case 'R': {
      Value::Fields fields;
      for (std::size_t left = in.count<std::uint32_t>(1); left > 0; --left) {
        fields.push_back({read_text(in), read_value(in, depth + 1)});
      }
      return fields;
    }
    default:
      refuse("a value is of an unknown type");
  }
}

}  // namespace

void write_payload(ByteWriter& writer, const Value& value) {
  std::visit(Writer{writer}, value.held);
}

Value read_payload(std::string_view bytes) {
  ByteReader reader(bytes);
  Value value = read_value(reader, 0);
  require(reader.at_end(), "bytes follow the model");
  return value;
}

}  // namespace lpdcs
