// What a program uses that learns of its kernels and memory only as it runs. On the emulator, and on a driver that runs
// kernels.
#include <cstring>

#include "support/driver_watch.h"

namespace ptxkit::test {
namespace {

std::vector<LinkInput> two_units() {
  return {{"main.ptx", module_with(R"(
.extern .func (.param .u32 sum) plus(.param .u32 x);
.global .u32 own = 100;
.visible .entry k(.param .u8 x, .param .u64 out) {
    .reg .u32 value, added;  .reg .u64 at;
    ld.param.u8 value, [x];
    call (value), plus, (value);
    ld.global.u32 added, [own];
    add.u32 value, value, added;
    ld.param.u64 at, [out];
    st.global.u32 [at], value;
})")},
          {"plus.ptx", module_with(R"(
.global .u32 own = 20;
.visible .func (.param .u32 sum) plus(.param .u32 x) {
    .reg .u32 value, added;
    ld.param.u32 value, [x];
    ld.global.u32 added, [own];
    add.u32 value, value, added;
    st.param.u32 [sum], value;
})")}};
}

void check_untyped_use(const Device& device) {
  const UntypedKernel kernel = device.load(link(two_units())).untyped_kernel("k");
  REQUIRE(kernel.parameters().size() == 2);
  CHECK(kernel.parameters()[1].offset == 8);
  CHECK(kernel.parameters()[1].bytes == 8);
  const auto store_at = [&](DevicePtr<std::uint32_t> out) {
    const std::array<std::uint64_t, 2> arguments{3, out.address()};
    kernel.launch({}, std::as_bytes(std::span(arguments)));
    device.synchronize();
  };
  check_contains(message_of([&] { kernel.launch({}, {}); }), "its parameters take 16 bytes, and the arguments 0");

  std::vector<std::uint32_t> host{1, 2, 3};
  Buffer<std::uint32_t> buffer = device.upload(std::span{host});
  store_at(buffer.data() + 2);
  buffer.slice(0, 1).copy_from(buffer.slice(2, 1));
  CHECK(buffer.download() == std::vector<std::uint32_t>{123, 2, 123});
  check_contains(message_of([&] { (void)buffer.slice(2, 2); }), "cannot take 2 elements from element 2");

  store_at(device.map(std::span{host}).data() + 1);
  CHECK(host == std::vector<std::uint32_t>{1, 123, 3});
}

}  // namespace

TEST_CASE("linked units run untyped on the emulator") { check_untyped_use(Device::cpu()); }

TEST_CASE_METHOD(DriverWatch, "linked units run untyped through a driver") {
  if (standin == nullptr) check_untyped_use(Device::cuda());
}

TEST_CASE("a link names what is missing or defined twice") {
  std::vector<LinkInput> units = two_units();
  check_contains(message_of<VerifyError>([&] { link(std::span(units).first(1)); }), "plus");
  units.push_back(units.back());
  check_contains(message_of([&] { link(units); }), "'plus'");
}

}  // namespace ptxkit::test
