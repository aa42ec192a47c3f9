#include "identifiers.h"

#include <algorithm>

#include "ptxkit/support/text.h"

namespace ptxkit::embed {
namespace {

// The keywords, the macros that GCC defines by default or that every program has, and the header's own name.
constexpr std::string_view kReserved =
    "alignas alignof and and_eq asm auto bitand bitor bool break case catch char char8_t char16_t char32_t class "
    "co_await co_return co_yield compl concept const const_cast consteval constexpr constinit continue decltype "
    "default delete do double dynamic_cast else enum explicit export extern false float for friend goto if inline int "
    "long mutable namespace new noexcept not not_eq nullptr operator or or_eq private protected public register "
    "reinterpret_cast requires return short signed sizeof static static_assert static_cast struct switch template this "
    "thread_local throw true try typedef typeid typename typeof union unsigned using virtual void volatile wchar_t "
    "while xor xor_eq errno linux unix kVariants";

}  // namespace

std::string identifier_for(std::string_view name) {
  std::string identifier = name.empty() || std::isdigit(static_cast<unsigned char>(name.front())) != 0 ? "_" : "";
  for (const char letter : name) identifier += std::isalnum(static_cast<unsigned char>(letter)) != 0 ? letter : '_';
  return std::ranges::count(split(kReserved, " "), identifier) > 0 ? identifier + '_' : identifier;
}

std::string namespace_for(const std::filesystem::path& file) {
  std::string name = "ptx";
  for (const std::filesystem::path& part : file.parent_path() / file.stem())
    name += "::" + identifier_for(part.string());
  return name;
}

}  // namespace ptxkit::embed
