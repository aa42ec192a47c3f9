// Each row of the instruction table, with its modifiers drawn at random, gives the same results on two devices.
#include <set>

#include "emulator/form_kernel.h"
#include "support/helpers.h"

namespace ptxkit::test {
namespace {

void compare_forms(const Device& left, const Device& right, int draws) {
  const isa::Platform platform{{8, 4}, {std::min(right.info().compute_capability, 90)}};
  differential::Generator generator(1, platform.version);
  generator.restrict_to(platform);
  std::set<std::string> tried;
  for (const isa::Form& form : isa::all_forms()) {
    for (int draw = 0; draw < draws; ++draw) {
      const std::optional<differential::Sample> sample = generator.valid(form);
      if (!sample) break;
      if (!FormKernel::can_run(sample->signature) || !tried.insert(sample->signature.mnemonic).second) continue;
      const FormKernel kernel(*sample);
      std::string difference;
      INFO(sample->text());
      CHECK_NOTHROW(difference = kernel.difference(kernel.run(left), kernel.run(right)));
      if (!difference.empty()) FAIL_CHECK(difference);
    }
  }
  CHECK(tried.size() > 1000);
}

}  // namespace

TEST_CASE("the sanitizer and inexact approximations change no form's results", "[forms]") {
  compare_forms(Device::cpu({.sanitize = false}), Device::cpu({.approximations = Approximations::Mixed}), 12);
}

TEST_CASE("each form gives the same results on the emulator and the GPU", "[gpu]") {
  compare_forms(Device::cpu(), Device::cuda(), 40);
}

}  // namespace ptxkit::test
