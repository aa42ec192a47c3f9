#pragma once

#include "ptxkit/diagnostics/reporter.h"
#include "ptxkit/parser/tree.h"

namespace ptxkit::syntax {

/// How deep blocks, and brackets in one expression, may nest.
inline constexpr unsigned kMaxNesting = 256;
/// The most operators in one expression. With the above, it bounds the depth of every walk over the tree.
inline constexpr unsigned kMaxOperators = 1024;
/// The most names in `%r<N>`. They cost nothing here, but ptxas and the driver take 8 bytes for each.
inline constexpr unsigned kMaxRangeNames = 1 << 24;

/// Parses the reporter's file, which must outlive the tree. A statement with an error is kept, as Broken.
Tree parse(Reporter& reporter);

}  // namespace ptxkit::syntax
