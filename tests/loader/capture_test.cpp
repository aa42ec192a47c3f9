// The loader, while its caller captures a CUDA graph. The stand-in reports a free under a kernel or graph, and a leak.
#include <future>

#include "support/driver_watch.h"

namespace ptxkit::test {
namespace {

using standin::CaptureMode;

struct Slice {
  std::uint64_t count;
  DevicePtr<int> first;
};

struct Capturing : DriverWatch {
  static Stream callers_stream(int& handle, bool is_blocking) {
    driver_function<int(void*, bool)>("standin_open_stream")(&handle, is_blocking);
    return Stream::borrow(&handle);
  }

  static Module load(const Device& device) {
    return device.load(verify(module_with(R"(
      .visible .global .u32 g;
      .visible .entry k(.param .u64 p) { ret; }
      .visible .entry of_slice(.param .align 8 .b8 slice[16]) { ret; })")));
  }

  [[nodiscard]] auto count_of(std::string_view call) const { return std::ranges::count(standin->calls, call); }

  std::array<int, 2> handles{};
  const Stream stream = callers_stream(handles[0], true);
  const Stream other = callers_stream(handles[1], false);
};

}  // namespace

TEST_CASE_METHOD(Capturing, "allocating, loading, launching and freeing leave a capture valid", "[standin]") {
  const CaptureMode mode = GENERATE(CaptureMode::Global, CaptureMode::ThreadLocal, CaptureMode::Relaxed);
  const std::launch thread = GENERATE(std::launch::deferred, std::launch::async);
  CAPTURE(mode, thread);
  const Device device = Device::cuda();
  std::optional<Buffer<int>> earlier = device.allocate<int>(1);
  load(device).kernel<void(int*)>("k").launch({.stream = stream}, *earlier);

  CallersGraph graph(stream, mode);
  std::async(thread, [&] {
    earlier.reset();
    const Device second = Device::cuda();
    const std::array values{1};
    Buffer<int> buffer = second.upload(std::span{values}, other);
    load(second).kernel<void(int*)>("k").launch({.stream = other}, buffer);
    (void)second.record(other).is_done();
    (void)second.create_stream();
  }).get();
  CHECK(count_of("cuMemFree_v2") == 2);
  CHECK(count_of("cuModuleUnload") == 2);
  CHECK(graph.end() == 0);
}

TEST_CASE_METHOD(Capturing, "a free waits for work on a stream that is now capturing, or gone", "[standin]") {
  const Device device = Device::cuda();
  const auto kernel = load(Device::cuda()).kernel<void(int*)>("k");
  std::optional<Buffer<int>> buffer = device.allocate<int>(1);
  kernel.launch({.stream = stream}, *buffer);
  kernel.launch({.stream = other}, *buffer);
  buffer->copy_from(*buffer, device.create_stream());
  kernel.launch({.stream = callers_stream(handles[1], false)}, nullptr);  // A new stream, with the handle of `other`.

  CallersGraph graph(stream);
  CHECK(standin->timeline.unfinished.size() == 4);
  buffer.reset();
  CHECK(standin->timeline.unfinished.empty());
  CHECK(graph.end() == 0);
}

TEST_CASE_METHOD(Capturing, "a graph keeps what its nodes use, and only that, until it is destroyed", "[standin]") {
  const Device device = Device::cuda();
  std::optional<CallersGraph> graph(stream);
  {
    const Module module = load(device);
    Buffer<int> plain = device.allocate<int>(1);
    Buffer<int> sliced = device.allocate<int>(8);
    Buffer<int> variable = load(device).global<int>("g");
    const Buffer<int> unused = device.allocate<int>(1);
    module.kernel<void(int*)>("k").launch({.stream = stream}, plain);
    device.record(stream).hold_back(other);
    module.kernel<void(Slice)>("of_slice").launch({.stream = other}, Slice{1, sliced.data() + 7});
    device.record(other).hold_back(stream);
    variable.copy_from(device.allocate<int>(1), stream);
  }
  CHECK(graph->end() == 0);
  device.synchronize();
  CHECK(count_of("cuMemFree_v2") == 1);
  CHECK(count_of("cuModuleUnload") == 0);
  graph.reset();
  (void)device.allocate<int>(1);
  CHECK(standin->live.empty());
}

TEST_CASE_METHOD(Capturing, "what a graph keeps after the last Device is freed with the next", "[standin]") {
  {
    const CallersGraph graph(stream);
    load(Device::cuda()).kernel<void(int*)>("k").launch({.stream = stream}, nullptr);
    CHECK(standin->retained == 1);
  }
  Device::cuda();
  CHECK(standin->retained == 0);
}

TEST_CASE_METHOD(Capturing, "what cannot be captured is refused, and the capture stays valid", "[standin]") {
  const Device device = Device::cuda();
  const auto kernel = load(device).kernel<void(int*)>("k");
  Buffer<int> buffer = device.allocate<int>(1);
  const std::array values{1};
  CallersGraph graph(stream);
  check_contains(message_of<DriverError>([&] { buffer.upload(values, stream); }), "is capturing");
  check_contains(message_of<DriverError>([&] { (void)buffer.download(stream); }), "is capturing");
  check_contains(message_of<DriverError>([&] { device.synchronize(stream); }), "is capturing");
  check_contains(message_of<DriverError>([&] { (void)buffer.download(); }), "pass a stream");
  check_contains(message_of<DriverError>([&] { kernel.launch({}, buffer); }), "pass a stream");
  check_contains(message_of<DriverError>([&] { (void)device.record(); }), "pass a stream");
  CHECK(graph.end() == 0);
}

TEST_CASE_METHOD(Capturing, "a wait that CUDA forbids invalidates the capture, and says so", "[standin]") {
  const Device device = Device::cuda();
  const auto kernel = load(device).kernel<void(int*)>("k");
  CallersGraph graph(other, CaptureMode::Relaxed);
  kernel.launch({.stream = other}, nullptr);
  if (GENERATE(true, false)) {
    check_contains(message_of<DriverError>([&] { device.synchronize(); }), "(900)");
  } else {
    check_contains(message_of<DriverError>([&] { device.record(other).wait(); }), "(907)");
  }
  check_contains(message_of<DriverError>([&] { kernel.launch({.stream = other}, nullptr); }), "end the capture");
  CHECK(graph.end() == 901);
}

TEST_CASE_METHOD(Capturing, "launches use events again, also behind a kernel that runs on", "[standin]") {
  const Device device = Device::cuda();
  const auto kernel = load(device).kernel<void(int*)>("k");
  kernel.launch({.stream = other}, nullptr);
  for (int round = 0; round < 1000; ++round) {
    kernel.launch({.stream = stream}, nullptr);
    device.synchronize(stream);
  }
  CHECK(count_of("cuEventCreate") == 2);
}

}  // namespace ptxkit::test
