#include "ptxkit/diagnostics/text.h"

#include <cxxabi.h>
#include <fmt/format.h>
#include <fnmatch.h>

#include <algorithm>
#include <cctype>
#include <charconv>
#include <cstdlib>
#include <cstring>
#include <memory>
#include <numeric>
#include <utility>

namespace ptxkit {
namespace {

constexpr std::size_t kLongestQuote = 160;
constexpr std::size_t kLongestDemangled = 1 << 16;

// Edit distance in which swapping two neighbours counts as one edit.
std::size_t edit_distance(std::string_view a, std::string_view b) {
  std::vector<std::size_t> before(b.size() + 1);
  std::vector<std::size_t> previous(b.size() + 1);
  std::vector<std::size_t> row(b.size() + 1);
  std::iota(row.begin(), row.end(), 0);
  for (std::size_t i = 1; i <= a.size(); ++i) {
    before.swap(previous);
    previous.swap(row);
    row[0] = i;
    for (std::size_t j = 1; j <= b.size(); ++j) {
      row[j] = std::min({previous[j] + 1, row[j - 1] + 1, previous[j - 1] + (a[i - 1] == b[j - 1] ? 0 : 1)});
      if (i > 1 && j > 1 && a[i - 1] == b[j - 2] && a[i - 2] == b[j - 1]) row[j] = std::min(row[j], before[j - 2] + 1);
    }
  }
  return row.back();
}

// A mangled name refers back to its own parts, so that 300 bytes can stand for a terabyte, and the demangler cannot be
// stopped. But parts are numbered as they end, so none is longer than all that precedes the first mention of it or of
// a later one. That bound is loose: it is up to 2^24 for NVIDIA's names, which come to 10 KB.
bool may_expand_hugely(std::string_view name) {
  constexpr std::size_t kLargestBound = 1 << 24;
  std::vector<std::size_t> parts;  // The bound of S_, S0_, S1_ and so on.
  std::size_t arguments = 0;       // That of T_, T0_ and so on, until some list ends.
  std::size_t length = 0;
  for (std::size_t at = 0; at < name.size() && length <= kLargestBound; ++at, ++length) {
    if (name[at] == 'E') arguments = 0;
    if (name[at] != 'S' && name[at] != 'T') continue;
    std::size_t number = 0;
    const std::string_view rest = name.substr(at + 1, 4);
    const char* end = std::from_chars(rest.begin(), rest.end(), number, name[at] == 'S' ? 36 : 10).ptr;
    if (end == rest.end() || *end != '_' || number > at) continue;
    if (name[at] == 'T') {
      length += arguments = arguments == 0 ? length : arguments;
    } else {
      number += end == rest.begin() ? 0 : 1;
      parts.resize(std::max(parts.size(), number + 1), length);
      length += parts[number];
    }
  }
  return length > kLargestBound;
}

std::string_view without_parameters(std::string_view signature) {
  // A function's own variable goes by its name alone.
  if (const std::string_view last = signature.substr(signature.rfind(')') + 1); last.starts_with("::"))
    return last.substr(2);
  int depth = 0;
  for (std::size_t at = signature.rfind(')') + 1; at-- > 0;) {
    if (signature[at] == ')') ++depth;
    if (signature[at] == '(' && --depth == 0) return signature.substr(0, at);
  }
  return signature;
}

// With -rdc, nvcc names a static function __nv_static_N_, then N letters that stand for the file, then _ and its own
// name.
std::string_view without_static_prefix(std::string_view name) {
  constexpr std::string_view kPrefix = "__nv_static_";
  if (!name.starts_with(kPrefix)) return name;
  std::uint32_t length = 0;
  const auto [rest, error] = std::from_chars(name.begin() + kPrefix.size(), name.end(), length);
  const std::size_t own = rest - name.begin() + std::size_t{length} + 2;
  return error == std::errc{} && own < name.size() ? name.substr(own) : name;
}

}  // namespace

std::string printable(std::string_view text) {
  const auto is_ascii = [](char byte) { return (byte & 0x80) == 0; };
  std::string result;
  for (const auto* at = text.begin(); at != text.end();) {
    if (!is_ascii(*at)) {
      // fmt escapes what is not UTF-8, further controls, and the marks that reorder a line. It also adds quotes.
      const auto* const end = std::find_if(at, text.end(), is_ascii);
      const std::string quoted = fmt::format("{:?}", std::string_view(std::exchange(at, end), end));
      result.append(quoted, 1, quoted.size() - 2);
    } else if (*at < ' ' || *at > '~') {
      result += fmt::format("\\x{:02x}", static_cast<unsigned char>(*at++));
    } else {
      result += *at++;
    }
  }
  return result;
}

bool matches(const std::string& pattern, const std::string& text) {
  return fnmatch(pattern.c_str(), text.c_str(), 0) == 0;
}

std::string quote(std::string_view text) {
  return fmt::format("'{}{}'", text.substr(0, kLongestQuote), text.size() > kLongestQuote ? "..." : "");
}

std::string demangled(std::string_view name) {
  name = without_static_prefix(name);
  std::string mangled(name);
  if (!name.starts_with("_Z") || may_expand_hugely(name)) return mangled;
  const std::unique_ptr<char, void (*)(void*)> plain(abi::__cxa_demangle(mangled.c_str(), nullptr, nullptr, nullptr),
                                                     std::free);
  if (!plain || std::strlen(plain.get()) > kLongestDemangled) return mangled;
  std::string_view result = without_parameters(plain.get());
  if (result.starts_with("void ")) result.remove_prefix(5);
  // nvcc puts static names in a namespace that it makes up for each compilation.
  std::string shown(result);
  for (std::size_t at = 0; (at = shown.find("_INTERNAL_", at)) != std::string::npos;) {
    const std::size_t end = shown.find("::", at);
    const bool starts_name =
        at == 0 || (std::isalnum(static_cast<unsigned char>(shown[at - 1])) == 0 && shown[at - 1] != '_');
    if (starts_name && end != std::string::npos) {
      shown.erase(at, end + 2 - at);
    } else {
      ++at;
    }
  }
  return shown;
}

std::string one_of(std::span<const std::string> choices) {
  if (choices.size() < 2) return choices.empty() ? "" : choices.front();
  return fmt::format("{} or {}", fmt::join(choices.first(choices.size() - 1), ", "), choices.back());
}

std::string counted(std::size_t count, std::string_view noun) {
  return fmt::format("{} {}{}", count, noun, count == 1 ? "" : "s");
}

std::string_view nearest_spelling(std::string_view word, std::span<const std::string_view> candidates) {
  if (word.size() > kLongestQuote) return {};
  std::string_view best;
  std::size_t best_distance = std::max<std::size_t>(1, word.size() / 3) + 1;
  for (const std::string_view candidate : candidates) {
    if (std::max(word.size(), candidate.size()) - std::min(word.size(), candidate.size()) >= best_distance) continue;
    const std::size_t distance = edit_distance(word, candidate);
    if (distance > 0 && distance < best_distance) {
      best = candidate;
      best_distance = distance;
    }
  }
  return best;
}

std::string did_you_mean(std::string_view word, std::span<const std::string_view> candidates) {
  const std::string_view nearest = nearest_spelling(word, candidates);
  return nearest.empty() ? "" : fmt::format("did you mean {}?", quote(nearest));
}

std::vector<std::string_view> split(std::string_view text, std::string_view separators) {
  std::vector<std::string_view> pieces;
  const auto is_separator = [&](char letter) {
    return separators.size() == 1 ? separators[0] == letter : std::ranges::count(separators, letter) > 0;
  };
  for (const auto* begin = text.begin(); (begin = std::find_if_not(begin, text.end(), is_separator)) != text.end();)
    begin += pieces.emplace_back(begin, std::find_if(begin, text.end(), is_separator)).size();
  return pieces;
}

}  // namespace ptxkit
