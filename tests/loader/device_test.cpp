// Memory, streams, events and modules, on the stand-in or a GPU.
#include "support/driver_watch.h"

namespace ptxkit::test {

TEST_CASE_METHOD(DriverWatch, "buffers hold what was uploaded") {
  const Device device = Device::cuda();
  const std::vector<int> values{1, 2, 3};
  Buffer<int> buffer = device.upload(std::span{values});
  CHECK(buffer.download() == values);
  check_contains(message_of([&] { buffer.upload(std::span{values}.first(2)); }),
                 "8 bytes on the host and a buffer of 12");

  Buffer<int> copy = device.allocate<int>(values.size());
  copy.copy_from(buffer);
  CHECK(copy.download() == values);
  check_contains(message_of([&] { device.allocate<int>(2).copy_from(buffer); }), "12 bytes to one of 8");

  const Buffer<int> moved = std::move(buffer);
  CHECK(moved.download(device.create_stream()) == values);
  CHECK(device.allocate<int>(0).download().empty());
  check_contains(message_of([&] { (void)device.allocate<int>(SIZE_MAX / 2); }), "cannot allocate");
  check_contains(message_of<DriverError>([&] { (void)device.allocate<char>(SIZE_MAX / 4); }),
                 "cuMemAlloc_v2 failed with CUDA_ERROR_OUT_OF_MEMORY (2)");
}

TEST_CASE_METHOD(DriverWatch, "a module's variables can be written and read") {
  const Module module =
      Device::cuda().load(verify(module_with(".visible .global .u32 counts[3];\n.visible .const .b8 odd[3];")));
  Buffer<std::uint32_t> counts = module.global<std::uint32_t>("counts");
  const std::vector<std::uint32_t> values{4, 5, 6};
  counts.upload(values);
  CHECK(module.global<std::uint32_t>("counts").download() == values);
  check_contains(message_of([&] { (void)module.global<int>("count"); }), "did you mean 'counts'?");
  check_contains(message_of([&] { (void)module.global<int>("odd"); }), "no whole number of 4-byte elements");
}

TEST_CASE_METHOD(DriverWatch, "events order and time work") {
  const Device device = Device::cuda();
  const Stream stream = device.create_stream();
  const Event start = device.record(stream);
  start.hold_back(Stream());
  const Event end = device.record();
  if (standin != nullptr) CHECK(!end.is_done());
  CHECK(end.since(start).count() >= 0);
  CHECK(end.is_done());
}

TEST_CASE_METHOD(DriverWatch, "a GPU that is not there is unavailable") {
  check_contains(message_of<DeviceUnavailable>([] { Device::cuda(1000); }), "there is no GPU 1000");
}

}  // namespace ptxkit::test
