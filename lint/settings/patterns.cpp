// The patterns of ptxlint.toml.
#include <algorithm>

#include "names.h"
#include "ptxkit/lint/config.h"
#include "ptxkit/support/text.h"

namespace ptxkit::lint {
namespace {

bool matches_path(std::string pattern, const std::string& path) {
  if (pattern.starts_with("./")) pattern.erase(0, 2);
  if (pattern.ends_with('/')) pattern.pop_back();
  if (pattern.empty() || pattern == ".") return true;
  // `**/` also stands for no folder at all.
  while (!matches(pattern, path) && !matches(pattern + "/*", path)) {
    const std::size_t any_folders = pattern.find("**/");
    if (any_folders == std::string::npos) return false;
    pattern.erase(any_folders, 3);
  }
  return true;
}

}  // namespace

bool Config::covers(const Patterns& patterns, const std::filesystem::path& file) const {
  if (patterns.empty()) return false;
  std::error_code ignored;
  const std::filesystem::path whole = std::filesystem::absolute(file, ignored).lexically_normal();
  const std::filesystem::path below = path_below(folder, whole);
  return std::ranges::any_of(patterns, [&](const std::string& pattern) {
    if (pattern.starts_with('/')) return matches_path(pattern, whole);
    if (pattern.starts_with("../")) return matches_path(pattern, whole.lexically_relative(folder));
    return (below.is_relative() || pattern.starts_with("**/")) && matches_path(pattern, below);
  });
}

bool names_function(const Patterns& patterns, std::string_view function) {
  const std::array names{std::string(function), stable_name(function), template_name(function)};
  return std::ranges::any_of(patterns, [&](const std::string& pattern) {
    return std::ranges::any_of(names, [&](const std::string& name) { return matches(pattern, name); });
  });
}

}  // namespace ptxkit::lint
