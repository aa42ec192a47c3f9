// Launches, and what can be asked of a kernel.
#include <algorithm>
#include <bit>
#include <tuple>

#include "entry.h"
#include "registry.h"

namespace ptxkit::dropin::runtime {
namespace {

// The arguments of a <<<>>> may hold launches of their own.
thread_local std::array<LaunchConfiguration, 16> pending_launches;
thread_local size_t pending_count = 0;

CUfunction function_for(const void* symbol) {
  CUfunction function{};
  check(cuKernelGetFunction(&function, kernel_of(symbol)));
  return function;
}

// The runtime has an error of its own for a shape that no device takes.
void check_shape(Triple grid, Triple block) {
  const auto fits = [](Triple size, Triple most) {
    return std::min({size.x, size.y, size.z}) > 0 && size.x <= most.x && size.y <= most.y && size.z <= most.z;
  };
  constexpr unsigned kMostThreads = 1024;
  require(fits(grid, {INT32_MAX, UINT16_MAX, UINT16_MAX}) && fits(block, {kMostThreads, kMostThreads, 64}) &&
              block.x * block.y * block.z <= kMostThreads,
          Result::InvalidConfiguration);
}

LaunchDescription description_of(const LaunchConfiguration& launch) {
  require(launch.shared_bytes <= UINT32_MAX);
  return {launch.grid,       launch.block,          static_cast<unsigned>(launch.shared_bytes), resolved(launch.stream),
          launch.attributes, launch.attribute_count};
}

// The runtime's node has a symbol where the driver's has a function.
KernelNodeV2 node_for(const KernelNode* given) {
  KernelNodeV2 node{at(given)};
  check_shape(given->grid, given->block);
  node.launch.function = function_for(std::bit_cast<const void*>(given->function));
  return node;
}

}  // namespace

void get_launch_handle(const void** handle, const void* symbol) { at(handle) = symbol; }

void launch_configured(const LaunchConfiguration* configuration, const void* symbol, void** arguments) {
  const CUfunction kernel = kernel_of(symbol);
  const LaunchDescription description = description_of(at(configuration));
  check_shape(description.grid, description.block);
  check(cuLaunchKernelEx(&description, kernel, arguments, nullptr));
}

void launch(const void* symbol, Triple grid, Triple block, void** arguments, size_t shared_bytes, CUstream stream) {
  const LaunchConfiguration configuration{grid, block, shared_bytes, stream};
  launch_configured(&configuration, symbol, arguments);
}

void launch_cooperative(const void* symbol, Triple grid, Triple block, void** arguments, size_t shared_bytes,
                        CUstream stream) {
  const LaunchAttribute together{LaunchAttribute::Id::Cooperative, {{1}}};
  const LaunchConfiguration configuration{grid, block, shared_bytes, stream, &together, 1};
  launch_configured(&configuration, symbol, arguments);
}

void get_kernel(CUfunction* kernel, const void* symbol) { at(kernel) = kernel_of(symbol); }

void get_function(CUfunction* function, const void* symbol) { at(function) = function_for(symbol); }

void get_function_attributes(FunctionAttributes* attributes, const void* symbol) {
  using enum FunctionAttribute;
  constexpr std::array kBytes{SharedBytes, ConstantBytes, LocalBytes};
  constexpr std::array kOthers{MaxThreads,       Registers,         PtxTarget,          BinaryTarget, CachesInL1,
                               MaxDynamicShared, Carveout,          NeedsCluster,       ClusterX,     ClusterY,
                               ClusterZ,         ClusterScheduling, AllowsLargeClusters};
  const auto value_of = [function = function_for(symbol)](FunctionAttribute which) {
    int value = 0;
    check(cuFuncGetAttribute(&value, which, function));
    return value;
  };
  std::ranges::transform(kBytes, at(attributes).bytes.begin(), value_of);
  std::ranges::transform(kOthers, attributes->others.begin(), value_of);
}

void set_function_attribute(const void* symbol, FunctionAttribute which, int value) {
  check(cuFuncSetAttribute(function_for(symbol), which, value));
}

void set_kernel_attribute(const void* symbol, FunctionAttribute which, int value, int device) {
  check(cuKernelSetAttribute(which, value, kernel_of(symbol), device));
}

void set_function_cache(const void* symbol, int preference) {
  check(cuFuncSetCacheConfig(function_for(symbol), preference));
}

void set_function_bank_size(const void* symbol, int size) {
  check(cuFuncSetSharedMemConfig(function_for(symbol), size));
}

void get_function_name(const char** name, const void* symbol) { check(cuKernelGetName(name, kernel_of(symbol))); }

void get_parameter(const void* symbol, size_t index, size_t* offset, size_t* bytes) {
  check(cuFuncGetParamInfo(function_for(symbol), index, offset, bytes));
}

void count_resident_blocks_with_flags(int* blocks, const void* symbol, int threads, size_t shared_bytes,
                                      unsigned flags) {
  check(
      cuOccupancyMaxActiveBlocksPerMultiprocessorWithFlags(blocks, function_for(symbol), threads, shared_bytes, flags));
}

void count_resident_blocks(int* blocks, const void* symbol, int threads, size_t shared_bytes) {
  count_resident_blocks_with_flags(blocks, symbol, threads, shared_bytes, 0);
}

void get_available_shared(size_t* bytes, const void* symbol, int blocks, int threads) {
  check(cuOccupancyAvailableDynamicSMemPerBlock(bytes, function_for(symbol), blocks, threads));
}

void get_largest_cluster(int* blocks, const void* symbol, const LaunchConfiguration* configuration) {
  const LaunchDescription description = description_of(at(configuration));
  check(cuOccupancyMaxPotentialClusterSize(blocks, function_for(symbol), &description));
}

void count_resident_clusters(int* clusters, const void* symbol, const LaunchConfiguration* configuration) {
  const LaunchDescription description = description_of(at(configuration));
  check(cuOccupancyMaxActiveClusters(clusters, function_for(symbol), &description));
}

void add_kernel_node(CUgraphNode* node, CUgraph graph, const CUgraphNode* after, size_t count,
                     const KernelNode* given) {
  const KernelNodeV2 parameters = node_for(given);
  check(cuGraphAddKernelNode_v2(node, graph, after, count, &parameters));
}

void set_kernel_node(CUgraphNode node, const KernelNode* given) {
  const KernelNodeV2 parameters = node_for(given);
  check(cuGraphKernelNodeSetParams_v2(node, &parameters));
}

void update_kernel_node(CUgraphExec instance, CUgraphNode node, const KernelNode* given) {
  const KernelNodeV2 parameters = node_for(given);
  check(cuGraphExecKernelNodeSetParams_v2(instance, node, &parameters));
}

extern "C" {

Result __cudaPushCallConfiguration(Triple grid, Triple block, size_t shared_bytes, CUstream stream) {
  if (pending_count == pending_launches.size()) return remember(Result::MemoryAllocation);
  pending_launches[pending_count++] = {grid, block, shared_bytes, stream};
  return Result::Success;
}

Result __cudaPopCallConfiguration(Triple* grid, Triple* block, size_t* shared_bytes, CUstream* stream) {
  if (pending_count == 0) return remember(Result::MissingConfiguration);
  const LaunchConfiguration& last = pending_launches[--pending_count];
  std::tie(*grid, *block, *shared_bytes, *stream) = std::tie(last.grid, last.block, last.shared_bytes, last.stream);
  return Result::Success;
}
}

}  // namespace ptxkit::dropin::runtime
