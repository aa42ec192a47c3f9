#pragma once

#include <span>
#include <vector>

#include "ptxkit/lint/lint.h"
#include "ptxkit/lint/rules.h"

namespace ptxkit::lint {

/// A LevelSetting with its name looked up.
class Setting {
 public:
  /// Throws an Error if the rule is unknown.
  explicit Setting(const LevelSetting& written);

  [[nodiscard]] bool reaches(const Rule& rule, Level before) const;
  /// The rule's level afterwards. One that is forbidden stays so.
  [[nodiscard]] Level applied_to(const Rule& rule, Level before) const {
    return before != Level::Forbid && reaches(rule, before) ? level : before;
  }
  /// Throws an Error if this would lower a forbidden rule.
  void check_against(const Rule& rule, Level before) const;

  const Rule* named = nullptr;  ///< Null for "all" and "warnings".
  bool is_all = false;
  Level level;
};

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

}  // namespace ptxkit::lint
