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
  std::vector<std::string> problems;  ///< Folders that could not be searched or held no PTX.
};

/// Replaces each folder by the `*.ptx` files below it, sorted. No file is listed twice.
Inputs find_inputs(std::span<const std::filesystem::path> paths);

/// The outcome for a `.ptx` file, for one module of a binary, or for a file that could not be opened.
struct FileResult {
  Result result;
  std::string problem;  ///< Why it could not be linted, if it could not.
  std::filesystem::path file;
  bool is_in_binary = false;
  bool is_excluded = false;
  std::size_t total = 0;  ///< How many results there will be.
};

/// Lints PTX files and the PTX in binaries on up to `jobs` threads, and calls `deliver` for each, in order, never from
/// two threads at once. Each is configured by `config`, or else by its nearest ptxlint.toml.
void lint_files(std::span<const std::filesystem::path> files, const Options& options,
                const std::optional<std::filesystem::path>& config, unsigned jobs,
                const std::function<void(FileResult)>& deliver);

}  // namespace ptxkit::lint
