#pragma once

#include <map>
#include <set>

#include "ptxkit/lint/baseline.h"

namespace ptxkit::lint {

/// The files of a run under the names that a baseline gives them, and which of its files the run speaks for.
class BaselineFiles {
 public:
  BaselineFiles(std::span<const FileResult> results, const std::filesystem::path& baseline);

  [[nodiscard]] const std::string& name_of(std::size_t result) const { return names_[result]; }
  /// Whether all that the file holds now is known: it was linted, or is a PTX file that was deleted.
  bool is_accounted_for(const std::string& file);
  /// Whether what the file held may now be in another. For a binary of another name, that cannot be ruled out.
  bool may_have_lost(const std::string& file);

 private:
  bool is_missing(const std::string& file);

  std::filesystem::path folder_;
  std::vector<std::string> names_;
  std::set<std::string> linted_;
  std::map<std::string, bool> is_missing_;
};

// In baseline_kernels.cpp.
std::vector<Baseline::Kernel> kernels_of(std::span<const FileResult> results, const BaselineFiles& files);
Comparison compare_kernels(const Baseline& baseline, std::span<const FileResult> results, BaselineFiles& files);

}  // namespace ptxkit::lint
