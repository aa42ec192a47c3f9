#include "settings/levels.h"

#include <fmt/format.h>

#include <algorithm>

namespace ptxkit::lint {
namespace {

constexpr std::array<std::string_view, 4> kLevelNames{"allow", "warn", "deny", "forbid"};

}  // namespace

std::string_view name_of(Level level) { return kLevelNames[static_cast<std::size_t>(level)]; }

std::optional<Level> level_named(std::string_view name) {
  const auto* found = std::ranges::find(kLevelNames, name);
  return found == kLevelNames.end() ? std::nullopt : std::optional(static_cast<Level>(found - kLevelNames.begin()));
}

Setting::Setting(const LevelSetting& written) : is_all(written.rule == "all"), level(written.level) {
  if (!is_all && written.rule != "warnings") named = &rule_named(written.rule);
}

bool Setting::reaches(const Rule& rule, Level before) const {
  if (named != nullptr) return named == &rule;
  if (rule.is_denied_only_by_name && level > Level::Warn) return false;
  // Denying everything should not turn listings into errors.
  return is_all ? !rule.is_informational || level <= Level::Warn : before == Level::Warn && !rule.is_informational;
}

void Setting::check_against(const Rule& rule, Level before) const {
  if (before == Level::Forbid && level < Level::Deny && reaches(rule, before))
    throw Error(fmt::format("'{}' is forbidden, so it cannot be lowered to {}", rule.name, name_of(level)));
}

Levels::Levels(std::span<const LevelSetting> settings) {
  for (const Rule* rule : all_rules()) levels_.push_back(rule->default_level);
  for (const LevelSetting& setting : settings) apply(setting);
}

void Levels::apply(const LevelSetting& setting) {
  const Setting resolved(setting);
  for (std::size_t at = 0; at < levels_.size(); ++at) {
    resolved.check_against(*all_rules()[at], levels_[at]);
    levels_[at] = resolved.applied_to(*all_rules()[at], levels_[at]);
  }
}

Level Levels::of(const Rule& rule) const {
  return levels_[std::ranges::find(all_rules(), &rule) - all_rules().begin()];
}

void validate(std::span<const LevelSetting> levels) { const Levels checked(levels); }

}  // namespace ptxkit::lint
