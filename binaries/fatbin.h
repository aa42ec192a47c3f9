// A fatbin holds one translation unit's code in several forms, an entry for each. NVIDIA does not publish the layout:
// it is read off what `fatbinary` writes, and the tests hold it to cuobjdump.
#pragma once

#include <functional>

#include "ptxkit/binaries/binary.h"

namespace ptxkit::binaries {

inline constexpr std::string_view kFatbinMagic = "\x50\xed\x55\xba";

enum class EntryKind : std::uint16_t {
  Ptx = 1,
  Elf = 2,
  OldCubin = 4,
  LtoIr = 8,
  OtherElf = 16,
  Index = 32,
  RelocatablePtx = 64,
  TileIr = 128,
  Concatenated = 256,
};

struct Entry {
  EntryKind kind{};  ///< It may be none of those above, and is never Concatenated.
  Module module;     ///< It lacks its name and number. For other kinds than PTX it has only its bytes.
};

/// Calls `visit` for each of the fatbins that lie one after another in `bytes`. Throws Unreadable or LimitExceeded.
void for_each_fatbin(std::string_view bytes, const std::function<void(std::vector<Entry>)>& visit);

}  // namespace ptxkit::binaries
