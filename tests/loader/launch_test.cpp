// Launches, and what must never reach the driver. On the stand-in or a GPU.
#include "support/driver_watch.h"

namespace ptxkit::test {
namespace {

using Saxpy = void(float, const float*, float*, std::uint32_t);

Module load_saxpy(const Device& device) { return device.load(verify_file(kSourceDir / "examples/saxpy/saxpy.ptx")); }

Kernel<void()> empty_kernel(const Device& device, const std::string& directives, std::string_view target = "sm_75") {
  return device.load(verify(module_with(".visible .entry k() " + directives + " { ret; }", target, "7.8")))
      .kernel<void()>("k");
}

std::string refusal(const Kernel<void()>& kernel, const LaunchConfig& config) {
  return message_of([&] { kernel.launch(config); });
}

}  // namespace

TEST_CASE_METHOD(DriverWatch, "saxpy is launched with its arguments, on a borrowed stream and pointer") {
  const Device device = Device::cuda();
  const Stream theirs = device.create_stream();
  const std::vector<float> ones(1000, 1.0F);
  const Buffer<float> x = device.upload(std::span{ones});
  Buffer<float> y = device.upload(std::span{ones});
  const auto borrowed = DevicePtr<float>::borrow(y.data().address());
  load_saxpy(device).kernel<Saxpy>("saxpy").launch({.grid = 4, .block = 256, .stream = Stream::borrow(theirs.native())},
                                                   2.0F, x, borrowed + 1, 998);

  if (standin != nullptr) {
    check_last_arguments(2.0F, x.data().address(), y.data().address() + 4, 998U);
    CHECK(standin->launches.back().grid == Shape{4, 1, 1});
    CHECK(standin->launches.back().block == Shape{256, 1, 1});
    CHECK(standin->launches.back().stream == theirs.native());
  } else {
    std::vector<float> expected(1000, 3.0F);
    expected.front() = expected.back() = 1.0F;
    CHECK(y.download(theirs) == expected);
  }
}

TEST_CASE_METHOD(DriverWatch, "invalid PTX and denied findings never reach the driver") {
  const Device device = Device::cuda();
  CHECK_THROWS_AS(device.load(verify(module_with(".entry k() { add.u32 a, b; }"))), VerifyError);
  CHECK_THROWS_AS(
      device.load(verify(module_with(".func f() { call f; }"), {.levels = {{"dynamic-stack-size", Level::Deny}}})),
      VerifyError);
  check_never_called("cuModule");
}

TEST_CASE_METHOD(DriverWatch, "a wrong name or signature never reaches the driver") {
  const Module module = load_saxpy(Device::cuda());
  check_contains(message_of([&] { (void)module.kernel<Saxpy>("saxpi"); }), "did you mean 'saxpy'?");
  check_contains(message_of([&] { (void)module.kernel<void(float)>("saxpy"); }),
                 "the kernel has 4 parameters, and the signature 1");
  check_contains(message_of([&] { (void)module.kernel<void(double, float*, float*, int)>("saxpy"); }),
                 "parameter 1 is 4 bytes of .f32, but the signature has a double");
  check_contains(message_of([&] { (void)module.kernel<void(int, float*, float*, int)>("saxpy"); }),
                 "has an integer of 4 bytes");
  check_contains(message_of([&] { (void)module.kernel<void(float, float*, double, int)>("saxpy"); }), "parameter 3");
  check_contains(message_of([&] { (void)module.kernel<void(float, float*, float*, std::size_t)>("saxpy"); }),
                 "parameter 4");
  check_never_called("cuModuleGetFunction");
}

TEST_CASE_METHOD(DriverWatch, "a wrong shape never reaches the driver") {
  const Device device = Device::cuda();
  const Kernel<void()> plain = empty_kernel(device, "");
  check_contains(refusal(plain, {.grid = 0}), "must be at least 1");
  check_contains(refusal(plain, {.grid = -1}), "the grid is -1");
  check_contains(refusal(plain, {.grid = (std::size_t{1} << 32) + 1}), "the device allows");
  check_contains(refusal(plain, {.grid = {1, 65536}}), "the device allows");
  check_contains(refusal(plain, {.block = {64, 32}}), "has 2048 threads, but the device allows 1024");
  check_contains(refusal(plain, {.shared_bytes = SIZE_MAX}), "shared memory exceed");
  check_contains(refusal(empty_kernel(device, ".reqntid 16, 4"), {.block = 64}), ".reqntid requires 16 x 4 x 1");
  check_contains(refusal(empty_kernel(device, ".maxntid 128"), {.block = 129}), ".maxntid allows 128");
  check_never_called("cuLaunch");
  empty_kernel(device, ".maxntid 128").launch({.block = {8, 16}});
  device.synchronize();
}

TEST_CASE_METHOD(DriverWatch, "clusters are checked and passed on") {
  const Device device = Device::cuda();
  if (device.info().compute_capability < 90) {
    return check_contains(refusal(empty_kernel(device, ""), {.grid = 2, .cluster = 2}), "clusters need sm_90");
  }
  const Kernel<void()> pairs = empty_kernel(device, ".reqnctapercluster 2", "sm_90");
  const Kernel<void()> flexible = empty_kernel(device, ".explicitcluster .maxclusterrank 4", "sm_90");
  check_contains(refusal(pairs, {.grid = 3}), "not a multiple of the cluster");
  check_contains(refusal(pairs, {.grid = 4, .cluster = 4}), ".reqnctapercluster requires 2");
  check_contains(refusal(flexible, {.grid = 4}), "must give a cluster");
  check_contains(refusal(flexible, {.grid = 8, .cluster = 8}), ".maxclusterrank allows 4");
  check_never_called("cuLaunch");
  pairs.launch({.grid = 4});
  flexible.launch({.grid = {2, 2}, .cluster = {2, 2}});
  device.synchronize();
  if (standin != nullptr) CHECK(standin->launches.back().cluster == Shape{2, 2, 1});
}

TEST_CASE_METHOD(DriverWatch, "a cooperative launch is passed on, and one that is too large is explained") {
  const Device device = Device::cuda();
  const Kernel<void()> kernel = empty_kernel(device, "");
  kernel.launch({.grid = 2, .cooperative = true});
  device.synchronize();
  if (standin != nullptr) CHECK(standin->launches.back().is_cooperative);
  check_contains(refusal(kernel, {.grid = 100000, .cooperative = true}),
                 "cannot hold all blocks of a cooperative launch");
}

TEST_CASE_METHOD(DriverWatch, "a tensor map's settings reach the driver, or are refused by name on either device") {
  using Settings = TensorMapSettings;
  const Settings valid{
      .dtype = Settings::DataType::BF16, .dims = {64, 8, 2}, .box = {32, 4, 1}, .swizzle = Settings::Swizzle::Bytes64};
  const std::vector<std::pair<void (*)(Settings&), std::string_view>> mistakes{
      {[](Settings& map) { map.dims.resize(6, 1); }, "dims has 6 numbers"},
      {[](Settings& map) { map.dims[1] = 0; }, "dims[1] is 0"},
      {[](Settings& map) { map.box.pop_back(); }, "box has 2 numbers, but needs 3"},
      {[](Settings& map) { map.box[1] = 257; }, "box[1] is 257"},
      {[](Settings& map) { map.box[0] = 4; }, "rows of 8 bytes, which is no multiple of 16"},
      {[](Settings& map) { map.box[0] = 64; }, "the swizzle spans only 64"},
      {[](Settings& map) {
         map.strides = {136, 2048};
       },
       "strides[0] is 136"},
      {[](Settings& map) {
         map.strides = {128, 1ULL << 40};
       },
       "strides[1]"},
      {[](Settings& map) {
         map.element_strides = {1, 265, 1};
       },
       "element_strides[1]"},
      {[](Settings& map) { map.interleave = Settings::Interleave::Bytes32; }, "needs a swizzle of 32"},
      {[](Settings& map) { map = {.dims = {16}, .box = {16}, .oob_fill = Settings::Fill::Nan}; }, "oob_fill is nan"},
  };
  for (const Device& device : {Device::cpu(), Device::cuda()}) {
    if (device.info().compute_capability < 90) continue;
    const Buffer<std::uint16_t> room = device.allocate<std::uint16_t>(2048);
    const auto tensor = DevicePtr<const std::uint16_t>::borrow((room.data().address() + 31) / 32 * 32);
    for (const auto& [spoil, complaint] : mistakes) {
      Settings settings = valid;
      spoil(settings);
      check_contains(message_of([&] { (void)device.tensor_map(tensor, settings); }), complaint);
    }
    check_contains(message_of([&] { (void)device.tensor_map(tensor + 4, valid); }), "the address is");
    check_never_called("cuTensorMap");
    (void)device.tensor_map(tensor, valid);
  }
  if (standin == nullptr) return;
  const standin::TensorMap& given = standin->tensor_maps.at(0);
  CHECK(std::pair(given.type, given.swizzle) == std::pair(9, 2));
  CHECK(given.strides == std::vector<std::uint64_t>{128, 1024});
  CHECK(given.element_strides == std::vector<std::uint32_t>{1, 1, 1});
}

TEST_CASE_METHOD(DriverWatch, "dynamic shared memory goes past 48 KiB, and structs pass by value") {
  struct Pair {
    std::uint32_t offset;
    std::uint32_t value;
  };
  const Device device = Device::cuda();
  const auto kernel = device
                          .load(verify(module_with(R"(
    .extern .shared .align 4 .b8 dynamic[];
    .visible .entry k(.param .align 4 .b8 pair[8], .param .u64 out) {
      .reg .u32 %address, %offset, %value;
      .reg .u64 %out;
      ld.param.u32 %offset, [pair];
      ld.param.u32 %value, [pair+4];
      ld.param.u64 %out, [out];
      mov.u32 %address, dynamic;
      add.u32 %address, %address, %offset;
      st.volatile.shared.u32 [%address], %value;
      ld.volatile.shared.u32 %value, [%address];
      st.global.u32 [%out], %value;
    })")))
                          .kernel<void(Pair, std::uint32_t*)>("k");
  CHECK(kernel.attributes().registers > 0);
  Buffer<std::uint32_t> out = device.allocate<std::uint32_t>(1);
  kernel.launch({.shared_bytes = 60000}, {59996, 42}, out);
  if (standin != nullptr) {
    check_last_arguments(Pair{59996, 42}, out.data().address());
    CHECK(standin->launches.back().shared_bytes == 60000);
  } else {
    CHECK(out.download().front() == 42);
  }
}

}  // namespace ptxkit::test
