#pragma once

#include <string_view>
#include <vector>

namespace ptxkit::binaries {

inline constexpr std::string_view kElfMagic = "\177ELF";

struct ElfFile {
  bool is_cubin = false;
  /// `.nv_fatbin` and then, with -rdc, `__nv_relfatbin`: the order in which cuobjdump numbers their modules.
  /// Each holds any number of fatbins.
  std::vector<std::string_view> fatbin_sections;
};

/// Throws Unreadable.
ElfFile read_elf(std::string_view bytes);

}  // namespace ptxkit::binaries
