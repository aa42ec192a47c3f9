// The manual's C++ examples, on the stand-in for the driver.
#include "ptxkit/kernels.h"
#include "ptxkit/support/temporary_folder.h"
#include "support/driver_watch.h"

namespace ptxkit::test {
namespace {

// The examples name their files from the working folder.
struct InOwnFolder : DriverWatch {
  InOwnFolder() { std::filesystem::current_path(folder.path()); }
  ~InOwnFolder() { std::filesystem::current_path(before); }

  std::filesystem::path before = std::filesystem::current_path();
  TemporaryFolder folder;
};

}  // namespace

TEST_CASE_METHOD(InOwnFolder, "the README's example launches saxpy", "[standin]") {
  folder.write("saxpy.ptx", read_file(kSourceDir / "examples/saxpy/saxpy.ptx"));
  const std::uint32_t n = 8;
  const std::vector<float> host_x(n);
  const std::vector<float> host_y(n);
#include "docs/README.inc"
  CHECK(standin->launches.at(0).kernel == "saxpy");
}

TEST_CASE_METHOD(InOwnFolder, "the API's examples verify, load and launch", "[standin]") {
  const std::string text = module_with(".visible .entry k(.param .u64 data, .param .u32 count) { ret; }");
  folder.write("k.ptx", text);
  const Device device = Device::cuda();
  const Stream stream = device.create_stream();
  const std::uint32_t n = 8;
  const Buffer<float> buffer = device.allocate<float>(200 * 60);
#include "docs/api.inc"
  CHECK(map.opaque != TensorMap().opaque);
  CHECK(again.hash() == checked.hash());
  CHECK(standin->launches.at(0).shared_bytes == 96 << 10);
}

TEST_CASE_METHOD(InOwnFolder, "the example of a bundled kernel launches it", "[standin]") {
  constexpr std::size_t T = 2;
  constexpr std::size_t C = 64;
  const Device device = Device::cuda();
  const Stream stream = device.create_stream();
  auto x = device.allocate<kernels::Bf16>(T * C);
  auto residual = device.allocate<kernels::Bf16>(T * 4 * C);
  auto post = device.allocate<float>(T * 4);
  auto comb = device.allocate<float>(T * 4 * 4);
#include "docs/kernels.inc"
  CHECK(standin->launches.at(0).stream == stream.native());
}

}  // namespace ptxkit::test
