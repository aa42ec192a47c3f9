#include "code/program.h"
#include "ptxkit/emulator/machine.h"

namespace ptxkit::emulator {

const GpuLimits& GpuLimits::of(EmulatedGpu gpu) {
  static constexpr auto kGpus = std::to_array<GpuLimits>({
      {80, "A100", 108, 2048, 32, 163 << 10},
      {86, "A40", 84, 1536, 16, 99 << 10},
      {89, "L40", 142, 1536, 24, 99 << 10},
      {90, "H100", 132, 2048, 32, 227 << 10},
  });
  const auto* found = std::ranges::find(kGpus, static_cast<int>(gpu), &GpuLimits::compute_capability);
  return found == kGpus.end() ? kGpus.back() : *found;
}

u64 GpuLimits::resident_blocks(u64 threads, std::size_t shared_bytes) const {
  const u64 by_memory =
      (shared_bytes_of_a_block + Placement::kReservedBytes) / (shared_bytes + Placement::kReservedBytes);
  return multiprocessors * std::min({threads_of_a_multiprocessor / round_up(threads, kLanes),
                                     u64{blocks_of_a_multiprocessor}, by_memory});
}

}  // namespace ptxkit::emulator
