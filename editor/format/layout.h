#pragma once

#include <string>

#include "written/written_file.h"

namespace ptxkit::editor {

enum class Fence : std::uint8_t { None, Off, On };

/// What a comment such as `// ptxkit: fmt off` says.
Fence fence_in(std::string_view comment);

/// The whole file in the one style. What lies between fences takes no part in the alignment of the rest.
std::string lay_out(const WrittenFile& file, std::string_view line_end);

}  // namespace ptxkit::editor
