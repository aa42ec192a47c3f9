#include "ptxkit/binaries/binary.h"

#include "fuzz/targets.h"
#include "ptxkit/support/error.h"

namespace ptxkit::fuzz {

void try_binary(std::string_view input) {
  // Within the limits a few bytes may stand for a GiB, which would leave no time for anything else.
  constexpr std::uint64_t kLargestUnpacked = 1 << 20;
  try {
    const binaries::Binary binary("input", input);
    const std::vector<binaries::Module>& modules = binary.contents().modules;
    for (const binaries::Module& module : modules) {
      const std::string_view bytes = module.payload.bytes;
      require(input.begin() <= bytes.begin() && bytes.end() <= input.end(), "a payload lies inside the file");
      require(module.name.find('/') == std::string::npos, "a module's name is no path");
      if (module.payload.unpacked_size > kLargestUnpacked) return;
    }
    for (const std::string& remark : binary.remarks()) require(!remark.empty(), "a remark says something");
    for (const binaries::Module* module : binary.distinct_modules())
      require(binary.text_of(*module).size() <= module->payload.unpacked_size, "a text is no longer than it claims");
  } catch (const Error&) {
    // That is an answer.
  }
}

}  // namespace ptxkit::fuzz
