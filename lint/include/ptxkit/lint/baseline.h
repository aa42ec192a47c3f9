// The findings that a project has accepted, and its kernels' resources at that time.
#pragma once

#include "ptxkit/lint/inputs.h"

namespace ptxkit::lint {

struct Baseline {
  struct Finding {
    std::string file;
    std::string function;
    std::string rule;
    detail::Identity identity;
    std::string parameters;  ///< Of the function. An entry without them stands for any overload.
  };
  struct Kernel {
    std::string file;
    Usage usage;
    std::string parameters;
  };

  std::filesystem::path path;
  std::vector<Finding> findings;
  std::vector<Kernel> kernels;
};

/// What has changed since a baseline.
struct Comparison {
  struct Change {
    std::string file;
    std::optional<Usage> before;
    std::optional<Usage> after;
  };

  std::size_t known = 0;         ///< Findings that it has.
  std::size_t gone = 0;          ///< Its findings, in the files that were linted, that no longer occur.
  std::vector<Change> changes;   ///< The kernels that came, went or changed.
  bool mixes_estimates = false;  ///< Some kernel's figures are from ptxas on one side only.
};

/// The baseline of these results, to be kept at `path`. Errors and notes are no part of one.
Baseline baseline_of(std::span<const FileResult> results, const std::filesystem::path& path);

/// Removes from the results the findings that the baseline has.
Comparison subtract(const Baseline& baseline, std::span<FileResult> results);

extern const FileKind kBaselineFile;

/// Both throw an Error that names the cause.
Baseline read_baseline(const std::filesystem::path& path);
void write_baseline(const Baseline& baseline);

}  // namespace ptxkit::lint
