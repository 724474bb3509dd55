// What surrounds a model's bytes: magic, version and length before them, and a checksum after.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>

namespace lpdcs {

inline constexpr std::size_t kHeaderBytes = 20;
inline constexpr std::size_t kChecksumBytes = 4;

// The header, with room reserved for all that follows.
std::string open_envelope(std::size_t payload_bytes);
void seal_envelope(std::string& bytes);

// Throws unless a file of `total_bytes` that starts with `start` is a whole model we can read.
// Returns its version.
std::uint32_t check_header(std::string_view start, std::uint64_t total_bytes);

struct Contents {
  std::uint32_t version;
  std::string_view payload;
};

// Checks the header and the checksum.
Contents contents_of(std::string_view bytes);

}  // namespace lpdcs
