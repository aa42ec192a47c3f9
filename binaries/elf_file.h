#pragma once

#include <string_view>
#include <vector>

namespace ptxkit::binaries {

inline constexpr std::string_view kElfMagic = "\177ELF";

struct ElfFile {
  bool is_cubin = false;
  /// `.nv_fatbin` and, with -rdc, `__nv_relfatbin`, in the order of the file. Each holds any number of fatbins.
  std::vector<std::string_view> fatbin_sections;
};

/// Throws Unreadable.
ElfFile read_elf(std::string_view bytes);

}  // namespace ptxkit::binaries
