#pragma once

#include <filesystem>
#include <memory>
#include <span>
#include <string>
#include <vector>

#include "ptxkit/lint/levels.h"
#include "ptxkit/loader/errors.h"

namespace ptxkit {

namespace lint {
class CheckedFile;
}
namespace detail {
struct Internals;
}

struct VerifyOptions {
  std::vector<LevelSetting> levels;  ///< As ptxlint's -A, -W, -D and -F, in order. No ptxlint.toml is read.
  bool use_ptxas = false;            ///< If it is found. It makes spills and stack frames exact, and takes far longer.
  std::string name = "<string>";     ///< What diagnostics call a text given to `verify`.
};

/// PTX that has passed verification. Nothing else can be loaded. Copies are cheap.
class VerifiedModule {
 public:
  [[nodiscard]] const std::string& name() const;
  [[nodiscard]] std::string_view text() const;
  /// The warnings and notes.
  [[nodiscard]] const std::vector<Diagnostic>& diagnostics() const { return *diagnostics_; }
  /// 32 hex digits that depend on the tokens alone, not on comments, layout, the machine or ptxkit's version.
  [[nodiscard]] std::string hash() const;

 private:
  friend class Device;
  friend struct detail::Internals;

  VerifiedModule(std::shared_ptr<const lint::CheckedFile> file, std::vector<Diagnostic> diagnostics);

  std::shared_ptr<const lint::CheckedFile> file_;
  std::shared_ptr<const std::vector<Diagnostic>> diagnostics_;
};

/// Both throw a VerifyError for invalid PTX, an unresolved .extern, or a denied finding that is not an estimate.
VerifiedModule verify(std::string text, const VerifyOptions& options = {});
VerifiedModule verify_file(const std::filesystem::path& path, VerifyOptions options = {});

struct LinkInput {
  std::string name;  ///< What diagnostics call it.
  std::string text;
};

/// Joins modules that use each other's `.visible` names, as `nvcc -rdc` makes them, and verifies the whole.
/// Throws as `verify` does, and an Error for a name that is defined twice.
VerifiedModule link(std::span<const LinkInput> inputs, const VerifyOptions& options = {});

}  // namespace ptxkit
