// What test blocks cannot show of Hopper kernels: the notes of a report, counters, memory after a fault, and the GPU
// that the emulator stands for.
#include <fmt/format.h>

#include "ptxkit/ptxkit.h"
#include "support/helpers.h"

namespace ptxkit::test {
namespace {

constexpr std::string_view kBulkLoad = R"(
  @%first mbarrier.init.shared.b64 [full], 1;
  bar.sync 0;
  @%first mbarrier.arrive.expect_tx.shared.b64 _, [full], 1024;
  @%first cp.async.bulk.shared::cluster.global.mbarrier::complete_tx::bytes [tile], [%data], 1024, [full];
)";
constexpr std::string_view kWaitForLoad = "wait: mbarrier.try_wait.parity.shared.b64 %p, [full], 0; @!%p bra wait;";

Kernel<void(std::uint32_t*)> kernel_of(const Device& device, std::string_view body, std::string_view directives = "") {
  const std::string text = fmt::format(R"(.version 8.3
    .target sm_90a
    .address_size 64
    .file 1 "k.cu"
    .entry k(.param .u64 data) {} {{
      .shared .align 1024 .b8 tile[1024];  .shared .align 8 .b64 full;
      .reg .b32 %thread, %r<4>;  .reg .u64 %data, %wide;  .reg .pred %first, %p;
      mov.u32 %thread, %tid.x;  setp.eq.u32 %first, %thread, 0;  ld.param.u64 %data, [data];
      {}
    }})",
                                       directives, body);
  return device.load(verify(text)).kernel<void(std::uint32_t*)>("k");
}

Buffer<std::uint32_t> sevens(const Device& device) {
  const std::vector<std::uint32_t> words(256, 7);
  return device.upload(std::span(words));
}

Diagnostic fault_in(const Kernel<void(std::uint32_t*)>& kernel, const LaunchConfig& config,
                    Buffer<std::uint32_t>& data) {
  try {
    kernel.launch(config, data);
  } catch (const KernelFault& fault) {
    return fault.diagnostics().at(0);
  }
  FAIL("there was no fault");
  return {};
}

}  // namespace

TEST_CASE("a deadlock says what each barrier has and lacks, however many blocks wait to start", "[emulator]") {
  const Device device = Device::cpu();
  Buffer<std::uint32_t> data = sevens(device);
  const std::string body = fmt::format(R"(
    @%first mbarrier.init.shared.b64 [full], 3;
    bar.sync 0;
    setp.hs.u32 %p, %thread, 32;  @%p bar.sync 2, 64;
    @%first mbarrier.arrive.expect_tx.shared.b64 _, [full], 48;
    @%first cp.async.bulk.shared::cluster.global.mbarrier::complete_tx::bytes [tile], [%data], 16, [full];
    {})",
                                       kWaitForLoad);
  const Diagnostic fault = fault_in(kernel_of(device, body), {.grid = 100000, .block = 64}, data);
  CHECK(fault.rule == "mbarrier-misuse");
  REQUIRE(fault.notes.size() == 3);
  CHECK(fault.notes[0].message == "threads 32-63: waiting at this barrier, number 2, which has 32 of 64 threads");
  CHECK(fault.notes[1].message == "threads 0-31: polling here for the mbarrier at byte 0 of 'full'");
  check_contains(fault.notes[2].message, "has 1 of 3 arrivals and 16 of 48 bytes; it lacks 2 arrivals and 32 bytes");
}

TEST_CASE("a race has the source line of each side", "[emulator]") {
  const Device device = Device::cpu({.threads = 1});
  Buffer<std::uint32_t> data = sevens(device);
  const auto kernel = kernel_of(
      device,
      ".loc 1 10 3\n ld.global.u32 %r0, [%data]; add.u32 %r0, %r0, 1;\n.loc 1 11 3\n st.global.u32 [%data], %r0;");
  const Diagnostic fault = fault_in(kernel, {.grid = 2, .block = 1}, data);
  CHECK(fault.rule == "global-memory-race");
  CHECK(fault.source.value_or(SourceOrigin{}).line == 10);
  CHECK(fault.notes.at(0).source.value_or(SourcePosition{}).line == 11);
}

TEST_CASE("without the sanitizer, a copy lands only at its wait", "[emulator]") {
  const Device device = Device::cpu({.sanitize = false});
  Buffer<std::uint32_t> data = sevens(device);
  const std::string body =
      fmt::format(R"(st.shared.u32 [tile], 1;  {}  ld.shared.u32 %r0, [tile];  {}  ld.shared.u32 %r1, [tile];
    st.shared.u32 [tile], 2;
    cp.async.bulk.global.shared::cta.bulk_group [%data], [tile], 16;
    cp.async.bulk.commit_group;
    ld.global.u32 %r2, [%data];
    cp.async.bulk.wait_group 0;
    ld.global.u32 %r3, [%data];
    st.global.v4.u32 [%data], {{%r0, %r1, %r2, %r3}};)",
                  kBulkLoad, kWaitForLoad);
  kernel_of(device, body).launch({}, data);
  std::vector<std::uint32_t> seen = data.download();
  seen.resize(4);
  CHECK(seen == std::vector<std::uint32_t>{1, 7, 7, 2});
}

TEST_CASE("the copy engine and wgmma are counted", "[emulator]") {
  Counts total;
  const Device device = Device::cpu({.on_counters = [&](const Counters& all) { total = all.total; }});
  Buffer<std::uint32_t> data = sevens(device);
  const auto wavefronts_with = [&](std::string_view work) {
    kernel_of(device, fmt::format("{} {} {}", kBulkLoad, kWaitForLoad, work)).launch({.block = 128}, data);
    return total.shared_wavefronts;
  };
  const std::uint64_t before = wavefronts_with("");
  CHECK(wavefronts_with(R"(
    mov.u64 %wide, tile;  shr.u64 %wide, %wide, 4;  or.b64 %wide, %wide, 0x80000;
    wgmma.fence.sync.aligned;
    wgmma.mma_async.sync.aligned.m64n8k16.f32.f16.f16 {%r0, %r1, %r2, %r3}, %wide, %wide, 0, 1, 1, 0, 0;
    wgmma.commit_group.sync.aligned;  wgmma.wait_group.sync.aligned 0;)") == before + (64 + 8) * 32 / 128);
  CHECK(total.multiply_adds == 64 * 8 * 16);
  CHECK(std::pair(total.global_loads.bytes, total.global_loads.sectors) ==
        std::pair<std::uint64_t, std::uint64_t>(1024, 32));
}

TEST_CASE("an unsupported instruction is reported as soon as a thread cannot avoid it", "[emulator]") {
  const Device device = Device::cpu();
  Buffer<std::uint32_t> data = sevens(device);
  const auto kernel = kernel_of(device, R"(
    mov.u32 %r0, %nctaid.x;  setp.eq.u32 %p, %r0, 1;  @%p ret;
    st.global.u32 [%data], 0;
  again:
    sub.u32 %r0, %r0, 1;  setp.ne.u32 %p, %r0, 0;  @%p bra again;
    multimem.st.global.u32 [%data], 1;)");
  kernel.launch({}, data);
  const Diagnostic fault = fault_in(kernel, {.grid = 2}, data);
  CHECK(fault.rule == "unsupported-instruction");
  check_contains(fault.place.excerpt, "multimem.st");
  CHECK(data.download().front() == 7);
}

TEST_CASE("a chosen GPU has its own limits, and refuses what it cannot run", "[emulator]") {
  const Device ada = Device::cpu({.gpu = EmulatedGpu::Sm89});
  CHECK(ada.info().compute_capability == 89);
  CHECK(ada.info().max_shared_bytes_per_block == 99 << 10);
  check_contains(message_of([&] { (void)kernel_of(ada, ""); }), "code for sm_90a does not run on sm_89");
  check_contains(message_of([&] { (void)ada.tensor_map(nullptr, {}); }), "needs sm_90");

  const Device hopper = Device::cpu();
  Buffer<std::uint32_t> data = sevens(hopper);
  kernel_of(hopper, "").launch({.grid = 264, .block = 1024, .cooperative = true}, data);
  check_contains(message_of([&] {
                   kernel_of(hopper, "").launch({.grid = 133, .shared_bytes = 200 << 10, .cooperative = true}, data);
                 }),
                 "needs all its 133 blocks at once, but the device holds 132");
}

}  // namespace ptxkit::test
