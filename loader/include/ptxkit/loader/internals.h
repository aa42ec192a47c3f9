// For ptxkit's own tools, which learn a kernel's parameters only when they run. Not part of the stable interface.
#pragma once

#include "ptxkit/emulator/machine.h"
#include "ptxkit/lint/lint.h"
#include "ptxkit/loader/device.h"

namespace ptxkit::detail {

struct Internals {
  static const lint::CheckedFile& file_of(const VerifiedModule& module) { return *module.file_; }
  /// As ptxkit::verify, with all that the linter can be told. An error calls the module `label`.
  static VerifiedModule verify(SourceFile source, lint::Options options, std::string_view label);
  static VerifiedModule verify(const std::shared_ptr<const lint::CheckedFile>& file, lint::Options options,
                               std::string_view label);
  /// Checks the module as a driver's compiler does, and runs no rule. It may name functions of the device runtime.
  static VerifiedModule verify_as_driver(SourceFile source);
  /// The text that `link` verifies.
  static std::string link(std::span<const LinkInput> inputs);
  /// Of an emulator.
  static void configure(const Device& device, const emulator::DriverSettings& settings);
  /// An emulator that claims all the multiprocessors of an H100.
  static Device surveying_cpu(const emulator::Survey& survey);
  static const isa::Function& function_of(const UntypedKernel& kernel);
  /// Throws what a launch of this shape would.
  static void check_launch(const UntypedKernel& kernel, const LaunchConfig& config);
  /// Loads the module for this one of its kernels. No signature is checked.
  static std::shared_ptr<LoadedKernel> load_kernel(const Device& device, const VerifiedModule& module,
                                                   const isa::Function& kernel);
};

/// Throws an Error that suggests a name.
const isa::Function& kernel_named(const lint::CheckedFile& file, std::string_view name);

/// An Error with a diagnostic that points into the module.
Error error_at(const lint::CheckedFile& file, Span span, const std::string& message, std::string_view rule,
               std::string label);

}  // namespace ptxkit::detail
