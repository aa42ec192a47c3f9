#pragma once

#include "ptxkit/isa/module.h"

namespace ptxkit::isa {

/// A module of its own, as pieces of the whole one's text.
struct Part {
  std::vector<std::string_view> kernels;  ///< Those it was made for. It also holds any kernel whose address they take.
  std::vector<Span> pieces;               ///< In order. Each statement comes with the comments above and beside it.
};

struct Split {
  std::vector<Part> parts;
  std::vector<Diagnostic> warnings;
};

/// Deals out the kernels of a valid module in order, `max_kernels` to a part, each with all that it reaches.
/// A module that fits into one gets no parts. Throws LimitExceeded.
Split split_module(const Module& module, std::size_t max_kernels);

/// A warning about what a split changes.
Diagnostic split_warning(const SourceFile& source, Span span, std::string message, std::string help = {});

}  // namespace ptxkit::isa
