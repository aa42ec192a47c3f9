// Turns a file that starts with `#pragma expand` into plain PTX. docs/preprocessor.md has the language.
#pragma once

#include <functional>
#include <map>

#include "ptxkit/diagnostics/source.h"

namespace ptxkit::preprocessor {

inline constexpr std::size_t kMaxTokens = std::size_t{1} << 22;  ///< Read and made, in all.
inline constexpr std::size_t kMaxUses = std::size_t{1} << 18;    ///< Of macros, loop bodies and includes.
inline constexpr std::size_t kMaxBytes = std::size_t{64} << 20;  ///< Of the output, and of each file.
inline constexpr unsigned kMaxDepth = 200;                       ///< Of blocks, uses and brackets together.

/// Values by name, as text.
using Settings = std::map<std::string, std::string, std::less<>>;

/// Throws an Error for anything but a regular file, since a device or a pipe might never end.
std::string read_included_file(const std::filesystem::path& path);

struct Options {
  Settings settings = {};  ///< They replace the values of constants and of marked literals.
  std::function<std::string(const std::filesystem::path&)> read = read_included_file;
};

struct Expanded {
  SourceFile source;  ///< Its places are those of the files as written. After an error, it is the input.
  std::vector<Diagnostic> errors = {};  ///< Expansion ends at the first.
  Settings constants = {};              ///< Those at file scope.

  /// The files that it was made of, the first being the input.
  [[nodiscard]] std::vector<const SourceFile*> files() const;
};

/// A file without the pragma comes back as it is, but for its marks. Includes are found from the file's name. Throws an
/// Error for a setting that is malformed or that nothing uses.
Expanded expand(SourceFile file, const Options& options = {});

/// Adds NAME=VALUE. Throws an Error for any other text.
void add_setting(Settings& settings, std::string_view text);

}  // namespace ptxkit::preprocessor
