// The emulator as the loader sees it. Programs use Device::cpu.
#pragma once

#include <atomic>
#include <chrono>
#include <cstddef>
#include <memory>
#include <optional>
#include <span>

#include "ptxkit/emulator/options.h"
#include "ptxkit/isa/module.h"

namespace ptxkit::emulator {

class Image;

struct LaunchShape {
  isa::Extent grid{1, 1, 1};
  isa::Extent block{1, 1, 1};
  std::size_t shared_bytes = 0;
  std::optional<isa::Extent> cluster = {};  ///< In blocks, if the launch or the kernel gives one. It divides the grid.
  bool is_cooperative = false;
};

/// Of the largest GPU of a kind.
struct GpuLimits {
  int compute_capability;
  std::string_view name;
  unsigned multiprocessors;
  unsigned threads_of_a_multiprocessor;
  unsigned blocks_of_a_multiprocessor;
  std::size_t shared_bytes_of_a_block;

  static const GpuLimits& of(EmulatedGpu gpu);
  /// The blocks that it holds at once, if registers are no limit.
  [[nodiscard]] std::uint64_t resident_blocks(std::uint64_t threads, std::size_t shared_bytes) const;
};

/// Counts launches of a whole GPU's size, by running only some of their clusters, evenly spread. The results are junk.
struct Survey {
  struct Sample {
    Counters all;      ///< Of the blocks that ran.
    Counters leaders;  ///< Of the first block of each of their clusters.
    std::uint64_t clusters, clusters_run, blocks_of_a_cluster;
  };

  std::uint64_t most_clusters;
  std::function<void(const Sample&)> on_sample;
};

/// What a driver decides, beyond CpuOptions.
struct DriverSettings {
  unsigned multiprocessors = 8;  ///< Few, since programs scale their work by this.
  std::uint64_t heap_bytes = 8 << 20;
  /// How long a kernel may poll host memory in vain. Only a host that goes on meanwhile could answer.
  std::chrono::milliseconds patience{0};
};

/// Global memory, and the running of kernels on it. Any thread may call it; calls take turns.
class Machine {
 public:
  explicit Machine(CpuOptions options, std::optional<Survey> survey = {});
  ~Machine();

  void configure(const DriverSettings& settings);

  /// Returns the address of unwritten memory.
  std::uint64_t allocate(std::size_t bytes);
  void release(std::uint64_t address);
  /// Lets kernels reach some of the host's memory, at the host's addresses, until it is unmapped.
  void map(std::span<std::byte> host);
  void unmap(std::span<std::byte> host);
  void write(std::uint64_t address, std::span<const std::byte> source);
  void read(std::uint64_t address, std::span<std::byte> destination);
  void copy(std::uint64_t to, std::uint64_t from, std::size_t bytes);

  /// Places and initialises a module's variables, or those that the kernel `only` can reach. The module and the machine
  /// must outlive the image.
  std::shared_ptr<Image> load(const isa::Module& module, const isa::Function* only = nullptr);
  /// Where the host finds a `.global` or `.const` variable.
  static std::uint64_t address_of(const Image& image, const isa::Variable& variable);

  /// Runs a kernel to its end. `arguments[i]` points at the bytes of argument i. Throws a KernelFault.
  void launch(Image& image, const isa::Function& kernel, const LaunchShape& shape,
              std::span<const void* const> arguments);

 private:
  struct State;
  std::unique_ptr<State> state_;
};

/// From now on, this thread's launches end with an Error once the flag is set. It must outlive them.
void stop_launches_on(const std::atomic<bool>& flag);

/// What keeps the emulator from running an instruction, or nothing.
std::string unsupported_reason(const isa::Signature& signature);

}  // namespace ptxkit::emulator
