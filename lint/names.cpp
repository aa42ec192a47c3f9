#include "names.h"

#include <algorithm>
#include <array>
#include <cctype>
#include <climits>

#include "ptxkit/support/demangle.h"
#include "ptxkit/support/text.h"

namespace ptxkit::lint {
namespace {

namespace fs = std::filesystem;

constexpr std::string_view kBetweenWords = "<>(), *&[]";

// Erases from each `start` through the next `end`, leaving `kept` in its place.
void erase_between(std::string& text, std::string_view start, std::string_view end, bool needs_digit = false,
                   std::string_view kept = {}) {
  for (std::size_t at = text.find(start); at != std::string::npos; at = text.find(start, at)) {
    const std::size_t last = text.find(end, at + start.size());
    if (last == std::string::npos) return;
    if (needs_digit && std::isdigit(static_cast<unsigned char>(text[at + start.size()])) == 0) {
      ++at;
    } else {
      text.replace(at, last + end.size() - at, kept);
    }
  }
}

std::string without_build_marks(std::string name) {
  // These inline namespaces spell out the library's version and the GPUs.
  erase_between(name, "CUB_", "::", true);
  erase_between(name, "THRUST_", "::", true);
  // Lambdas are numbered in order, and Numba's tags count its compilations.
  erase_between(name, ")#", "}", true, ")}");
  erase_between(name, "[abi:", "]");
  return name;
}

}  // namespace

std::string stable_parameters(std::string_view symbol) { return without_build_marks(demangled_parameters(symbol)); }

std::string stable_name(std::string_view symbol) {
  std::string name = without_build_marks(demangled(symbol));
  // Rust's names hold a hash of each crate's build: after `Cs` in the current scheme, and at the end in the older.
  if (name.starts_with("_R")) erase_between(name, "Cs", "_");
  constexpr std::size_t kRustHash = std::string_view("::h0123456789abcdef").size();
  if (const std::size_t at = name.rfind("::h"); at != std::string::npos && name.size() - at == kRustHash &&
                                                name.find_first_not_of("0123456789abcdef", at + 3) == std::string::npos)
    name.erase(at);
  return name;
}

bool is_template_instance(std::string_view symbol) { return demangled(symbol).find('<') != std::string::npos; }

bool is_instance_for_double(std::string_view symbol) {
  const std::string name = demangled(symbol);
  const auto is_double = [](std::string_view word) {
    return word == "double" || matches("double[1-4]*", std::string(word));
  };
  return std::ranges::any_of(split(std::string_view(name).substr(std::min(name.find('<'), name.size())), kBetweenWords),
                             is_double);
}

bool is_wholly_of_toolkit(std::string_view symbol) {
  static constexpr std::array<std::string_view, 20> kOwnWords{
      "cub",    "thrust",   "cuda",  "std",    "void",  "bool", "char",  "short",  "int",           "long",
      "signed", "unsigned", "float", "double", "const", "true", "false", "__half", "__nv_bfloat16", "__int128"};
  const auto is_own = [](std::string_view word) {
    return word.starts_with("::") || word.starts_with('-') ||
           std::isdigit(static_cast<unsigned char>(word.front())) != 0 ||
           std::ranges::count(kOwnWords, word.substr(0, word.find("::"))) > 0;
  };
  const std::string name = stable_name(symbol);
  return name.find("::") != std::string::npos && std::ranges::all_of(split(name, kBetweenWords), is_own);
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

std::string_view gpu_of_module(std::string_view module) { return module.substr(module.rfind('@') + 1); }

fs::path locate_source(const fs::path& name, const fs::path& input) {
  std::error_code ignored;
  const auto whole = [&](const fs::path& path) { return fs::absolute(path, ignored).lexically_normal(); };
  if (const fs::path beside_input = input.parent_path() / name; fs::exists(beside_input, ignored))
    return whole(beside_input);
  // A binary may come from a checkout in another place, such as that of another CI job.
  const std::string written = name.lexically_normal();
  for (std::size_t slash = name.is_absolute() && written.size() < PATH_MAX ? 0 : std::string::npos;
       slash != std::string::npos; slash = written.find('/', slash + 1)) {
    if (fs::is_regular_file(written.substr(slash + 1), ignored)) return whole(written.substr(slash + 1));
  }
  return whole(name);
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
