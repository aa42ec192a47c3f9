#include "unpack.h"

#include <lz4.h>
#include <zstd.h>

#include "bytes.h"
#include "ptxkit/support/pages.h"

namespace ptxkit::binaries {
namespace {

constexpr std::uint64_t kBestLz4Ratio = 255;
constexpr std::uint64_t kBestZstdRatio = 32 << 10;  // A block of 128 KiB takes at least 4 bytes.

std::string room_for(const Payload& payload, std::uint64_t best_ratio) {
  if (payload.unpacked_size > payload.bytes.size() * best_ratio)
    throw Unreadable("it is too short for the size that it claims");
  std::string text;
  reserve_pages(text, payload.unpacked_size);
  text.resize(payload.unpacked_size);
  return text;
}

std::string from_lz4(const Payload& payload) {
  std::string text = room_for(payload, kBestLz4Ratio);
  const auto size = static_cast<int>(text.size());
  if (payload.bytes.size() > LZ4_MAX_INPUT_SIZE ||
      LZ4_decompress_safe(payload.bytes.data(), text.data(), static_cast<int>(payload.bytes.size()), size) != size)
    throw Unreadable("its LZ4 data is damaged");
  return text;
}

std::string from_zstd(const Payload& payload) {
  std::string text = room_for(payload, kBestZstdRatio);
  const std::size_t size = ZSTD_decompress(text.data(), text.size(), payload.bytes.data(), payload.bytes.size());
  if (size != text.size()) {
    throw Unreadable(fmt::format("its zstd data is damaged ({})",
                                 ZSTD_isError(size) != 0 ? ZSTD_getErrorName(size) : "it ends early"));
  }
  return text;
}

}  // namespace

std::string unpack_bytes(const Module& module) {
  const auto part_of = [&](std::string_view whole) { return bytes_at(whole, module.offset, module.size, "it"); };
  std::string whole;
  switch (module.payload.encoding) {
    case Payload::Encoding::Plain: return std::string(part_of(module.payload.bytes));
    case Payload::Encoding::Lz4: whole = from_lz4(module.payload); break;
    case Payload::Encoding::Zstd: whole = from_zstd(module.payload); break;
    case Payload::Encoding::UnknownCompression: throw Unreadable("it is compressed in a way that ptxkit does not know");
    case Payload::Encoding::Obfuscated: throw Unreadable("it is obfuscated");
  }
  if (const std::string_view part = part_of(whole); part.size() != whole.size()) return std::string(part);
  return whole;
}

std::string unpack(const Module& module) {
  std::string text = unpack_bytes(module);
  // Only the padding goes. A NUL within the text is for the lexer to report.
  text.resize(text.find_last_not_of('\0') + 1);
  return text;
}

}  // namespace ptxkit::binaries
