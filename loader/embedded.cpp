#include "ptxkit/loader/embedded.h"

#include <fmt/format.h>

#include "ptxkit/support/text.h"

namespace ptxkit {

const EmbeddedModule& detail::find_variant(std::span<const EmbeddedModule> variants, std::string_view name) {
  for (const EmbeddedModule& each : variants) {
    if (name.empty() || each.variant == name) return each;
  }
  std::vector<std::string> known;
  for (const EmbeddedModule& each : variants) known.push_back(quote(each.variant));
  throw Error(fmt::format("{} has no variant {}; try {}", variants.front().file, quote(name), one_of(known)));
}

}  // namespace ptxkit
