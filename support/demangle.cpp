#include "ptxkit/support/demangle.h"

#include <cxxabi.h>

#include <algorithm>
#include <cctype>
#include <charconv>
#include <cstdint>
#include <cstdlib>
#include <cstring>
#include <memory>
#include <vector>

namespace ptxkit {
namespace {

constexpr std::size_t kLongestDemangled = 1 << 16;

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

// nvcc puts static names in a namespace that it makes up for each compilation.
std::string without_internal_namespaces(std::string_view text) {
  std::string shown(text);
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

// Empty if the name is not mangled.
std::string signature_of(std::string_view name) {
  if (!name.starts_with("_Z") || may_expand_hugely(name)) return {};
  const std::unique_ptr<char, void (*)(void*)> plain(
      abi::__cxa_demangle(std::string(name).c_str(), nullptr, nullptr, nullptr), std::free);
  return !plain || std::strlen(plain.get()) > kLongestDemangled ? "" : plain.get();
}

}  // namespace

std::string demangled(std::string_view name) {
  name = without_static_prefix(name);
  const std::string signature = signature_of(name);
  if (signature.empty()) return std::string(name);
  std::string_view result = without_parameters(signature);
  if (result.starts_with("void ")) result.remove_prefix(5);
  return without_internal_namespaces(result);
}

std::string demangled_parameters(std::string_view name) {
  const std::string signature = signature_of(without_static_prefix(name));
  const std::string_view own = without_parameters(signature);
  return without_internal_namespaces(std::string_view(signature).substr(own.data() + own.size() - signature.data()));
}

}  // namespace ptxkit
