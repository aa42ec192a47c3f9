// ptxlint.toml
#pragma once

#include <filesystem>
#include <optional>
#include <vector>

#include "ptxkit/diagnostics/source.h"
#include "ptxkit/isa/target.h"
#include "ptxkit/lint/levels.h"
#include "ptxkit/lint/usage.h"

namespace ptxkit::lint {

using Patterns = std::vector<std::string>;

/// What a table applies to. An empty list means all.
struct Scope {
  Patterns paths;
  Patterns kernels;
  std::uint32_t line = 0;  ///< Of its table.
};

struct Override {
  Scope scope;
  std::vector<LevelSetting> levels;
};

struct Budget {
  Scope scope;
  Patterns gpus;
  std::array<std::optional<std::uint64_t>, kMeasures.size()> most;
};

/// How kernels are launched, where their directives do not say.
struct Launch {
  Scope scope;
  std::optional<std::array<std::uint32_t, 3>> block, cluster;
  std::optional<std::uint64_t> shared_bytes;  ///< Dynamic.
};

/// Findings that are kept quiet unless they are asked for.
struct Extras {
  bool toolkit_headers = false;   ///< Those whose source lies wholly there.
  bool double_templates = false;  ///< Double precision in a function that has `double` as a template argument.
};

struct Config {
  std::optional<SourceFile> source;
  std::filesystem::path folder;  ///< Absolute. Paths are matched from here.
  Patterns excludes;
  std::vector<LevelSetting> levels;
  std::vector<Override> overrides;
  std::vector<Budget> budgets;
  std::vector<Launch> launches;
  Extras extras;

  /// Whether a pattern names the file or a folder above it.
  [[nodiscard]] bool covers(const Patterns& patterns, const std::filesystem::path& file) const;
};

/// Whether a pattern fits a function's name: as in the PTX, demangled, or also without its template arguments.
bool names_function(const Patterns& patterns, std::string_view function);

/// Throws an Error that gives the line of a mistake.
Config read_config(const std::filesystem::path& path);
/// The nearest `ptxlint.toml` above a file.
std::optional<std::filesystem::path> find_config(const std::filesystem::path& file);

}  // namespace ptxkit::lint
