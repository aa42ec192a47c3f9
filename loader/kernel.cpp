// A launch's shape, against the kernel's directives and the device's limits. The driver would only say "invalid value".
#include <fmt/format.h>

#include <algorithm>

#include "backend.h"
#include "ptxkit/support/demangle.h"
#include "ptxkit/support/text.h"

namespace ptxkit::detail {
namespace {

using syntax::StatementKind;

constexpr int kFirstGpuWithClusters = 90;
constexpr std::int64_t kLargestCluster = 16;

std::string text_of(Dim3 size) {
  return size.y == 1 && size.z == 1 ? std::to_string(size.x) : fmt::format("{} x {} x {}", size.x, size.y, size.z);
}

Dim3 size_of(const isa::Extent& extent) { return {extent[0], extent[1], extent[2]}; }

double volume(Dim3 size) {
  return static_cast<double>(size.x) * static_cast<double>(size.y) * static_cast<double>(size.z);
}

class LaunchCheck {
 public:
  LaunchCheck(const LoadedKernel& kernel, const LaunchConfig& config)
      : kernel_(kernel), config_(config), bounds_(kernel.function.bounds), device_(kernel.module->backend->info) {}

  void run() const {
    within("grid", config_.grid, device_.max_grid);
    within("block", config_.block, device_.max_block);
    block();
    cluster();
    const std::size_t fixed = kernel_.attributes.static_shared_bytes;
    const std::size_t limit = device_.max_shared_bytes_per_block;
    if (config_.shared_bytes > limit - std::min(fixed, limit)) {
      refuse(fmt::format("{} bytes of dynamic and {} of static shared memory exceed the device's {}",
                         config_.shared_bytes, fixed, limit));
    }
    const std::optional<std::uint64_t> resident = config_.cooperative ? kernel_.resident_blocks(config_) : std::nullopt;
    if (resident && volume(config_.grid) > static_cast<double>(*resident)) {
      refuse(fmt::format("a cooperative launch needs all its {} blocks at once, but the device holds {}",
                         volume(config_.grid), *resident));
    }
  }

 private:
  [[noreturn]] void refuse(const std::string& reason, std::optional<StatementKind> directive = {}) const {
    const lint::CheckedFile& file = *kernel_.module->file;
    const syntax::Function& written = file.module.syntax_of(kernel_.function);
    Span span = written.name;
    for (const syntax::Statement& each : slice(file.tree.function_directives, written.directives)) {
      if (each.kind == directive) span = each.span;
    }
    throw error_at(file, span, fmt::format("cannot launch {}", quote(demangled(kernel_.function.name))),
                   "invalid-launch", reason);
  }

  void within(std::string_view what, Dim3 size, Dim3 limit) const {
    if (std::min({size.x, size.y, size.z}) < 1)
      refuse(fmt::format("the {} is {}, but each dimension must be at least 1", what, text_of(size)));
    if (size.x > limit.x || size.y > limit.y || size.z > limit.z) {
      refuse(fmt::format("the {} is {}, but the device allows {}", what, text_of(size), text_of(limit)));
    }
  }

  void block() const {
    const double threads = volume(config_.block);
    if (bounds_.required_block && config_.block != size_of(*bounds_.required_block)) {
      refuse(fmt::format("the block is {}, but .reqntid requires {}", text_of(config_.block),
                         text_of(size_of(*bounds_.required_block))),
             StatementKind::ReqNTid);
    }
    // .maxntid bounds the number of threads, not each dimension.
    if (bounds_.max_block && threads > volume(size_of(*bounds_.max_block))) {
      refuse(
          fmt::format("the block has {} threads, but .maxntid allows {}", threads, volume(size_of(*bounds_.max_block))),
          StatementKind::MaxNTid);
    }
    if (threads > device_.max_threads_per_block) {
      refuse(fmt::format("the block has {} threads, but the device allows {}", threads, device_.max_threads_per_block));
    }
    if (threads > kernel_.attributes.max_threads_per_block) {
      refuse(fmt::format("the block has {} threads, but with {} registers each only {} fit", threads,
                         kernel_.attributes.registers, kernel_.attributes.max_threads_per_block));
    }
  }

  void cluster() const {
    std::optional<Dim3> size;
    if (config_.cluster != 0) size = config_.cluster;
    if (bounds_.required_cluster) {
      const Dim3 required = size_of(*bounds_.required_cluster);
      if (size && size != required) {
        refuse(fmt::format("the cluster is {}, but .reqnctapercluster requires {}", text_of(*size), text_of(required)),
               StatementKind::ReqNCtaPerCluster);
      }
      size = required;
    }
    if (!size && bounds_.needs_cluster)
      refuse("the kernel has .explicitcluster, so the launch must give a cluster", StatementKind::ExplicitCluster);
    if (!size) return;

    if (device_.compute_capability < kFirstGpuWithClusters)
      refuse(fmt::format("clusters need sm_90, and the device is sm_{}", device_.compute_capability));
    within("cluster", *size, {kLargestCluster, kLargestCluster, kLargestCluster});
    if (volume(*size) > kLargestCluster)
      refuse(fmt::format("the cluster has {} blocks, but no GPU allows more than {}", volume(*size), kLargestCluster));
    if (bounds_.max_cluster_blocks && volume(*size) > *bounds_.max_cluster_blocks) {
      refuse(fmt::format("the cluster has {} blocks, but .maxclusterrank allows {}", volume(*size),
                         *bounds_.max_cluster_blocks),
             StatementKind::MaxClusterRank);
    }
    const Dim3 grid = config_.grid;
    if (bounds_.blocks_are_clusters)
      within("grid, in blocks,", {grid.x * size->x, grid.y * size->y, grid.z * size->z}, device_.max_grid);
    const bool divides = grid.x % size->x == 0 && grid.y % size->y == 0 && grid.z % size->z == 0;
    if (!divides && !bounds_.blocks_are_clusters) {
      refuse(fmt::format("the grid, {}, is not a multiple of the cluster, {}", text_of(grid), text_of(*size)),
             StatementKind::ReqNCtaPerCluster);
    }
  }

  const LoadedKernel& kernel_;
  const LaunchConfig& config_;
  const isa::LaunchBounds& bounds_;
  const DeviceInfo& device_;
};

}  // namespace

const KernelAttributes& attributes_of(const LoadedKernel& kernel) { return kernel.attributes; }

void launch(LoadedKernel& kernel, const LaunchConfig& config, std::span<const void* const> arguments) {
  LaunchCheck(kernel, config).run();
  kernel.launch(config, arguments);
}

const isa::Function& Internals::function_of(const UntypedKernel& kernel) { return kernel.kernel_->function; }

void Internals::check_launch(const UntypedKernel& kernel, const LaunchConfig& config) {
  LaunchCheck(*kernel.kernel_, config).run();
}

}  // namespace ptxkit::detail
