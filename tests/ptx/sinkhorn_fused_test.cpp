#include <cmath>
#include <random>

#include "ptxkit/kernels.h"
#include "support/driver_watch.h"

namespace ptxkit::test {
namespace {

using Matrix = std::array<double, 16>;

// `across` steps from one row or column to the next, and `along` through it.
void normalize(Matrix& matrix, std::size_t across, std::size_t along, double eps) {
  for (std::size_t line = 0; line < 4; ++line) {
    double sum = eps;
    for (std::size_t at = 0; at < 4; ++at) sum += matrix[line * across + at * along];
    for (std::size_t at = 0; at < 4; ++at) matrix[line * across + at * along] /= sum;
  }
}

Matrix reference(std::span<const float> logits, unsigned iters, double eps) {
  Matrix matrix;
  for (std::size_t at = 0; at < 16; ++at)
    matrix[at] = std::exp(double{logits[at]} - std::ranges::max(logits.subspan(at / 4 * 4, 4)));
  normalize(matrix, 4, 1, 0);
  for (double& value : matrix) value += eps;
  for (unsigned round = 0; round < iters; ++round) {
    if (round > 0) normalize(matrix, 4, 1, eps);
    normalize(matrix, 1, 4, eps);
  }
  return matrix;
}

}  // namespace

TEST_CASE_METHOD(DriverWatch, "sinkhorn_fused agrees with plain C++") {
  constexpr float kEps = 1e-6F;
  constexpr float kUntouched = -1;
  const Device device = GENERATE(true, false) ? Device::cuda() : Device::cpu({.approximations = Approximations::Mixed});
  const kernels::SinkhornFused sinkhorn(device);
  std::mt19937 random(1);
  for (const auto& [count, iters, spread] :
       {std::tuple<std::size_t, unsigned, float>(1, 1, 1), {129, 2, 3}, {1000, 20, 40}}) {
    std::vector<float> logits(16 * count);
    for (float& logit : logits) logit = std::normal_distribution<float>(100, spread)(random);
    const std::vector<float> padded(16 * (count + 1), kUntouched);
    const Buffer<float> input = device.upload(std::span{logits});
    Buffer<float> output = device.upload(std::span{padded});
    sinkhorn.launch({input, output, count, iters, kEps});

    if (standin != nullptr && !device.info().is_emulator) {
      check_last_arguments(input.data().address(), output.data().address(), count, iters, kEps);
      CHECK(standin->launches.back().grid[0] == (count + 127) / 128);
      CHECK(standin->launches.back().block == Shape{128, 1, 1});
      continue;
    }
    const std::vector<float> result = output.download();
    std::size_t wrong = 0;
    for (std::size_t index = 0; index < count; ++index) {
      const Matrix expected = reference(std::span(logits).subspan(16 * index, 16), iters, kEps);
      for (std::size_t at = 0; at < 16; ++at) wrong += std::abs(result[16 * index + at] - expected[at]) < 1e-5 ? 0 : 1;
    }
    CHECK(wrong == 0);
    CHECK(std::ranges::count(std::span(result).last(16), kUntouched) == 16);
  }
}

TEST_CASE_METHOD(DriverWatch, "sinkhorn_fused refuses bad arguments") {
  const Device device = Device::cuda();
  const kernels::SinkhornFused sinkhorn(device);
  Buffer<float> data = device.allocate<float>(32);
  check_contains(message_of([&] { sinkhorn.launch({data, data, 1, 0}); }), "iters must be at least 1");
  check_contains(message_of([&] { sinkhorn.launch({data, data.data() + 1, 1}); }), "aligned to 16 bytes");
  sinkhorn.launch({.count = 0});
  check_never_called("cuLaunch");
}

}  // namespace ptxkit::test
