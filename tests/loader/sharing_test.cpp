// Handles that outlive their device, and threads that share one. On the emulator, and on the stand-in or a GPU.
#include <future>
#include <numeric>

#include "support/driver_watch.h"

namespace ptxkit::test {
namespace {

constexpr int kThreads = 8;
constexpr int kRounds = 25;

constexpr std::string_view kCounter = R"(
.visible .global .u32 total;
.visible .entry count(.param .u64 values) {
  .reg .u32 %thread;
  .reg .u64 %at;
  mov.u32 %thread, %tid.x;
  ld.param.u64 %at, [values];
  mad.wide.u32 %at, %thread, 4, %at;
  red.global.add.u32 [%at], 1;
  red.global.add.u32 [total], 1;
  ret;
})";

struct AnyDevice : DriverWatch {
  static Device open(bool is_emulator) { return is_emulator ? Device::cpu() : Device::cuda(); }

  /// What a launch adds to each value. The stand-in runs no kernels.
  [[nodiscard]] int step(bool is_emulator) const { return is_emulator || standin == nullptr ? 1 : 0; }
};

std::vector<int> warp_of_values(int first) {
  std::vector<int> values(32);
  std::iota(values.begin(), values.end(), first);
  return values;
}

// Catch2's assertions are for one thread only, so each gives back whether it saw what it should.
template <typename Work>
void check_on_threads(const Work& work) {
  std::vector<std::future<bool>> results(kThreads);
  for (int thread = 0; thread < kThreads; ++thread) results[thread] = std::async(std::launch::async, work, thread);
  for (std::future<bool>& result : results) CHECK(result.get());
}

}  // namespace

TEST_CASE_METHOD(AnyDevice, "each kind of handle works when it alone is left, on another thread") {
  const bool is_emulator = GENERATE(true, false);
  CAPTURE(is_emulator);
  const auto device = [&] { return open(is_emulator); };
  const auto module = [&] { return device().load(verify(module_with(kCounter))); };
  const auto use_alone = [](auto handle, const auto& use) {
    return std::async(std::launch::async, use, std::move(handle)).get();
  };
  const std::vector<int> values = warp_of_values(7);

  CHECK(use_alone(device().upload(std::span{values}), [](Buffer<int> buffer) { return buffer.download(); }) == values);
  CHECK(use_alone(module(), [](const Module& loaded) { return loaded.global<int>("total").download(); }) ==
        std::vector{0});
  CHECK(use_alone(module().global<int>("total"), [](Buffer<int> total) { return total.download(); }) == std::vector{0});
  CHECK(use_alone(device().record(), [](const Event& event) { return event.since(event).count(); }) >= 0);
  CHECK(use_alone(device().create_stream(), [&](const Stream& stream) {
          return device().upload(std::span{values}, stream).download(stream);
        }) == values);

  std::optional<Device> owner = device();
  Buffer<int> buffer = owner->upload(std::span{values});
  auto kernel = owner->load(verify(module_with(kCounter))).kernel<void(int*)>("count");
  owner.reset();
  use_alone(std::move(kernel), [&](const Kernel<void(int*)>& count) { count.launch({.block = 32}, buffer); });
  CHECK(buffer.download() == warp_of_values(7 + step(is_emulator)));
}

TEST_CASE_METHOD(AnyDevice, "threads share a device, a module and a kernel") {
  const bool is_emulator = GENERATE(true, false);
  CAPTURE(is_emulator);
  const Device device = open(is_emulator);
  const Module module = device.load(verify(module_with(kCounter)));
  const auto shared = module.kernel<void(int*)>("count");

  check_on_threads([&](int thread) {
    bool is_right = true;
    for (int round = 0; round < kRounds; ++round) {
      const int first = thread * 1000 + round;
      const std::vector<int> values = warp_of_values(first);
      const Stream stream = device.create_stream();
      Buffer<int> buffer = device.upload(std::span{values}, stream);
      shared.launch({.block = 32, .shared_bytes = static_cast<std::size_t>(round) << 11, .stream = stream}, buffer);
      module.kernel<void(int*)>("count").launch({.block = 32, .stream = stream}, buffer);
      device.record(stream).wait();
      is_right = is_right && buffer.download(stream) == warp_of_values(first + 2 * step(is_emulator));
    }
    return is_right;
  });

  constexpr int kLaunches = kThreads * kRounds * 2;
  CHECK(module.global<int>("total").download() == std::vector{kLaunches * 32 * step(is_emulator)});
  if (step(is_emulator) == 0) CHECK(standin->launches.size() == kLaunches);
}

TEST_CASE_METHOD(AnyDevice, "threads open devices and load one module at once") {
  const bool is_emulator = GENERATE(true, false);
  CAPTURE(is_emulator);
  const Device common = open(is_emulator);
  const VerifiedModule source = verify(module_with(kCounter));

  check_on_threads([&](int thread) {
    const Device device = thread % 2 == 0 ? common : open(is_emulator);
    const Module module = device.load(source);
    const auto count = module.kernel<void(int*)>("count");
    const std::vector<int> values = warp_of_values(thread);
    Buffer<int> buffer = device.upload(std::span{values});
    count.launch({.block = 32}, buffer);
    // An error finds its line in the source that all the threads share.
    const std::string refusal = message_of([&] { count.launch({.block = 0}, buffer); });
    return refusal.find(".entry count") != std::string::npos &&
           module.global<int>("total").download() == std::vector{32 * step(is_emulator)};
  });
}

}  // namespace ptxkit::test
