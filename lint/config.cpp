// ptxlint.toml
#include <fmt/format.h>
#include <toml++/toml.h>

#include <algorithm>

#include "level_map.h"
#include "ptxkit/diagnostics/text.h"

namespace ptxkit::lint {
namespace {

namespace fs = std::filesystem;

constexpr std::size_t kMaxConfigBytes = 1 << 20;

[[noreturn]] void fail(const fs::path& path, const toml::source_region& where, std::string_view message) {
  throw Error(fmt::format("{}:{}:{}: {}", path.string(), where.begin.line, where.begin.column, message));
}

std::vector<LevelSetting> read_rules(const fs::path& path, const toml::table& rules) {
  std::vector<LevelSetting> settings;
  for (const auto& [key, value] : rules) {
    const std::optional<Level> level = level_named(value.value_or(std::string_view{}));
    if (!level) fail(path, value.source(), R"(a level is "allow", "warn", "deny" or "forbid")");
    settings.push_back({std::string(key.str()), *level});
    try {
      validate({&settings.back(), 1});
    } catch (const Error& error) {
      fail(path, key.source(), error.what());
    }
  }
  // A table has no order, so the more specific setting wins.
  std::ranges::stable_sort(settings, {}, [](const LevelSetting& each) {
    return each.rule == "all" ? 0 : each.rule == "warnings" ? 1 : 2;
  });
  return settings;
}

}  // namespace

std::vector<LevelSetting> read_config(const fs::path& path) {
  const std::string text = read_file(path, kMaxConfigBytes);
  if (text.size() > kMaxConfigBytes) throw Error(fmt::format("{} is larger than 1 MiB", path.string()));
  toml::table config;
  try {
    config = toml::parse(text);
  } catch (const toml::parse_error& error) {
    fail(path, error.source(), error.description());
  }

  std::vector<LevelSetting> settings;
  for (const auto& [key, value] : config) {
    if (key != "rules" || !value.is_table()) {
      fail(path, key.source(), fmt::format("unknown key {}; levels go in a [rules] table", quote(key.str())));
    }
    settings = read_rules(path, *value.as_table());
  }
  return settings;
}

std::optional<fs::path> find_config(const fs::path& file) {
  std::error_code error;
  for (fs::path folder = fs::absolute(file, error).lexically_normal(); folder.has_relative_path();) {
    folder = folder.parent_path();
    if (fs::path config = folder / "ptxlint.toml"; fs::exists(fs::symlink_status(config, error))) return config;
  }
  return std::nullopt;
}

}  // namespace ptxkit::lint
