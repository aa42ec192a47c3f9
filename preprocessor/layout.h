#pragma once

#include "ptxkit/diagnostics/source_map.h"
#include "word.h"

namespace ptxkit::preprocessor {

/// Keeps the author's lines and spaces, indents by scope, and wraps long lists. Adds a piece to the map for each word.
std::string lay_out(Words words, SourceMap& map);

}  // namespace ptxkit::preprocessor
