// What a user of the emulator chooses, and what comes back.
#pragma once

#include <cstdint>
#include <functional>
#include <map>
#include <string>
#include <string_view>
#include <vector>

#include "ptxkit/diagnostics/diagnostic.h"

namespace ptxkit {

/// What the `.approx` instructions return. All but Closest are as far from the true value as the manual allows.
enum class Approximations : std::uint8_t {
  Closest,
  Larger,   ///< In magnitude.
  Smaller,  ///< In magnitude.
  Mixed,    ///< Larger or smaller, by a hash of the operands.
};

/// The GPU that the emulator stands for: its limits, how its tensor cores sum, and the variant of a bundled kernel.
enum class EmulatedGpu : std::uint8_t {
  Any = 0,  ///< An sm_90 that loads code for any target.
  Sm80 = 80,
  Sm86 = 86,
  Sm89 = 89,
  Sm90 = 90,
};

struct Traffic {
  std::uint64_t bytes = 0;       ///< Asked for. Lanes of one request that ask for the same byte count once.
  std::uint64_t sectors = 0;     ///< Of 32 bytes, touched.
  std::uint64_t wide_bytes = 0;  ///< Those of `bytes` that accesses of 16 bytes or more asked for.

  Traffic& operator+=(const Traffic& other);
};

struct Counts {
  std::uint64_t warp_instructions = 0;
  Traffic global_loads;
  Traffic global_stores;  ///< Atomics count as both.
  std::uint64_t shared_wavefronts = 0;
  std::uint64_t ideal_wavefronts = 0;  ///< For each request, its distinct bytes over 128, rounded up.
  std::uint64_t multiply_adds = 0;     ///< On the tensor cores. The zeros of a sparse matrix do not count.

  Counts& operator+=(const Counts& other);
};

/// What one launch did.
struct Counters {
  struct Line {
    std::uint32_t number = 0;
    std::string text;
    Counts counts;
    /// As in a Place. The trips of a `#for` are added up, under the text and uses of the first.
    std::string file = {};
    std::vector<Place::Use> uses = {};
  };

  std::string kernel;
  std::uint32_t block_threads = 0;
  std::size_t dynamic_shared_bytes = 0;
  Counts total;
  std::vector<Line> lines;                  ///< Those that ran, in order.
  std::map<std::uint64_t, Counts> buffers;  ///< The loads and stores of each allocation, by its address.
};

struct CpuOptions {
  /// Looks for races, unwritten memory, and missing waits and fences. The other faults are always reported.
  bool sanitize = true;
  Approximations approximations = Approximations::Closest;
  std::uint64_t max_steps = 100'000'000;  ///< The instructions that one warp may run.
  unsigned threads = 0;                   ///< Of the host; 0 for one a core.
  /// Takes what a launch printed, in the order of its blocks. By default that goes to standard output.
  std::function<void(std::string_view text)> print = {};
  /// If set, launches are counted, which slows them.
  std::function<void(const Counters& counters)> on_counters = {};
  /// Called as blocks finish, by one of the emulator's threads at a time. It must not throw or use the device.
  std::function<void(std::uint64_t blocks_done, std::uint64_t blocks)> on_progress = {};
  EmulatedGpu gpu = EmulatedGpu::Any;
};

/// A kernel did something wrong on the emulator. The rule of its one diagnostic names the fault.
class KernelFault : public Error {
 public:
  using Error::Error;

  std::uint64_t address = 0;  ///< In global memory, if the fault concerns one.
  bool is_assertion = false;  ///< Of a `trap`: whether an `assert` failed.
};

}  // namespace ptxkit
