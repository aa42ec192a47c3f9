// Blocks that wait for each other, and the limits on work. No outcome may depend on the number of host threads.
#include <fmt/format.h>

#include "ptxkit/ptxkit.h"
#include "support/helpers.h"

namespace ptxkit::test {
namespace {

// Returns the word at %word, which starts as 0, or else the fault's name and message.
std::string outcome_of(std::string_view body, const LaunchConfig& config, const CpuOptions& options = {}) {
  const Device device = Device::cpu(options);
  const std::string text = fmt::format(R"(.func nothing() {{ ret; }}
    .entry k(.param .u64 word) {{
      .reg .u64 %word;  .reg .u32 %r<4>;  .reg .pred %p, %is_first, %never;
      ld.param.u64 %word, [word];  setp.eq.u64 %never, %word, 0;
      mov.u32 %r0, %tid.x;  setp.eq.u32 %is_first, %r0, 0;  mov.u32 %r0, 0;
      {}
    }})",
                                       body);
  const std::array<unsigned, 1> zero{};
  Buffer<unsigned> word = device.upload(std::span{zero});
  try {
    device.load(verify(module_with(text))).kernel<void(unsigned*)>("k").launch(config, word);
  } catch (const KernelFault& fault) {
    return fault.diagnostics().at(0).rule + ": " + fault.diagnostics().at(0).message;
  }
  return std::to_string(word.download().front());
}

// Thread 0 of each block arrives and waits, so many times. `meanwhile` is in its polling loop.
std::string grid_barriers(int rounds, std::string_view meanwhile = "") {
  return fmt::format(R"(mov.u32 %r2, %nctaid.x;  mov.u32 %r3, 0;
    again: add.u32 %r0, %r0, 1;  @!%is_first bra passed;
      red.global.add.u32 [%word], 1;
    poll: {}  ld.volatile.global.u32 %r1, [%word];  div.u32 %r1, %r1, %r2;  setp.lt.u32 %p, %r1, %r0;  @%p bra poll;
    passed: bar.sync 0;  setp.lt.u32 %p, %r0, {};  @%p bra again;)",
                     meanwhile, rounds);
}

// A call that its guard skips counts as a call, so these reach a limit on effort long before one on time.
std::string costly_loop(std::string_view start, int rounds) {
  std::string calls;
  for (int count = 0; count < 40; ++count) calls += "@%never call nothing;";
  return fmt::format("again: {} {} add.u32 %r0, %r0, 1;  setp.ne.u32 %p, %r0, {};  @%p bra again;", start, calls,
                     rounds);
}

}  // namespace

TEST_CASE("as many blocks can wait for each other as on a GPU", "[emulator]") {
  for (const unsigned threads : {1, 3}) {
    INFO(threads << " threads");
    const CpuOptions options{.threads = threads};
    CHECK(outcome_of(grid_barriers(3), {.grid = 264, .block = 1024}, options) == "792");
    CHECK(outcome_of(grid_barriers(20, "add.u32 %r3, %r3, 1;"), {.grid = 9, .block = 64}, options) == "180");
    CHECK(
        outcome_of(grid_barriers(1), {.grid = 265, .block = 1024}, options) ==
        "limit-exceeded: block (0, 0, 0), thread (0, 0, 0): all blocks that have started wait, and no more can start: "
        "the emulator holds 264 of this size at once, as an H100 does");
    check_contains(outcome_of(grid_barriers(1, "add.u32 %r2, %r3, 1000;"), {.grid = 40, .block = 64}, options),
                   "divergent-barrier: block (0, 0, 0), thread (0, 0, 0): deadlock");
  }
}

TEST_CASE("the default step limit weighs instructions, and is shared by threads that take turns", "[emulator]") {
  const LaunchConfig block{.grid = 1, .block = 1024};
  check_contains(outcome_of(costly_loop("", 0), block), "limit on the work of a warp");
  check_contains(outcome_of(costly_loop("bar.sync 0;", 0), block), "limit on the work of a block");
  check_contains(
      outcome_of(costly_loop("ld.volatile.global.u32 %r1, [%word];", 0), {.grid = 64, .block = 32}, {.threads = 1}),
      "limit on the work of blocks that wait");
  // Together these warps pass the limit, but they meet only once; and a chosen limit is each warp's own.
  CHECK(outcome_of(costly_loop("", 5000) + "bar.sync 0;", block) == "0");
  CHECK(outcome_of(costly_loop("bar.sync 0;", 5000), block, {.max_steps = 300'000}) == "0");
}

TEST_CASE("a special register that is not modelled is named", "[emulator]") {
  for (const std::string name : {"%pm3", "%envreg17"})
    check_contains(outcome_of("mov.b32 %r0, " + name + ";", {.grid = 1, .block = 1}), "the special register " + name);
}

TEST_CASE("each launch has a number of its own", "[emulator]") {
  const Device device = Device::cpu();
  const auto kernel = device
                          .load(verify(module_with(R"(.entry k(.param .u64 out) {
    .reg .u64 %out, %id;  ld.param.u64 %out, [out];  mov.u64 %id, %gridid;  st.global.u64 [%out], %id;
  })")))
                          .kernel<void(std::uint64_t*)>("k");
  Buffer<std::uint64_t> id = device.allocate<std::uint64_t>(1);
  for (const std::uint64_t expected : {1, 2}) {
    kernel.launch({.grid = 1, .block = 1}, id);
    CHECK(id.download().front() == expected);
  }
}

}  // namespace ptxkit::test
