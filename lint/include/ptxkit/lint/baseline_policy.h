#pragma once

#include "ptxkit/lint/baseline.h"

namespace ptxkit::lint {

/// What it means for a run to be judged by one baseline, to be recorded in one, or both.
class BaselinePolicy {
 public:
  /// Either path may be empty. Throws an Error now, before any work, if the one cannot be read or the other written.
  BaselinePolicy(const std::filesystem::path& judge, std::filesystem::path record,
                 std::span<const std::filesystem::path> inputs);

  /// Asks for what a baseline needs of each file.
  void adjust(Options& options, bool shows_resources) const;

  /// Removes the accepted findings from the results. Returns nothing if there is no baseline.
  std::optional<Comparison> apply(std::span<FileResult> results, bool found_all_inputs);

  /// After `apply`: why the run will not be recorded, or nothing. A part of a run would lose what the rest accepted.
  [[nodiscard]] const std::string& refusal() const { return refusal_; }
  /// Writes the baseline unless it is refused or was not asked for, and returns what it wrote.
  [[nodiscard]] const Baseline* save() const;

 private:
  std::optional<Baseline> judge_;
  std::filesystem::path record_path_;
  std::optional<Baseline> record_;
  std::string refusal_;
};

}  // namespace ptxkit::lint
