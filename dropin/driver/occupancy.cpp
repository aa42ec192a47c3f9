// How many blocks fit, by threads and shared memory.
#include <algorithm>

#include "calls.h"
#include "launches.h"
#include "state.h"

namespace ptxkit::dropin {
namespace {

constexpr int kWarpThreads = 32;
constexpr unsigned kOccupancyFlags = 1;

// On one multiprocessor.
int resident_blocks_of(const Function& function, std::int64_t threads, size_t dynamic_shared_bytes) {
  require(threads > 0);
  if (threads > function.attribute(FunctionAttribute::MaxThreads)) return 0;
  if (dynamic_shared_bytes > static_cast<size_t>(function.attribute(FunctionAttribute::MaxDynamicShared))) return 0;
  const emulator::GpuLimits& gpu = emulated().limits;
  const size_t shared_bytes = dynamic_shared_bytes + function.attribute(FunctionAttribute::SharedBytes);
  return static_cast<int>(gpu.resident_blocks(threads, shared_bytes) / gpu.multiprocessors);
}

}  // namespace

int resident_on_device(const Function& function, const LaunchConfig& config) {
  return resident_blocks_of(function, count_of(config.block), config.shared_bytes) *
         emulated().device.info().multiprocessors;
}

int largest_cluster_of(const Function& function) {
  constexpr int kPortable = 8;
  return function.attribute(FunctionAttribute::AllowsLargeClusters) != 0 ? 2 * kPortable : kPortable;
}

void count_resident_blocks_with_flags(int* blocks, CUfunction function, int threads, size_t shared_bytes,
                                      unsigned flags) {
  require(flags <= kOccupancyFlags);
  at(blocks) = resident_blocks_of(function_of(function), threads, shared_bytes);
}

void count_resident_blocks(int* blocks, CUfunction function, int threads, size_t shared_bytes) {
  count_resident_blocks_with_flags(blocks, function, threads, shared_bytes, 0);
}

void suggest_block_with_flags(int* grid, int* block, CUfunction function, SharedBytesOfBlock shared_bytes_of,
                              size_t shared_bytes, int limit, unsigned flags) {
  require(limit >= 0 && flags <= kOccupancyFlags);
  const int most =
      std::min(function_of(function).attribute(FunctionAttribute::MaxThreads), limit > 0 ? limit : INT32_MAX);
  int best_blocks = 0;
  at(block) = 0;
  for (int threads = most; threads > 0; threads = (threads - 1) / kWarpThreads * kWarpThreads) {
    if (shared_bytes_of != nullptr) {
      const Unlocked unlocked;
      shared_bytes = shared_bytes_of(threads);
    }
    const int blocks = resident_blocks_of(function_of(function), threads, shared_bytes);
    if (blocks * threads <= best_blocks * *block) continue;
    best_blocks = blocks;
    *block = threads;
  }
  at(grid) = best_blocks * emulated().device.info().multiprocessors;
}

void suggest_block(int* grid, int* block, CUfunction function, SharedBytesOfBlock shared_bytes_of, size_t shared_bytes,
                   int limit) {
  suggest_block_with_flags(grid, block, function, shared_bytes_of, shared_bytes, limit, 0);
}

void get_available_shared(size_t* bytes, CUfunction handle, int blocks, int threads) {
  const Function& function = function_of(handle);
  require(blocks > 0 && resident_blocks_of(function, threads, 0) >= blocks);
  size_t fitting = 0;
  for (size_t step = std::bit_floor(emulated().limits.shared_bytes_of_a_block); step > 0; step /= 2) {
    if (resident_blocks_of(function, threads, fitting + step) >= blocks) fitting += step;
  }
  at(bytes) = fitting;
}

void get_largest_cluster(int* blocks, CUfunction handle, const LaunchDescription* launch) {
  const Function& function = function_of(handle);
  const isa::LaunchBounds& bounds = function.bounds();
  const std::optional<isa::Extent>& required = bounds.required_cluster;
  const unsigned allowed =
      required ? (*required)[0] * (*required)[1] * (*required)[2] : bounds.max_cluster_blocks.value_or(INT32_MAX);
  at(blocks) = std::min({static_cast<int>(allowed), largest_cluster_of(function),
                         resident_on_device(function, config_of(function, at(launch)))});
}

void count_resident_clusters(int* clusters, CUfunction handle, const LaunchDescription* launch) {
  const Function& function = function_of(handle);
  const LaunchConfig config = config_of(function, at(launch));
  const std::int64_t blocks = count_of(config.cluster);
  require(blocks > 0 && blocks <= largest_cluster_of(function), Result::InvalidClusterSize);
  at(clusters) = static_cast<int>(resident_on_device(function, config) / blocks);
}

}  // namespace ptxkit::dropin
