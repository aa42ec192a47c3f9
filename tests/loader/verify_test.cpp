#include <type_traits>

#include "ptxkit/ptxkit.h"
#include "support/helpers.h"

namespace ptxkit::test {

// Only verification makes what `load` takes, and a host pointer is no kernel argument.
static_assert(!std::is_default_constructible_v<VerifiedModule> &&
              !std::is_constructible_v<VerifiedModule, std::string>);
static_assert(!std::is_convertible_v<float*, DevicePtr<float>>);
static_assert(!std::is_convertible_v<Buffer<int>&, DevicePtr<float>>);
static_assert(!std::is_convertible_v<const Buffer<float>&, DevicePtr<float>>);
static_assert(std::is_convertible_v<Buffer<float>&, DevicePtr<const float>>);

TEST_CASE("invalid PTX throws its diagnostics", "[verify]") {
  try {
    verify(module_with(".entry k() { frobnicate; }"), {.name = "mine"});
    FAIL("it was accepted");
  } catch (const VerifyError& error) {
    REQUIRE(error.diagnostics().size() == 1);
    CHECK(error.diagnostics().front().place.line == 4);
    check_contains(error.what(), "mine:4:14");
  }
  check_contains(message_of([] { verify_file("no/such.ptx"); }), "cannot read no/such.ptx");
}

TEST_CASE("levels decide which findings fail", "[verify]") {
  const std::string text = module_with(".func f(.reg .f64 x) { add.f64 x, x, x; }");
  CHECK(verify(text).diagnostics().size() == 1);
  CHECK(verify(text, {.levels = {{"all", Level::Allow}}}).diagnostics().empty());
  CHECK_THROWS_AS(verify(text, {.levels = {{"warnings", Level::Deny}}}), VerifyError);
  check_contains(message_of([&] { verify(text, {.levels = {{"verbos", Level::Deny}}}); }), "did you mean 'verbose'?");
}

TEST_CASE("an estimate never fails, and an unresolved name always does", "[verify]") {
  const VerifiedModule spills =
      verify_file(kSourceDir / "tests/lint/cases/spills.ptx", {.levels = {{"register-spills", Level::Forbid}}});
  REQUIRE(spills.diagnostics().size() == 1);
  CHECK(spills.diagnostics().front().estimate);
  CHECK(spills.diagnostics().front().severity == Severity::Warning);

  const std::string text =
      "// ptxlint: allow(unresolved-extern)\n" + module_with(".extern .func f(); .entry k() { call f; }");
  check_contains(message_of<VerifyError>([&] {
                   verify(text, {.levels = {{"all", Level::Allow}}});
                 }),
                 "unresolved-extern");
}

TEST_CASE("the hash follows the tokens", "[verify]") {
  const std::string hash = verify(module_with(".entry k() { ret; }")).hash();
  CHECK(hash == "a615cd9a74cbc24107d78424d561f7c8");  // From xxhsum -H2.
  CHECK(verify(module_with("// Comment.\r\n.entry\tk ( )\r\n{ret;}") + '\0').hash() == hash);
  CHECK(verify(module_with(".entry k() { exit; }")).hash() != hash);
}

}  // namespace ptxkit::test
