// Finding the module and the kernel that a command line means.
#pragma once

#include <optional>
#include <span>

#include "ptxkit/binaries/binary.h"
#include "ptxkit/diagnostics/source.h"
#include "ptxkit/loader/device.h"
#include "ptxkit/preprocessor/expand.h"

namespace ptxkit::harness {

/// Each field that is set narrows the choice.
struct ModuleChoice {
  std::string module;  ///< A name, a pattern for names, or "#N".
  std::string entry;   ///< As for `symbol_meant`.
  std::optional<DeviceInfo> device;
};

/// The kernel that `entry` names: by its symbol, or demangled, with or without parameters and template arguments.
/// Empty if there is none. Throws an Error that lists the candidates if there are several.
std::string_view symbol_meant(std::string_view entry, std::span<const std::string_view> symbols);

/// Those of a binary's distinct modules that `name` stands for, or all if it is empty. Throws an Error for none.
std::vector<const binaries::Module*> modules_named(const binaries::Binary& binary, const std::string& name);

/// A PTX file, or the one module of a binary that fits the choice. Throws an Error if none does, or several do.
preprocessor::Expanded read_module(const std::filesystem::path& path, const ModuleChoice& choice);

}  // namespace ptxkit::harness
