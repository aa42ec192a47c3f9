// Launches saxpy.ptx, which the build has linted and embedded, and checks the result.
#include <ptxkit/ptxkit.h>

#include <cstdio>
#include <numeric>
#include <vector>

#include "saxpy.ptx.h"

int main() {
  try {
    constexpr std::uint32_t kCount = 4096 * 256;
    std::vector<float> host_x(kCount);
    std::iota(host_x.begin(), host_x.end(), 0.0F);
    const std::vector<float> host_y(kCount, 1.0F);

    auto device = ptxkit::Device::best();
    auto saxpy = ptx::saxpy::saxpy.load(device);
    auto x = device.upload(std::span{host_x});
    auto y = device.upload(std::span{host_y});
    saxpy.launch({.grid = 4096, .block = 256}, 2.0F, x, y, kCount);

    const std::vector<float> result = y.download();
    std::uint32_t right = 0;
    for (std::uint32_t at = 0; at < kCount; ++at) right += result[at] == 2.0F * host_x[at] + host_y[at] ? 1 : 0;
    std::printf("saxpy on %s: %u of %u values are right\n", device.info().name.c_str(), right, kCount);
    return right == kCount ? 0 : 1;
  } catch (const std::exception& error) {
    std::fprintf(stderr, "saxpy: %s\n", error.what());
    return 2;
  }
}
