#pragma once

#include <span>
#include <vector>

#include "ptxkit/lint/lint.h"
#include "ptxkit/lint/rules.h"

namespace ptxkit::lint {

/// A level for each of all_rules().
class Levels {
 public:
  /// The defaults, then the settings.
  explicit Levels(std::span<const LevelSetting> settings = {});

  /// Throws an Error if the rule is unknown, or is forbidden and would be lowered.
  void apply(const LevelSetting& setting);
  [[nodiscard]] Level of(const Rule& rule) const;

 private:
  std::vector<Level> levels_;
};

std::optional<Level> level_named(std::string_view name);

/// The levels at each place of a file, once its `// ptxlint:` comments are applied.
class LevelMap {
 public:
  /// Mistakes in the comments are appended to `diagnostics`.
  LevelMap(const syntax::Tree& tree, Levels base, std::vector<Diagnostic>& diagnostics);

  [[nodiscard]] Level at(const Rule& rule, std::uint32_t offset) const;
  /// Whether the rule is above Allow anywhere in the file.
  [[nodiscard]] bool is_enabled(const Rule& rule) const;

 private:
  struct Region {
    Span span;
    Levels levels;
    std::uint32_t parent = kNone;
  };

  [[nodiscard]] std::uint32_t region_at(std::uint32_t offset) const;

  std::vector<Region> regions_;  // By their beginnings; they nest. The first is the whole file.
};

}  // namespace ptxkit::lint
