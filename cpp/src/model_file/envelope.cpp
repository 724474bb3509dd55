#include "model_file/envelope.hpp"

#include <array>

#include "model_file/bytes.hpp"

namespace lpdcs {
namespace {

// The line ends and the high byte show up a transfer in text mode.
constexpr std::string_view kMagic = "\x89LPDCS\r\n";
constexpr std::uint32_t kVersion = 2;

constexpr std::size_t kSlices = 16;
constexpr auto kCrcTables = [] {
  std::array<std::array<std::uint32_t, 256>, kSlices> tables{};
  for (std::uint32_t byte = 0; byte < 256; ++byte) {
    std::uint32_t crc = byte;
    for (auto& table : tables) {
      for (int bit = 0; bit < 8; ++bit) crc = (crc >> 1) ^ ((crc & 1) * 0xedb88320);
      table[byte] = crc;
    }
  }
  return tables;
}();

// The CRC-32 of zlib, sixteen bytes at a time.
std::uint32_t crc32(std::string_view bytes) {
  std::uint32_t crc = ~std::uint32_t{0};
  for (; bytes.size() >= kSlices; bytes.remove_prefix(kSlices)) {
    std::uint32_t next = 0;
    for (std::size_t i = kSlices; i-- > 0;) {
      const auto byte = static_cast<std::uint8_t>(bytes[i] ^ (i < 4 ? crc >> (8 * i) : 0));
      next ^= kCrcTables[kSlices - 1 - i][byte];
    }
    crc = next;
  }
  for (const char byte : bytes) {
    crc = (crc >> 8) ^ kCrcTables[0][static_cast<std::uint8_t>(crc ^ byte)];
  }
  return ~crc;
}

}  // namespace

std::string open_envelope(std::size_t payload_bytes) {
  std::string bytes(kMagic);
  bytes.reserve(kHeaderBytes + payload_bytes + kChecksumBytes);
  ByteWriter writer(&bytes);
  writer.put(kVersion);
  writer.put(std::uint64_t{payload_bytes});
  return bytes;
}

void seal_envelope(std::string& bytes) { ByteWriter(&bytes).put(crc32(bytes)); }

std::uint32_t check_header(std::string_view start, std::uint64_t total_bytes) {
  require(!start.empty(), "this is not an lpdcs model file: it is empty");
  require(start.starts_with(kMagic) || kMagic.starts_with(start),
          "this is not an lpdcs model file");
  require(start.size() >= kHeaderBytes && total_bytes >= kHeaderBytes + kChecksumBytes,
          "the model file is truncated");
  ByteReader reader(start.substr(kMagic.size()));
  const auto version = reader.get<std::uint32_t>();
  require(version <= kVersion, "the model file has format version ", version,
          ", which is newer than version ", kVersion, " of this lpdcs; upgrade lpdcs");
  require(version >= 1, "the model file is damaged: its format version is 0");
  const auto promised = reader.get<std::uint64_t>();
  const std::uint64_t present = total_bytes - kHeaderBytes - kChecksumBytes;
  require(promised <= present, "the model file is truncated: it holds ", present, " of ", promised,
          " bytes");
  require(promised == present, "the model file is damaged: it is longer than its header says");
  return version;
}

Contents contents_of(std::string_view bytes) {
  const std::uint32_t version = check_header(bytes, bytes.size());
  const std::string_view covered = bytes.substr(0, bytes.size() - kChecksumBytes);
  require(ByteReader(bytes.substr(covered.size())).get<std::uint32_t>() == crc32(covered),
          "the model file is damaged: its checksum does not match");
  return {version, covered.substr(kHeaderBytes)};
}

}  // namespace lpdcs
