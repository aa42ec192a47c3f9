// Reading from bytes that may say anything about themselves.
#pragma once

#include <fmt/format.h>

#include <bit>
#include <cstdint>
#include <cstring>
#include <string_view>

#include "ptxkit/support/error.h"

namespace ptxkit::binaries {

static_assert(std::endian::native == std::endian::little, "fatbins are read as they lie in memory");

/// Why some bytes cannot be read. Binary adds the file's name.
class Unreadable : public Error {
 public:
  using Error::Error;
};

inline std::string_view bytes_at(std::string_view bytes, std::uint64_t offset, std::uint64_t size,
                                 std::string_view what) {
  if (offset > bytes.size() || size > bytes.size() - offset) throw Unreadable(fmt::format("{} is cut short", what));
  return bytes.substr(offset, size);
}

template <typename Record>
Record record_at(std::string_view bytes, std::uint64_t offset, std::string_view what) {
  Record record;
  std::memcpy(&record, bytes_at(bytes, offset, sizeof record, what).data(), sizeof record);
  return record;
}

inline std::string_view up_to_nul(std::string_view text) { return text.substr(0, text.find('\0')); }

}  // namespace ptxkit::binaries
