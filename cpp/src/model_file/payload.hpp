// A model file's payload is one Value. docs/model-file.md describes its bytes and its fields.
#pragma once

#include "lpdcs/value.hpp"
#include "model_file/bytes.hpp"

namespace lpdcs {

void write_payload(ByteWriter& writer, const Value& value);

// The arrays of the result point into `bytes`.
Value read_payload(std::string_view bytes);

// The same for the payload of a version 1 file.
Value translate_version_1(std::string_view bytes);

}  // namespace lpdcs
