#include <fmt/format.h>

#include <algorithm>

#include "level_map.h"

namespace ptxkit::lint {
namespace {

constexpr std::array<std::string_view, 4> kLevelNames{"allow", "warn", "deny", "forbid"};

}  // namespace

std::string_view name_of(Level level) { return kLevelNames[static_cast<std::size_t>(level)]; }

std::optional<Level> level_named(std::string_view name) {
  const auto* found = std::ranges::find(kLevelNames, name);
  return found == kLevelNames.end() ? std::nullopt : std::optional(static_cast<Level>(found - kLevelNames.begin()));
}

Levels::Levels(std::span<const LevelSetting> settings) {
  for (const Rule* rule : all_rules()) levels_.push_back(rule->default_level);
  for (const LevelSetting& setting : settings) apply(setting);
}

void Levels::apply(const LevelSetting& setting) {
  const bool is_group = setting.rule == "all" || setting.rule == "warnings";
  const Rule* named = is_group ? nullptr : &rule_named(setting.rule);
  for (std::size_t at = 0; at < levels_.size(); ++at) {
    const Rule* rule = all_rules()[at];
    Level& level = levels_[at];
    const bool warns = level == Level::Warn && !rule->is_informational;
    // Denying everything should not turn listings into errors.
    const bool is_in_all = !rule->is_informational || setting.level <= Level::Warn;
    if (rule != named && !(is_group && (setting.rule == "all" ? is_in_all : warns))) continue;
    if (level == Level::Forbid && setting.level < Level::Deny) {
      throw Error(fmt::format("'{}' is forbidden, so it cannot be lowered to {}", rule->name, name_of(setting.level)));
    }
    if (level != Level::Forbid) level = setting.level;
  }
}

Level Levels::of(const Rule& rule) const {
  return levels_[std::ranges::find(all_rules(), &rule) - all_rules().begin()];
}

void validate(std::span<const LevelSetting> levels) { const Levels checked(levels); }

}  // namespace ptxkit::lint
