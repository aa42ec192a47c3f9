// Where each part of an expanded text was written.
#pragma once

#include <deque>

#include "ptxkit/diagnostics/source.h"

namespace ptxkit {

struct SourceMap {
  /// One reading of some text: of a macro's body, a loop's, or an included file. The first is that of the input.
  struct Use {
    const SourceFile* file = nullptr;  ///< That has the text.
    std::uint32_t parent = 0;
    Span span;               ///< What asked for it, in the parent's file.
    std::uint32_t site = 0;  ///< The first use that differs from this one only in the trips of loops.
    std::string what;
  };
  struct Piece {
    Span made;
    Span written;
    std::uint32_t use;
  };

  std::deque<SourceFile> files;  ///< The first is the input.
  std::vector<Use> uses;
  std::vector<Piece> pieces;  ///< In the order of the text.

  /// Narrowed or widened to the span.
  [[nodiscard]] Piece piece_for(Span made) const;
  [[nodiscard]] Place place(std::uint32_t use, Span written) const;
};

}  // namespace ptxkit
