#include "settings/level_map.h"

#include <algorithm>
#include <utility>

#include "names.h"
#include "rules/registry.h"

namespace ptxkit::lint {
namespace {

bool allows(const Override& table, const Rule& rule) {
  return std::ranges::any_of(table.levels, [&](const LevelSetting& each) {
    return each.level == Level::Allow && Setting(each).reaches(rule, rule.default_level);
  });
}

}  // namespace

LevelMap::LevelMap(const isa::Module& module, const Options& options, std::vector<Diagnostic>& diagnostics)
    : module_(module),
      options_(options),
      config_(*options.config),
      directives_(read_directives(*module.tree, diagnostics)),
      is_used_(directives_.size()),
      regions_{{kWholeFile}},
      plain_levels_(levels_with(std::vector<bool>(config_.overrides.size()))),
      source_comments_(*module.tree->source, diagnostics) {
  for (std::uint32_t at = 0; at < directives_.size(); ++at) {
    const Span subject = directives_[at].subject;
    if (regions_.back().span.begin != subject.begin || regions_.back().span.end != subject.end)
      regions_.push_back({subject, {at, 0}, region_at(subject.begin)});
    ++regions_.back().directives.count;
  }
  check_forbidden(diagnostics);
}

void LevelMap::check_forbidden(std::vector<Diagnostic>& diagnostics) {
  std::vector<std::vector<Level>> after(regions_.size());
  for (std::uint32_t at = 0; at < regions_.size(); ++at) {
    const Region& region = regions_[at];
    if (region.directives.count == 0 && at > 0) continue;
    // An override may forbid in one function what the file around it does not.
    const Levels& base = levels_at(region.span.begin);
    for (std::size_t index = 0; index < all_rules().size(); ++index) {
      const Rule& rule = *all_rules()[index];
      Level level = base.of(rule);
      if (at > 0 && level != Level::Forbid) level = after[region.parent][index];
      for (const Directive& directive : slice(directives_, region.directives)) {
        try {
          directive.setting.check_against(rule, level);
        } catch (const Error& error) {
          diagnostics.push_back(invalid_comment(*module_.tree->source, directive.comment, error.what()));
        }
        level = directive.setting.applied_to(rule, level);
      }
      after[at].push_back(level);
    }
  }
}

std::uint32_t LevelMap::region_at(std::uint32_t offset) const {
  const auto after =
      std::ranges::upper_bound(regions_, offset, {}, [](const Region& region) { return region.span.begin; });
  auto region = static_cast<std::uint32_t>(after - regions_.begin() - 1);
  while (!regions_[region].span.contains(offset)) region = regions_[region].parent;
  return region;
}

std::string_view LevelMap::function_at(std::uint32_t offset) const {
  const syntax::Tree& tree = *module_.tree;
  const auto after = std::ranges::upper_bound(tree.top_level, offset, {},
                                              [](const syntax::Statement& each) { return each.span.begin; });
  if (after == tree.top_level.begin()) return {};
  const syntax::Statement& statement = *(after - 1);
  const bool is_function = statement.kind == syntax::StatementKind::Function && statement.span.contains(offset);
  return is_function ? tree.text(tree.functions[statement.items.first].name) : std::string_view{};
}

const isa::SourceLines& LevelMap::source_lines() {
  return source_lines_ ? *source_lines_ : source_lines_.emplace(module_);
}

template <typename Test>
bool LevelMap::remembered(const Patterns& patterns, std::string_view name, const Test& test) {
  const auto [known, is_new] = known_matches_.try_emplace({&patterns, std::string(name)});
  if (is_new) known->second = test();
  return known->second;
}

bool LevelMap::source_is_in(const Patterns& paths, std::uint32_t offset) {
  const std::optional<SourceOrigin> origin = paths.empty() ? std::nullopt : source_lines().at(offset);
  return origin && remembered(paths, origin->file, [&] {
           return config_.covers(paths, locate_source(origin->file, module_.tree->source->name()));
         });
}

bool LevelMap::is_in(const Scope& scope, std::uint32_t offset) {
  const auto input_is_in = [&] { return config_.covers(scope.paths, module_.tree->source->name()); };
  if (!scope.paths.empty() && !remembered(scope.paths, "", input_is_in) && !source_is_in(scope.paths, offset))
    return false;
  if (scope.kernels.empty()) return true;
  const std::string_view function = function_at(offset);
  return !function.empty() &&
         remembered(scope.kernels, function, [&] { return names_function(scope.kernels, function); });
}

const Levels& LevelMap::levels_with(const std::vector<bool>& overrides) {
  if (const auto known = levels_.find(overrides); known != levels_.end()) return known->second;
  Levels levels(options_.build.levels);
  for (const LevelSetting& setting : config_.levels) levels.apply(setting);
  for (std::size_t at = 0; at < overrides.size(); ++at) {
    if (!overrides[at]) continue;
    for (const LevelSetting& setting : config_.overrides[at].levels) levels.apply(setting);
  }
  for (const LevelSetting& setting : options_.levels) levels.apply(setting);
  return levels_.emplace(overrides, std::move(levels)).first->second;
}

const Levels& LevelMap::levels_at(std::uint32_t offset) {
  if (config_.overrides.empty()) return plain_levels_;
  std::vector<bool> applies;
  for (const Override& each : config_.overrides) applies.push_back(is_in(each.scope, offset));
  return levels_with(applies);
}

Level LevelMap::after_comments(const Rule& rule, Level level, std::uint32_t region, std::uint32_t& allowed_by) const {
  if (region == kNone) return level;
  level = after_comments(rule, level, regions_[region].parent, allowed_by);
  const Range own = regions_[region].directives;
  for (std::uint32_t at = own.first; at < own.end(); ++at) {
    const Setting& setting = directives_[at].setting;
    const Level before = std::exchange(level, setting.applied_to(rule, level));
    if (level == Level::Allow && (setting.named == &rule || before != Level::Allow)) allowed_by = at;
  }
  return level;
}

// Without line information, only a function's name can tell.
bool LevelMap::is_of_toolkit(const std::optional<SourceOrigin>& origin, std::uint32_t offset) {
  const auto is_header = [](const SourcePosition& position) { return isa::is_toolkit_header(position.file); };
  if (origin) return is_header(*origin) && std::ranges::all_of(origin->inlined_at, is_header);
  const std::string_view function = function_at(offset);
  if (function.data() != last_function_of_toolkit_.first.data())
    last_function_of_toolkit_ = {function, is_wholly_of_toolkit(function)};
  return last_function_of_toolkit_.second;
}

Level LevelMap::after_source(const Rule& rule, Level level, std::uint32_t offset) {
  // The input's own path does not count: to exclude a build folder is not to exclude the libraries in it.
  if (source_is_in(config_.excludes, offset)) return Level::Allow;
  const std::optional<SourceOrigin> origin = source_lines().at(offset);
  const bool is_asked_for = options_.extras.toolkit_headers || config_.extras.toolkit_headers ||
                            &rule == &kOverBudget || &rule == &kUnusedSuppression ||
                            (rule.is_informational && &rule != &kIncompleteAnalysis);
  if (!is_asked_for && is_of_toolkit(origin, offset)) return Level::Allow;
  if (!origin) return level;
  const auto apply = [&](const SourcePosition& position) {
    for (const Setting& setting : source_comments_.at(position, offset)) level = setting.applied_to(rule, level);
  };
  std::for_each(origin->inlined_at.rbegin(), origin->inlined_at.rend(), apply);
  apply(*origin);
  return level;
}

Level LevelMap::claim(const Rule& rule, std::uint32_t offset) {
  std::uint32_t allowed_by = kNone;
  const Level level = after_comments(rule, levels_at(offset).of(rule), region_at(offset), allowed_by);
  if (level == Level::Allow && allowed_by != kNone) is_used_[allowed_by] = true;
  for (const Override& each : config_.overrides) {
    if (level == Level::Allow && allows(each, rule) && is_in(each.scope, offset)) used_tables.insert(each.scope.line);
  }
  return after_source(rule, level, offset);
}

Level LevelMap::level_of(const Rule& rule, std::uint32_t offset) {
  std::uint32_t allowed_by = kNone;
  return after_source(rule, after_comments(rule, levels_at(offset).of(rule), region_at(offset), allowed_by), offset);
}

bool LevelMap::is_enabled(const Rule& rule) const {
  const auto raises = [&](const Setting& setting) { return setting.applied_to(rule, Level::Allow) != Level::Allow; };
  const auto is_raised_by = [&](const Override& each) {
    return std::ranges::any_of(each.levels, [&](const LevelSetting& setting) { return raises(Setting(setting)); });
  };
  return plain_levels_.of(rule) != Level::Allow || std::ranges::any_of(config_.overrides, is_raised_by) ||
         std::ranges::any_of(directives_, raises, &Directive::setting) ||
         (&rule != &kUnusedSuppression &&
          std::ranges::any_of(directives_, [&](const Directive& each) { return each.setting.named == &rule; }) &&
          is_enabled(kUnusedSuppression));
}

bool LevelMap::may_deny(const Rule& rule) const {
  const Level plain = plain_levels_.of(rule);
  const auto denies = [&](const Setting& setting) { return setting.applied_to(rule, plain) >= Level::Deny; };
  const auto is_denied_by = [&](const Override& each) {
    return std::ranges::any_of(each.levels, [&](const LevelSetting& setting) { return denies(Setting(setting)); });
  };
  return plain >= Level::Deny || std::ranges::any_of(config_.overrides, is_denied_by) ||
         std::ranges::any_of(directives_, denies, &Directive::setting);
}

void LevelMap::assume_findings_of_ptxas(std::uint32_t offset) {
  for (const Override& each : config_.overrides) {
    const auto is_allowed = [&](const Rule* rule) { return rule->needs_ptxas_to_be_sure && allows(each, *rule); };
    if (std::ranges::any_of(all_rules(), is_allowed) && is_in(each.scope, offset)) used_tables.insert(each.scope.line);
  }
}

std::vector<const Directive*> LevelMap::unused_suppressions() const {
  // A comment in a macro or a loop has many copies, and one that suppresses something is enough.
  const auto written = [&](const Directive& directive) {
    const Place place = module_.tree->source->place(directive.comment);
    return std::tuple(place.file, place.line, place.column, directive.setting.named, directive.setting.is_all);
  };
  const bool has_copies = module_.tree->source->map() != nullptr;
  std::set<std::invoke_result_t<decltype(written), Directive>> settled;
  for (std::size_t at = 0; at < directives_.size() && has_copies; ++at) {
    if (is_used_[at]) settled.insert(written(directives_[at]));
  }
  std::vector<const Directive*> unused;
  for (std::size_t at = 0; at < directives_.size(); ++at) {
    const Directive& directive = directives_[at];
    if (directive.setting.level == Level::Allow && !is_used_[at] &&
        (!has_copies || settled.insert(written(directive)).second))
      unused.push_back(&directive);
  }
  return unused;
}

}  // namespace ptxkit::lint
