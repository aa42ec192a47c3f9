// A first argument of --needs-ptxas or --needs-gpu makes the run count as skipped where that is missing.
#define CATCH_CONFIG_RUNNER
#include "ptxkit/lint/lint.h"
#include "ptxkit/ptxkit.h"
#include "support/catch.h"

namespace {

constexpr int kSkipped = 77;

std::string reason_to_skip(std::string_view need) {
  if (need == "--needs-ptxas") return ptxkit::lint::find_toolkit_program("ptxas") ? "" : "ptxas was not found";
  try {
    ptxkit::Device::cuda();
    return {};
  } catch (const ptxkit::DeviceUnavailable& error) {
    return error.what();
  }
}

}  // namespace

int main(int count, char** words) {
  if (count > 1 && std::string_view(words[1]).starts_with("--needs-")) {
    if (const std::string reason = reason_to_skip(words[1]); !reason.empty()) {
      std::printf("skipped: %s\n", reason.c_str());
      return kSkipped;
    }
    words[1] = words[0];
    ++words;
    --count;
  }
  return Catch::Session().run(count, words) == 0 ? 0 : 1;
}
