// The PTX in shared libraries, archives, objects, executables and fatbins, by way of cuobjdump.
#pragma once

#include "ptxkit/lint/inputs.h"
#include "ptxkit/support/temporary_folder.h"

namespace ptxkit::lint {

/// The most PTX that one binary may unpack to.
inline constexpr std::uint64_t kMaxUnpackedBytes = std::uint64_t{8} << 30;

struct PackedModule {
  std::string name;  ///< Such as "k.cu@sm_80".
  std::optional<isa::Target> target;
  Build build;
  std::filesystem::path text;
};

struct Binary {
  TemporaryFolder folder;  ///< Holds the modules' texts.
  std::vector<PackedModule> modules;
  std::set<std::string> members_without_ptx;  ///< Those of an archive that hold only machine code.
};

/// Gives at least one module, or throws an Error that says why not. Past a limit, that error has a diagnostic.
std::shared_ptr<const Binary> unpack(const std::filesystem::path& path, std::chrono::milliseconds timeout);

}  // namespace ptxkit::lint
