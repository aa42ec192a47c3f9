#include "inputs/build.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <charconv>

#include "ptxkit/support/text.h"

namespace ptxkit::lint {
namespace {

constexpr std::array<std::string_view, 7> kNumericOptions{
    "-regUsageLevel", "-maxrregcount", "-maxntid", "-minnctapersm", "-O", "-opt-level", "-register-usage-level"};

}  // namespace

// Only what changes a kernel's resources is passed on to ptxas: the rest is the file's word, and could name any path.
Build build_from(std::string_view options) {
  Build build;
  const std::vector<std::string_view> words = split(options, " =");
  for (std::size_t at = 0; at < words.size(); ++at) {
    const std::string_view word = words[at].substr(words[at].starts_with("--") ? 1 : 0);
    const std::string_view next = at + 1 < words.size() ? words[at + 1] : "";
    std::uint32_t number = 0;
    const bool has_number = std::from_chars(next.begin(), next.end(), number).ec == std::errc{} &&
                            next.find_first_not_of("0123456789,") == std::string_view::npos;
    if (has_number && std::ranges::count(kNumericOptions, word) > 0) {
      build.ptxas_options.push_back(fmt::format("{}={}", words[at], next));
      if (word == "-maxrregcount" && number > 0) build.max_registers = number;
    } else if (word == "-maxrregcount" && (next == "archmin" || next == "archmax")) {
      build.ptxas_options.push_back(fmt::format("{}={}", words[at], next));
      // As ptxas 13.0 takes them, for every GPU.
      build.max_registers = next == "archmin" ? 32 : 255;
    } else if (matches("-O[0-4]", std::string(word)) || word == "-g") {
      build.ptxas_options.emplace_back(word);
    } else if (word == "-compile-only" || word == "-c") {
      build.ptxas_options.emplace_back("-c");
      build.levels = {{"unresolved-extern", Level::Allow}};  // The device linker sees to those.
    }
  }
  return build;
}

}  // namespace ptxkit::lint
