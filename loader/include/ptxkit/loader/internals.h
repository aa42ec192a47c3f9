// For ptxkit's own tools, which learn a kernel's parameters only when they run. Not part of the stable interface.
#pragma once

#include "ptxkit/lint/lint.h"
#include "ptxkit/loader/device.h"

namespace ptxkit::detail {

struct Internals {
  static const lint::CheckedFile& file_of(const VerifiedModule& module) { return *module.file_; }
  /// As ptxkit::verify, with all that the linter can be told. An error calls the module `label`.
  static VerifiedModule verify(SourceFile source, lint::Options options, std::string_view label);
  /// No signature is checked.
  static std::shared_ptr<LoadedKernel> kernel_of(const Module& module, const isa::Function& function);
};

/// Throws an Error that suggests a name.
const isa::Function& kernel_named(const lint::CheckedFile& file, std::string_view name);

/// An Error with a diagnostic that points into the module.
Error error_at(const lint::CheckedFile& file, Span span, const std::string& message, std::string_view rule,
               std::string label);

}  // namespace ptxkit::detail
