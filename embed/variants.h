// PTX has no named constants, so a file marks its literals, `128 /*=N*/`, and lists other values: `// variant: N=64`.
#pragma once

#include "ptxkit/diagnostics/source.h"

namespace ptxkit::embed {

struct Variant {
  std::string name;  ///< Every mark's value, in the order of the marks' names: "A=16 N=64".
  std::string text;
};

/// The file as it stands, then one for each `// variant:` line. Throws an Error that points at a mistake.
std::vector<Variant> variants_of(const SourceFile& source);

}  // namespace ptxkit::embed
