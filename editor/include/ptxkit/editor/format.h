#pragma once

#include <string>
#include <vector>

#include "ptxkit/diagnostics/source.h"

namespace ptxkit::editor {

struct Formatted {
  std::string text;                     ///< After an error, the text as it was.
  std::vector<Diagnostic> errors = {};  ///< Of syntax.
};

/// Lays a file out in the one style. Only white space changes. A name that ends in `.inc` stands for `#pragma expand`.
Formatted format(const SourceFile& source);

}  // namespace ptxkit::editor
