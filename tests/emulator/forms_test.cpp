// Each row of the instruction table, with its modifiers drawn at random, gives the results that the manual
// describes, and the same on two devices.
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
  std::set<std::string_view> without_reference;
  for (const isa::Form& form : isa::all_forms()) {
    // One row has most conversions.
    const bool is_large = form.op == isa::Op::Cvt;
    for (int draw = 0; draw < (is_large ? 20 * draws : draws); ++draw) {
      const std::optional<differential::Sample> sample = generator.valid(form);
      if (!sample) break;
      if (!FormKernel::can_run(sample->signature) || !tried.insert(sample->signature.mnemonic).second) continue;
      const FormKernel kernel(*sample);
      INFO(sample->text());
      std::vector<std::uint64_t> results;
      std::string difference;
      CHECK_NOTHROW(difference = kernel.difference(results = kernel.run(left), kernel.run(right)));
      if (!difference.empty()) FAIL_CHECK("the devices differ: " << difference);
      const std::optional<std::vector<std::uint64_t>> expected = kernel.expected();
      if (!expected) without_reference.insert(form.name);
      difference = expected ? kernel.difference(results, *expected) : "";
      if (!difference.empty()) FAIL_CHECK("the emulator and the manual differ: " << difference);
    }
  }
  CHECK(tried.size() > 1000);
  // compiled/matrices.cu holds these to host code.
  for (const char* name : {"ldmatrix", "mma", "movmatrix", "stmatrix"}) without_reference.erase(name);
  CAPTURE(without_reference);
  CHECK(without_reference.empty());
}

}  // namespace

TEST_CASE("each form gives the manual's results, also with the sanitizer and inexact approximations", "[forms]") {
  compare_forms(Device::cpu({.sanitize = false}), Device::cpu({.approximations = Approximations::Mixed}), 24);
}

TEST_CASE("each form gives the same results on the emulator and the GPU", "[gpu]") {
  compare_forms(Device::cpu(), Device::cuda(), 40);
}

}  // namespace ptxkit::test
