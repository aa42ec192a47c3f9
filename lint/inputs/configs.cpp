#include "inputs/configs.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>

#include "ptxkit/diagnostics/reporter.h"
#include "rules/registry.h"
#include "settings/levels.h"

namespace ptxkit::lint {

std::shared_ptr<const Config> Configs::at(const std::filesystem::path& path) {
  const std::scoped_lock lock(mutex_);
  if (const auto known = uses_.find(path); known != uses_.end()) return known->second.config;
  return uses_.emplace(path, Use{std::make_shared<Config>(read_config(path))}).first->second.config;
}

void Configs::add_use(const Config& config, const Result& result) {
  if (!config.source) return;
  Use& use = uses_.at(config.source->name());
  use.tables.insert(result.used_tables.begin(), result.used_tables.end());
  (result.rules_ran ? use.is_known : use.is_partial) = true;
}

std::vector<FileResult> Configs::unused_tables(const Options& options) const {
  std::vector<FileResult> results;
  for (const auto& [path, use] : uses_) {
    if (!use.is_known || use.is_partial) continue;
    const Config& config = *use.config;
    Levels levels(config.levels);
    for (const LevelSetting& setting : options.levels) levels.apply(setting);
    const Level level = levels.of(kUnusedSuppression);
    if (level == Level::Allow) continue;

    FileResult& result =
        results.emplace_back(FileResult{.result = {.rules_ran = true}, .file = path, .kind = FileResult::Kind::Config});
    const auto judge = [&, &used = use.tables](const Scope& scope, std::string_view table, std::string_view fault) {
      if (used.contains(scope.line)) return;
      result.result.diagnostics.push_back(
          {.severity = level == Level::Warn ? Severity::Warning : Severity::Error,
           .rule = std::string(kUnusedSuppression.name),
           .message = fmt::format("this {} {} in the files that were linted", table, fault),
           .file = config.source->name(),
           .place = config.source->place(config.source->line_span(scope.line)),
           .help = "check its patterns, or remove it",
           .identity = {fmt::format("{} {} {}", table, fmt::join(scope.paths, ","), fmt::join(scope.kernels, ","))}});
    };
    for (const Override& each : config.overrides) {
      if (std::ranges::count(each.levels, Level::Allow, &LevelSetting::level) > 0)
        judge(each.scope, "override", "suppresses nothing");
    }
    for (const Budget& each : config.budgets) judge(each.scope, "budget", "applies to no kernel");
    for (const Launch& each : config.launches) judge(each.scope, "launch", "applies to no kernel");
    sort_by_place(result.result.diagnostics);
  }
  return results;
}

}  // namespace ptxkit::lint
