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
  /// Whether all that the file holds now is known: it was linted in full, or is a PTX file that was deleted.
  bool is_accounted_for(const std::string& file);
  /// Whether what the file held may now be in another. For a binary of another name, that cannot be ruled out.
  bool may_have_lost(const std::string& file);
  /// Whether the run has this overload: in the file if that was linted, and else anywhere.
  bool still_has(const std::string& file, const std::string& function, const std::string& parameters);

 private:
  bool is_missing(const std::string& file);

  std::span<const FileResult> results_;
  std::filesystem::path folder_;
  std::vector<std::string> names_;
  std::set<std::string> linted_;
  std::set<std::string> lacking_ptxas_;
  std::map<std::string, bool> is_missing_;
  std::optional<std::map<std::string, std::set<std::string_view>>> files_by_signature_;
};

// In baseline_kernels.cpp.
/// The overloads of a name in `merged` count as one kernel.
std::vector<Baseline::Kernel> kernels_of(std::span<const FileResult> results, const BaselineFiles& files,
                                         const std::set<std::string>& merged = {});
Comparison compare_kernels(const Baseline& baseline, std::span<const FileResult> results, BaselineFiles& files);

}  // namespace ptxkit::lint
