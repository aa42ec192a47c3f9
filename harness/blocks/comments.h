#pragma once

#include <string>
#include <vector>

#include "ptxkit/diagnostics/source.h"

namespace ptxkit::harness {

/// `//` comments on consecutive lines.
struct CommentRun {
  Span span;
  Span marker;  ///< Its first `==` line; empty if it is no test.
};

struct Comments {
  std::vector<CommentRun> runs;
  /// The file with all but the words of its comments blanked, so that offsets stay those of the file.
  std::string words;
};

Comments find_comments(const SourceFile& source);

}  // namespace ptxkit::harness
