#include "ptxkit/parser/types.h"

#include <algorithm>

namespace ptxkit {
namespace {

constexpr std::array<std::string_view, 8> kSpaceNames{"generic", "reg",   "global", "const",
                                                      "shared",  "local", "param",  "tex"};

}  // namespace

Type type_named(std::string_view spelling) {
  const auto* found = std::ranges::find(kTypeInfo, spelling, &TypeInfo::spelling);
  return found == kTypeInfo.end() ? Type::None : static_cast<Type>(found - kTypeInfo.begin());
}

std::string_view name_of(Space space) { return kSpaceNames[static_cast<std::size_t>(space)]; }

Space space_named(std::string_view spelling) {
  const auto* found = std::ranges::find(kSpaceNames, spelling);
  return found == kSpaceNames.end() ? Space::Generic : static_cast<Space>(found - kSpaceNames.begin());
}

}  // namespace ptxkit
