// C++ names for files and kernels.
#pragma once

#include <filesystem>
#include <string>
#include <string_view>

namespace ptxkit::embed {

/// Replaces what may not be in an identifier by `_`, and adds one before a digit or after a reserved word.
std::string identifier_for(std::string_view name);

/// `ptx::kernels::saxpy` for kernels/saxpy.ptx.
std::string namespace_for(const std::filesystem::path& file);

}  // namespace ptxkit::embed
