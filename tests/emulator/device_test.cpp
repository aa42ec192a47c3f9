// The emulator behind the C++ API: its reports, options and counters.
#include <fmt/format.h>

#include <cmath>

#include "ptxkit/ptxkit.h"
#include "support/helpers.h"

namespace ptxkit::test {
namespace {

// One warp runs `body`, with its lane in %lane and the addresses of 4 KiB in %global and %shared.
void run_warp(const Device& device, std::string_view body, Buffer<float>& data) {
  const std::string kernel = fmt::format(R"(.entry k(.param .u64 data) {{
    .shared .align 128 .b8 tile[4096];
    .reg .u32 %lane, %shared, %r<4>;  .reg .u64 %global;
    mov.u32 %lane, %laneid;  mov.u32 %shared, tile;  ld.param.u64 %global, [data];
    {}
  }})",
                                         body);
  device.load(verify(module_with(kernel, "sm_80"))).kernel<void(float*)>("k").launch({.grid = 1, .block = 32}, data);
}

Counts counts_of(std::string_view body) {
  Counts total;
  const Device device =
      Device::cpu({.sanitize = false, .on_counters = [&](const Counters& all) { total = all.total; }});
  Buffer<float> data = device.allocate<float>(1024);
  run_warp(device, body, data);
  return total;
}

using Pair = std::pair<std::uint64_t, std::uint64_t>;

}  // namespace

TEST_CASE("global traffic is counted in bytes and sectors", "[emulator]") {
  const auto traffic = [](int stride, std::string_view load) {
    const Traffic loads =
        counts_of(fmt::format("mad.wide.u32 %global, %lane, {}, %global; {}", stride, load)).global_loads;
    return Pair{loads.bytes, loads.sectors};
  };
  CHECK(traffic(4, "ld.global.u32 %r0, [%global];") == Pair{128, 4});
  CHECK(traffic(4, "ld.global.u32 %r0, [%global+4];") == Pair{128, 5});
  CHECK(traffic(8, "ld.u32 %r0, [%global];") == Pair{128, 8});
  CHECK(traffic(128, "ld.global.u32 %r0, [%global];") == Pair{128, 32});
  CHECK(traffic(0, "ld.global.u32 %r0, [%global];") == Pair{4, 1});
  CHECK(traffic(16, "ld.global.v4.u32 {%r0, %r1, %r2, %r3}, [%global];") == Pair{512, 16});
  CHECK(counts_of("st.global.u16 [%global], 1;").global_stores.bytes == 2);
  CHECK(counts_of("mov.u32 %r0, 1; mov.u32 %r1, 1;").warp_instructions == counts_of("").warp_instructions + 2);
}

TEST_CASE("shared-memory wavefronts are counted beside the ideal", "[emulator]") {
  const auto wavefronts = [](int stride, std::string_view access, std::string_view swizzle = "") {
    const Counts counts = counts_of(
        fmt::format("mul.lo.u32 %r0, %lane, {}; {} add.u32 %shared, %shared, %r0; {}", stride, swizzle, access));
    return Pair{counts.shared_wavefronts, counts.ideal_wavefronts};
  };
  constexpr std::string_view kWord = "ld.shared.u32 %r0, [%shared];";
  CHECK(wavefronts(4, kWord) == Pair{1, 1});
  CHECK(wavefronts(0, kWord) == Pair{1, 1});
  CHECK(wavefronts(8, kWord) == Pair{2, 1});
  CHECK(wavefronts(12, kWord) == Pair{1, 1});
  CHECK(wavefronts(128, kWord) == Pair{32, 1});
  CHECK(wavefronts(1, "st.shared.u8 [%shared], 1;") == Pair{1, 1});

  constexpr std::string_view kSwizzle = "and.b32 %r1, %lane, 7; shl.b32 %r1, %r1, 4; xor.b32 %r0, %r0, %r1;";
  for (const std::string_view access : {"ld.shared.v4.u32 {%r0, %r1, %r2, %r3}, [%shared];",
                                        "ldmatrix.sync.aligned.m8n8.x4.shared.b16 {%r0, %r1, %r2, %r3}, [%shared];"}) {
    CHECK(wavefronts(16, access) == Pair{4, 4});
    CHECK(wavefronts(128, access) == Pair{32, 4});
    CHECK(wavefronts(128, access, kSwizzle) == Pair{4, 4});
  }
  CHECK(wavefronts(128, "ldmatrix.sync.aligned.m8n8.x1.shared.b16 {%r0}, [%shared];") == Pair{8, 1});
}

TEST_CASE("a launch throws the report, with both lines of a race, and the device stays usable", "[emulator]") {
  const Device device = Device::cpu();
  Buffer<float> data = device.allocate<float>(1);
  try {
    run_warp(device, "mad.lo.u32 %r0, %lane, 4, %shared; st.shared.u32 [%r0], 1;\n ld.shared.u32 %r0, [tile];", data);
    FAIL("there was no fault");
  } catch (const KernelFault& fault) {
    const Diagnostic& report = fault.diagnostics().at(0);
    CHECK(report.rule == "shared-memory-race");
    CHECK(report.place.line == 9);
    CHECK(report.notes.at(0).place.line == 8);
  }
  run_warp(device, "st.global.f32 [%global], 2.0;", data);
  CHECK(data.download().front() == 2);
}

TEST_CASE("approximations can be as inexact as the manual allows", "[emulator]") {
  const auto error_in_ulps = [](Approximations approximations) {
    const Device device = Device::cpu({.approximations = approximations});
    Buffer<float> data = device.allocate<float>(1);
    run_warp(device, ".reg .f32 %f; ex2.approx.f32 %f, 0.3; st.global.f32 [%global], %f;", data);
    return (data.download().front() - std::exp2(double{0.3F})) * 0x1p23;
  };
  CHECK(std::abs(error_in_ulps(Approximations::Closest)) <= 0.5);
  // The bound is 2, and the farthest number within it is over 1 away.
  CHECK(std::abs(error_in_ulps(Approximations::Larger) - 1.5) <= 0.5);
  CHECK(std::abs(error_in_ulps(Approximations::Smaller) + 1.5) <= 0.5);
}

}  // namespace ptxkit::test
