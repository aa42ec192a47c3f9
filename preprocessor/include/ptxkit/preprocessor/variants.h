// A comment such as `// variant: N=64` gives other values to a file's constants, or to its marked literals: `128
// /*=N*/`.
#pragma once

#include "ptxkit/preprocessor/expand.h"

namespace ptxkit::preprocessor {

struct Variant {
  std::string name;  ///< The values of all marks and of the constants that any variant sets, by name: "A=16 N=64".
  Expanded file;
};

/// The file as it stands, then one for each `// variant:` line. Throws an Error that points at a mistake.
std::vector<Variant> variants_of(const SourceFile& source);

}  // namespace ptxkit::preprocessor
