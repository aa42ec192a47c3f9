#include <fmt/format.h>

#include "analysis/call_graph.h"
#include "analysis/pressure.h"
#include "support/helpers.h"

namespace ptxkit::test {
namespace {

std::vector<std::uint32_t> list(std::span<const BlockId> items) { return {items.begin(), items.end()}; }

template <typename A, typename B>
constexpr bool kMix = std::convertible_to<A, B> || requires(A a, B b) {
  a == b;
}
|| requires(A a, B b) { a < b; };
static_assert(kMix<lint::StepId, lint::StepId> && !kMix<lint::StepId, InstructionId>);
static_assert(!std::convertible_to<std::uint32_t, lint::StepId>);

}  // namespace

TEST_CASE("blocks end at branches, and guards fall through", "[lint]") {
  const lint::CheckedFile file(SourceFile("t", module_with(R"(
    .entry k() {
      .reg .pred p; .reg .u32 r;
      mov.u32 r, 0;
    top:
      @p exit;
      @p bra top;
    ways: .branchtargets top, last;
      brx.idx r, ways;
    last:
      ret;
    })")));
  REQUIRE(file.errors.empty());
  const isa::ControlFlow flow(file.module, file.module.functions.front());
  using Blocks = std::vector<std::uint32_t>;
  REQUIRE(flow.blocks.size() == 6);
  CHECK(list(flow.successors[1]) == Blocks{2});
  CHECK(list(flow.successors[2]) == Blocks{1, 3});
  CHECK(list(flow.successors[3]) == Blocks{1, 4});
  CHECK(flow.successors[4].empty());
  CHECK(list(flow.predecessors[1]) == Blocks{0, 2, 3});
}

TEST_CASE("a value read at the top of a loop is live all through it", "[lint]") {
  const auto peak = [](std::string_view branch) {
    const lint::CheckedFile file(SourceFile("t", module_with(fmt::format(R"(
      .shared .b8 s[16];
      .entry k() {{
        .reg .pred p; .reg .u64 wide; .reg .u32 a, b, constant;
        ld.shared.u64 wide, [s];
        mov.u32 constant, 7;
      top:
        st.shared.u64 [s], wide;
        ld.shared.u32 a, [s];
        @p bra middle;
      middle:
        ld.shared.u32 b, [s];
        st.shared.v4.u32 [s], {{a, b, constant, constant}};
        {}
      }})",
                                                                         branch))));
    REQUIRE(file.errors.empty());
    const isa::Function& kernel = file.module.functions.front();
    lint::Cutoffs cutoffs;
    return lint::measure_pressure(file.module, kernel, isa::ControlFlow(file.module, kernel), cutoffs).peak;
  };
  CHECK(peak("") == 2);
  CHECK(peak("@p bra top;") == 4);
}

TEST_CASE("launch bounds set the register budget", "[lint]") {
  const auto budget = [](isa::LaunchBounds bounds) { return bounds.register_budget(); };
  CHECK(budget({}) == 255);
  CHECK(budget({.max_registers = 40}) == 40);
  CHECK(budget({.max_block = {{1024, 1, 1}}}) == 64);
  CHECK(budget({.required_block = {{16, 16, 1}}, .min_blocks_per_sm = 3}) == 80);
}

TEST_CASE("a cycle through 100,000 functions is one finding", "[lint]") {
  constexpr int kFunctions = 100000;
  std::string text = ".func f0();\n";
  for (int at = kFunctions - 1; at >= 0; --at)
    text += fmt::format(".func f{}() {{ call f{}; }}\n", at, (at + 1) % kFunctions);
  const std::vector<Diagnostic> found =
      lint::lint(lint::CheckedFile(SourceFile("t", module_with(text))), {}).diagnostics;
  REQUIRE(found.size() == 1);
  check_contains(found.front().message, "f0 -> f1 -> f2 -> f3 -> f4 -> f5 -> ... -> f99995");
}

}  // namespace ptxkit::test
