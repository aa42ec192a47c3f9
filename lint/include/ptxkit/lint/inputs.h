// Linting many files.
#pragma once

#include <filesystem>
#include <functional>
#include <span>
#include <string>
#include <vector>

#include "ptxkit/lint/lint.h"

namespace ptxkit::lint {

struct Inputs {
  std::vector<std::filesystem::path> files;
  std::vector<std::string> problems;            ///< Folders that could not be searched or held no PTX.
  std::vector<std::string> remarks;             ///< What a search skipped, and why.
  std::vector<std::filesystem::path> binaries;  ///< Libraries and objects that a search passed by.
};

/// Replaces each folder by the `*.ptx` files below it, sorted, and then those in the folders that it links to.
/// No file is listed twice. `with_includes` also takes `*.ptx.inc`.
Inputs find_inputs(std::span<const std::filesystem::path> paths, bool with_includes = false);

struct FileResult {
  enum class Kind : std::uint8_t { File, Module, Excluded, Config };

  Result result;
  std::string problem;               ///< Why it could not be linted, if it could not.
  std::vector<std::string> remarks;  ///< What else the user should know.
  std::filesystem::path file;
  Kind kind = Kind::File;
  std::size_t total = 0;               ///< How many files and modules there are.
  std::vector<std::string> functions;  ///< Those that it defines.
};

/// Lints PTX files and the PTX in binaries on up to `jobs` threads, and calls `deliver` for each, in order, never from
/// two threads at once. Each is configured by `config`, or else by its nearest ptxlint.toml.
void lint_files(std::span<const std::filesystem::path> files, const Options& options,
                const std::optional<std::filesystem::path>& config, unsigned jobs,
                const std::function<void(FileResult)>& deliver);

}  // namespace ptxkit::lint
