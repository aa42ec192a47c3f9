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

struct FileResult {
  Result result;
  std::string problem;  ///< Why the file could not be linted, if it could not.
};

/// Lints on up to `jobs` threads and calls `deliver` once for each file, in order, never from two threads at once.
/// The levels of `config`, or else of each file's nearest ptxlint.toml, go before those of `options`.
void lint_files(std::span<const std::filesystem::path> files, const Options& options,
                const std::optional<std::filesystem::path>& config, unsigned jobs,
                const std::function<void(FileResult)>& deliver);

}  // namespace ptxkit::lint
