// The emulator's CPU time on one core, as a multiple of that of the same work in scalar C++. Results must be equal.
#include <fmt/format.h>

#include <bit>
#include <cmath>
#include <random>

#include "ptxkit/ptxkit.h"
#include "timing.h"

namespace ptxkit::bench {
namespace {

using u32 = std::uint32_t;
using Bf16 = std::uint16_t;

constexpr unsigned kRuns = 3;
constexpr u32 kSide = 496;  // A power of two would slow the baseline by cache conflicts.
constexpr u32 kResults = kSide * kSide;
constexpr u32 kRounds = 500;

template <typename Native, typename Launch>
void compare(std::string_view name, std::string_view file, const Native& result_at, const Launch& launch) {
  std::vector<float> expected(kResults);
  const double native = best_of(kRuns, [&] {
    for (u32 at = 0; at < kResults; ++at) expected[at] = result_at(at);
  });
  fmt::print("{:18}{:7.0f} ms", name, 1e3 * native);
  for (const bool sanitize : {false, true}) {
    const Device device = Device::cpu({.sanitize = sanitize, .threads = 1});
    const Module module = device.load(verify_file(std::filesystem::path(WORKLOADS_FOLDER) / file));
    Buffer<float> results = device.allocate<float>(kResults);
    const double emulated = best_of(kRuns, [&] { launch(device, module, results); });
    if (results.download() != expected) throw Error(fmt::format("{} gives a wrong result", name));
    fmt::print("{:11.2f}", emulated / native);
  }
  fmt::print("\n");
}

float arithmetic(u32 state) {
  float sum = 0;
  for (u32 round = 0; round < kRounds; ++round) {
    state = state * 1664525 + 1013904223;
    sum = std::fma(sum, 0.5F, static_cast<float>(static_cast<std::int32_t>(state >> 8)));
    state ^= state >> 8;
  }
  return sum;
}

float widen(float value) { return value; }
float widen(Bf16 value) { return std::bit_cast<float>(u32{value} << 16); }

template <typename Element>
auto product_of(const std::vector<Element>& matrix, bool is_transposed) {
  return [&matrix, is_transposed](u32 at) {
    const Element* left = &matrix[at / kSide * kSide];
    const Element* right = &matrix[at % kSide * (is_transposed ? kSide : 1)];
    float sum = 0;
    for (u32 k = 0; k < kSide; ++k) sum = std::fma(widen(left[k]), widen(right[k * (is_transposed ? 1 : kSide)]), sum);
    return sum;
  };
}

template <typename Element>
void compare_product(std::string_view name, const std::vector<Element>& matrix, bool is_transposed,
                     LaunchConfig config) {
  const auto launch = [&](const Device& device, const Module& module, Buffer<float>& results) {
    const Buffer<Element> operand = device.upload(std::span{matrix});
    module.kernel<void(float*, const Element*, const Element*, u32)>(name).launch(config, results, operand, operand,
                                                                                  kSide);
  };
  compare(name, "workloads.ptx", product_of(matrix, is_transposed), launch);
}

void compare_warpgroup_product(const std::vector<Bf16>& matrix) {
  const auto launch = [&](const Device& device, const Module& module, Buffer<float>& results) {
    const Buffer<Bf16> operand = device.upload(std::span{matrix});
    const TensorMap map = device.tensor_map(operand, {.dtype = TensorMapSettings::DataType::BF16,
                                                      .dims = {kSide, kSide},
                                                      .box = {64, 64},
                                                      .swizzle = TensorMapSettings::Swizzle::Bytes128});
    module.kernel<void(float*, TensorMap, TensorMap, u32)>("warpgroup_product")
        .launch({.grid = {(kSide + 63) / 64, (kSide + 127) / 128}, .block = 288, .shared_bytes = 48 << 10}, results,
                map, map, kSide);
  };
  compare("warpgroup_product", "workloads_sm90.ptx", product_of(matrix, true), launch);
}

void run() {
  std::mt19937 random(1);
  std::vector<float> singles(kResults);
  std::vector<Bf16> halves(kResults);
  for (u32 at = 0; at < kResults; ++at) {
    singles[at] = std::normal_distribution<float>()(random);
    // Sixteenths make every sum exact, however the tensor cores round.
    halves[at] = std::bit_cast<u32>(std::round(singles[at] * 16) / 16) >> 16;
  }
  fmt::print("{:18}{:>10}{:>11}{:>11}\n", "workload", "native", "plain", "sanitized");
  compare("arithmetic", "workloads.ptx", arithmetic, [](const Device&, const Module& module, Buffer<float>& results) {
    module.kernel<void(float*, u32)>("arithmetic").launch({.grid = kResults / 256, .block = 256}, results, kRounds);
  });
  compare_product("tiled_product", singles, false, {.grid = {kSide / 16, kSide / 16}, .block = {16, 16}});
  compare_product("tensor_product", halves, true, {.grid = {kSide / 8, kSide / 16}, .block = 32});
  compare_warpgroup_product(halves);
}

}  // namespace
}  // namespace ptxkit::bench

int main() {
  try {
    ptxkit::bench::run();
  } catch (const std::exception& error) {
    std::fprintf(stderr, "error: %s\n", error.what());
    return 2;
  }
}
