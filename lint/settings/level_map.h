#pragma once

#include <map>

#include "ptxkit/isa/source_lines.h"
#include "settings/source_comments.h"

namespace ptxkit::lint {

/// The levels at each place of a file, from the configuration, the options, its comments and those of its sources,
/// in that order.
class LevelMap {
 public:
  /// Mistakes in the comments are appended to `diagnostics`.
  LevelMap(const isa::Module& module, const Options& options, std::vector<Diagnostic>& diagnostics);

  /// The level of a finding at this offset. A comment that allows it then counts as used.
  Level claim(const Rule& rule, std::uint32_t offset);
  /// The same level, with nothing counted as used.
  Level level_of(const Rule& rule, std::uint32_t offset);
  /// Whether two places of the file may have different levels.
  [[nodiscard]] bool varies() const {
    return !directives_.empty() || !config_.overrides.empty() || !config_.excludes.empty() ||
           !module_.source_files.empty();
  }
  /// Whether the rule needs to run: it may be above Allow somewhere, or a comment that allows it is to be judged.
  [[nodiscard]] bool is_enabled(const Rule& rule) const;
  /// Whether some setting makes the rule an error somewhere.
  [[nodiscard]] bool may_deny(const Rule& rule) const;
  /// Without ptxas, an override here that allows what only ptxas could find counts as used.
  void assume_findings_of_ptxas(std::uint32_t offset);
  /// The directives that allow what nothing has claimed.
  [[nodiscard]] std::vector<const Directive*> unused_suppressions() const;

  /// Whether the file, or the source that this place came from, and the function around it, are in the scope.
  bool is_in(const Scope& scope, std::uint32_t offset);
  const isa::SourceLines& source_lines();

  std::set<std::uint32_t> used_tables;  ///< As in Result.

 private:
  struct Region {
    Span span;
    Range directives;
    std::uint32_t parent = kNone;
  };

  [[nodiscard]] std::uint32_t region_at(std::uint32_t offset) const;
  [[nodiscard]] std::string_view function_at(std::uint32_t offset) const;
  bool source_is_in(const Patterns& paths, std::uint32_t offset);
  template <typename Test>
  bool remembered(const Patterns& patterns, std::string_view name, const Test& test);
  /// The levels before any comment.
  const Levels& levels_at(std::uint32_t offset);
  const Levels& levels_with(const std::vector<bool>& overrides);
  /// Applies the directives of a region and those around it. `allowed_by` is the last that allowed the rule.
  Level after_comments(const Rule& rule, Level level, std::uint32_t region, std::uint32_t& allowed_by) const;
  /// Applies what depends on where the code came from.
  Level after_source(const Rule& rule, Level level, std::uint32_t offset);
  bool is_of_toolkit(const std::optional<SourceOrigin>& origin, std::uint32_t offset);
  void check_forbidden(std::vector<Diagnostic>& diagnostics);

  const isa::Module& module_;
  const Options& options_;
  const Config& config_;
  std::vector<Directive> directives_;
  std::vector<bool> is_used_;
  std::vector<Region> regions_;  // By their beginnings; they nest. The first is the whole file.
  std::map<std::vector<bool>, Levels> levels_;
  const Levels& plain_levels_;
  std::map<std::pair<const Patterns*, std::string>, bool> known_matches_;
  std::optional<isa::SourceLines> source_lines_;
  SourceComments source_comments_;
  std::pair<std::string_view, bool> last_function_of_toolkit_;
};

}  // namespace ptxkit::lint
