// What a launch of an empty kernel costs through our driver, beside starting and joining a host thread.
#include <fmt/format.h>

#include <chrono>
#include <thread>

#include "runtime/calls.h"

namespace ptxkit::dropin::runtime {
namespace {

constexpr const char* kEmptyKernel = ".version 8.0\n.target sm_80\n.address_size 64\n.visible .entry empty() { ret; }";

// By the clock on the wall, since waiting for another thread counts. The best of several runs.
template <typename Work>
double microseconds_of(const Work& work) {
  constexpr int kRuns = 7;
  constexpr int kRepeats = 5000;
  std::chrono::duration<double, std::micro> best = std::chrono::hours(1);
  for (int run = 0; run < kRuns; ++run) {
    const auto start = std::chrono::steady_clock::now();
    for (int repeat = 0; repeat < kRepeats; ++repeat) work();
    best = std::min<decltype(best)>(best, std::chrono::steady_clock::now() - start);
  }
  return best.count() / kRepeats;
}

void succeed(Result result) {
  if (result != Result::Success) throw std::runtime_error(names_of(result)->in_driver);
}

void run() {
  CUcontext context{};
  CUmodule module{};
  CUfunction kernel{};
  succeed(cuInit(0));
  succeed(cuCtxCreate_v2(&context, 0, 0));
  succeed(cuModuleLoadData(&module, kEmptyKernel));
  succeed(cuModuleGetFunction(&kernel, module, "empty"));
  const double thread = microseconds_of([] { std::thread([] {}).join(); });
  fmt::print("{:36}{:8.1f} us\n", "start and join a thread", thread);
  for (const auto& [blocks, threads] : {std::pair(1U, 1U), {1, 256}, {8, 32}}) {
    const double launch = microseconds_of([&, blocks = blocks, threads = threads] {
      succeed(cuLaunchKernel(kernel, blocks, 1, 1, threads, 1, 1, 0, CUstream::Default, nullptr, nullptr));
      succeed(cuCtxSynchronize());
    });
    fmt::print("{:36}{:8.1f} us{:8.2f}\n", fmt::format("launch <<<{}, {}>>> and wait", blocks, threads), launch,
               launch / thread);
  }
}

}  // namespace
}  // namespace ptxkit::dropin::runtime

int main() {
  try {
    ptxkit::dropin::runtime::run();
  } catch (const std::exception& error) {
    std::fprintf(stderr, "error: %s\n", error.what());
    return 2;
  }
}
