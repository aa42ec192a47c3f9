#include "ptxkit/lint/config.h"

#include <fmt/format.h>
#include <fmt/ranges.h>
#include <toml++/toml.h>

#include <algorithm>

#include "ptxkit/support/text.h"
#include "settings/levels.h"

namespace ptxkit::lint {
namespace {

namespace fs = std::filesystem;

constexpr std::size_t kMaxConfigBytes = 1 << 20;

class ConfigReader {
 public:
  explicit ConfigReader(const fs::path& path) : path_(path) {}

  [[noreturn]] void fail(const toml::source_region& where, std::string_view message) const {
    throw Error(fmt::format("{}:{}:{}: {}", path_.string(), where.begin.line, where.begin.column, message));
  }

  [[nodiscard]] Config config(const toml::table& table) const {
    allow_keys(table, {"exclude", "rules", "override", "budget", "launch", "toolkit-headers", "double-templates"});
    Config config{.folder = fs::absolute(path_).lexically_normal().parent_path(), .levels = levels(table, {})};
    if (const toml::array* list = table["exclude"].as_array(); list == nullptr || !list->empty())
      config.excludes = patterns(table, "exclude");
    for (const toml::table* each : tables(table, "override")) {
      allow_keys(*each, {"paths", "kernels", "rules"});
      const Override& added = config.overrides.emplace_back(Override{scope(*each), levels(*each, config.levels)});
      if (added.levels.empty()) fail(each->source(), "this override has no 'rules'");
      if (added.scope.paths.empty() && added.scope.kernels.empty())
        fail(each->source(), "an override needs 'paths' or 'kernels'; levels for everything go in [rules]");
    }
    for (const toml::table* each : tables(table, "budget")) config.budgets.push_back(budget(*each));
    for (const toml::table* each : tables(table, "launch")) config.launches.push_back(launch(*each));
    config.extras = {flag(table, "toolkit-headers"), flag(table, "double-templates")};
    return config;
  }

 private:
  void allow_keys(const toml::table& table, const std::vector<std::string_view>& known) const {
    for (const auto& [key, value] : table) {
      if (std::ranges::count(known, key.str()) > 0) continue;
      const std::string suggestion = did_you_mean(key.str(), known);
      fail(key.source(),
           fmt::format("unknown key {}; {}", quote(key.str()),
                       suggestion.empty() ? fmt::format("here the keys are {}", fmt::join(known, ", ")) : suggestion));
    }
  }

  [[nodiscard]] std::vector<const toml::table*> tables(const toml::table& parent, std::string_view key) const {
    std::vector<const toml::table*> found;
    const toml::node* node = parent.get(key);
    if (node == nullptr) return found;
    if (!node->is_array_of_tables()) fail(node->source(), fmt::format("write each {0} as a [[{0}]] table", key));
    for (const toml::node& each : *node->as_array()) found.push_back(each.as_table());
    return found;
  }

  [[nodiscard]] Patterns patterns(const toml::table& table, std::string_view key) const {
    const toml::node* node = table.get(key);
    if (node == nullptr) return {};
    if (!node->is_array() || !node->is_homogeneous(toml::node_type::string))
      fail(node->source(), fmt::format(R"('{}' is a list of one or more patterns, such as ["a*"])", key));
    Patterns found;
    for (const toml::node& each : *node->as_array()) {
      if (found.emplace_back(each.as_string()->get()).empty()) fail(each.source(), "a pattern cannot be empty");
    }
    return found;
  }

  [[nodiscard]] Scope scope(const toml::table& table) const {
    return {patterns(table, "paths"), patterns(table, "kernels"), table.source().begin.line};
  }

  // Those of the table's `rules`, which must be able to follow the `earlier` ones.
  [[nodiscard]] std::vector<LevelSetting> levels(const toml::table& table,
                                                 std::span<const LevelSetting> earlier) const {
    const toml::node* rules = table.get("rules");
    if (rules == nullptr) return {};
    if (!rules->is_table()) fail(rules->source(), R"('rules' is a table, such as { warnings = "deny" })");
    // A table has no order, so the more specific setting wins.
    std::vector<const toml::key*> keys;
    for (const auto& [key, value] : *rules->as_table()) keys.push_back(&key);
    std::ranges::stable_sort(keys, {}, [](const toml::key* key) {
      return key->str() == "all" ? 0 : key->str() == "warnings" ? 1 : 2;
    });

    std::vector<LevelSetting> settings;
    Levels so_far(earlier);
    for (const toml::key* key : keys) {
      const toml::node& value = *rules->as_table()->get(key->str());
      const std::optional<Level> level = level_named(value.value_or(std::string_view{}));
      if (!level) fail(value.source(), R"(a level is "allow", "warn", "deny" or "forbid")");
      try {
        so_far.apply(settings.emplace_back(LevelSetting{std::string(key->str()), *level}));
      } catch (const Error& error) {
        fail(key->source(), error.what());
      }
    }
    return settings;
  }

  [[nodiscard]] Budget budget(const toml::table& table) const {
    std::vector<std::string_view> keys{"paths", "kernels", "gpus"};
    for (const Measure& measure : kMeasures) keys.push_back(measure.key);
    allow_keys(table, keys);
    Budget budget{scope(table), patterns(table, "gpus")};
    for (std::string& gpu : budget.gpus) {
      if (const std::optional<isa::Target> target = isa::Target::parse(gpu)) {
        gpu = target->name();  // It may be spelled compute_90.
      } else if (gpu.find_first_of("*?[") == std::string::npos) {
        fail(table.get("gpus")->source(), fmt::format("unknown GPU {}; write it like sm_80 or sm_9*", quote(gpu)));
      }
    }
    for (std::size_t at = 0; at < kMeasures.size(); ++at) {
      const toml::node* most = table.get(kMeasures[at].key);
      if (most == nullptr) continue;
      if (!most->is_integer() || most->as_integer()->get() < 0)
        fail(most->source(), fmt::format("'{}' is a whole number of {}", kMeasures[at].key, kMeasures[at].unit));
      budget.most[at] = most->as_integer()->get();
    }
    if (budget.most == Budget{}.most) fail(table.source(), "this budget limits nothing");
    return budget;
  }

  [[nodiscard]] bool flag(const toml::table& table, std::string_view key) const {
    const toml::node* node = table.get(key);
    if (node != nullptr && !node->is_boolean()) fail(node->source(), fmt::format("'{}' is true or false", key));
    return node != nullptr && node->as_boolean()->get();
  }

  [[nodiscard]] std::optional<isa::Extent> extent(const toml::table& table, std::string_view key,
                                                  std::int64_t most) const {
    const toml::node* node = table.get(key);
    if (node == nullptr) return std::nullopt;
    isa::Extent extent{1, 1, 1};
    const toml::array* list = node->as_array();
    const std::size_t count = list != nullptr ? list->size() : 1;
    std::int64_t product = count > extent.size() || count == 0 ? 0 : 1;
    for (std::size_t axis = 0; axis < count && product != 0; ++axis) {
      const std::int64_t size = (list != nullptr ? list->get(axis) : node)->value_exact<std::int64_t>().value_or(0);
      product *= extent[axis] = std::clamp<std::int64_t>(size, 0, most + 1);
    }
    if (product == 0 || product > most)
      fail(node->source(),
           fmt::format("'{}' is a number, or a list of up to three, that comes to between 1 and {}", key, most));
    return extent;
  }

  [[nodiscard]] Launch launch(const toml::table& table) const {
    constexpr std::int64_t kMostBlockThreads = 1024, kMostBlocks = 16;
    allow_keys(table, {"paths", "kernels", "block", "cluster", "shared"});
    Launch launch{scope(table), extent(table, "block", kMostBlockThreads), extent(table, "cluster", kMostBlocks)};
    if (const toml::node* shared = table.get("shared")) {
      if (shared->value_exact<std::int64_t>().value_or(-1) < 0)
        fail(shared->source(), "'shared' is a whole number of bytes");
      launch.shared_bytes = shared->as_integer()->get();
    }
    if (!launch.block && !launch.cluster && !launch.shared_bytes)
      fail(table.source(), "this launch has no 'block', 'cluster' or 'shared'");
    return launch;
  }

  const fs::path& path_;
};

}  // namespace

Config read_config(const fs::path& path) {
  const std::string text = read_file(path, kMaxConfigBytes);
  if (text.size() > kMaxConfigBytes) throw Error(fmt::format("{} is larger than 1 MiB", path.string()));
  const ConfigReader reader(path);
  try {
    Config config = reader.config(toml::parse(text));
    config.source.emplace(path.string(), text);
    return config;
  } catch (const toml::parse_error& error) {
    reader.fail(error.source(), error.description());
  }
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
