#pragma once

#include <cstdio>

namespace ptxkit::editor {

/// Speaks the Language Server Protocol until the client leaves. Returns whether it asked for a shutdown first.
bool serve(std::FILE* input, std::FILE* output);

}  // namespace ptxkit::editor
