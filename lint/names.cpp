#include "names.h"

#include "ptxkit/diagnostics/text.h"

namespace ptxkit::lint {
namespace {

namespace fs = std::filesystem;

// Erases from each `start` through the next `end`.
void erase_between(std::string& text, std::string_view start, std::string_view end) {
  for (std::size_t at = text.find(start); at != std::string::npos; at = text.find(start, at)) {
    const std::size_t last = text.find(end, at + start.size());
    if (last == std::string::npos) return;
    text.erase(at, last + end.size() - at);
  }
}

}  // namespace

std::string stable_name(std::string_view symbol) {
  std::string name = demangled(symbol);
  erase_between(name, "_INTERNAL_", "::");
  // Rust ends each path with a hash of the crate's build.
  constexpr std::size_t kRustHash = std::string_view("::h0123456789abcdef").size();
  if (const std::size_t at = name.rfind("::h"); at != std::string::npos && name.size() - at == kRustHash &&
                                                name.find_first_not_of("0123456789abcdef", at + 3) == std::string::npos)
    name.erase(at);
  return name;
}

std::string template_name(std::string_view symbol) {
  std::string name;
  int depth = 0;
  for (const char letter : stable_name(symbol)) {
    depth += letter == '<' ? 1 : 0;
    if (depth == 0) name += letter;
    depth -= letter == '>' && depth > 0 ? 1 : 0;
  }
  erase_between(name, "(anonymous namespace)", "::");
  return name.substr(name.rfind(' ') + 1);
}

fs::path locate_source(const fs::path& name, const fs::path& input) {
  std::error_code ignored;
  const fs::path beside_input = input.parent_path() / name;
  const bool is_beside = fs::exists(beside_input, ignored);
  return fs::absolute(is_beside ? beside_input : name, ignored).lexically_normal();
}

fs::path path_below(const fs::path& folder, const fs::path& file) {
  std::error_code ignored;
  fs::path whole = fs::absolute(file, ignored).lexically_normal();
  const auto leads_out = [](const fs::path& way) { return way.empty() || *way.begin() == ".."; };
  fs::path way = whole.lexically_relative(folder);
  // The compiler may have reached the same folder through a link.
  if (leads_out(way)) way = fs::relative(whole, folder, ignored);
  return leads_out(way) ? whole : way;
}

}  // namespace ptxkit::lint
