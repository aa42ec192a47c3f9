// Holds the tables of our driver and runtime to NVIDIA's headers, at compile time.
#define CUDA_ENABLE_DEPRECATED
#define __CUDA_API_VERSION_INTERNAL  // Declares the older versions of calls too.
#include <cuda.h>
#include <cudaProfilerTypedefs.h>
#include <cudaTypedefs.h>
#include <cuda_profiler_api.h>
#include <cuda_runtime_api.h>

#include <type_traits>

#include "abi/driver_calls.h"
#include "abi/runtime_calls.h"
#include "runtime/types.h"

// As nvcc's own code declares them.
cudaError_t __cudaGetKernel(cudaKernel_t*, const void*);
cudaError_t __cudaLaunchKernel(cudaKernel_t, dim3, dim3, void**, size_t, cudaStream_t);

namespace ptxkit::dropin::runtime {
namespace {

// Our handles and addresses are numbers, so this compares what the calling convention sees.
template <typename Ours, typename Theirs>
constexpr bool is_passed_alike() {
  // NOLINTNEXTLINE(bugprone-sizeof-expression): the sizes of pointers are meant too.
  constexpr bool kIsAsWide = sizeof(Ours) == sizeof(Theirs);
  return kIsAsWide && std::is_floating_point_v<Ours> == std::is_floating_point_v<Theirs> &&
         std::is_class_v<Ours> == std::is_class_v<Theirs> && (!std::is_pointer_v<Ours> || std::is_pointer_v<Theirs>);
}

template <typename Ours, typename Theirs>
constexpr bool kTakesTheSame = false;
template <typename... Ours, typename Status, typename... Theirs>
constexpr bool kTakesTheSame<void(Ours...), Status (*)(Theirs...)> = (is_passed_alike<Ours, Theirs>() && ...);

#define PTXKIT_CHECK_DRIVER(name, suffix, twin, since, needs, function, ...) \
  static_assert(kTakesTheSame<void(__VA_ARGS__), PFN_##name##_v##since>, #name #suffix);
PTXKIT_DRIVER_CALLS(PTXKIT_CHECK_DRIVER)

#define PTXKIT_CHECK_RUNTIME(name, twin, needs, function, ...) \
  static_assert(kTakesTheSame<void(__VA_ARGS__), decltype(&(name))>, #name);
PTXKIT_RUNTIME_CALLS(PTXKIT_CHECK_RUNTIME, PTXKIT_CHECK_RUNTIME)
PTXKIT_RUNTIME_CALLS_13(PTXKIT_CHECK_RUNTIME, PTXKIT_CHECK_RUNTIME)

#define PTXKIT_CHECK_RESULT(code, name, ...) static_assert(cudaError##name == (code));
PTXKIT_RESULTS(PTXKIT_CHECK_RESULT)

// Each is held by its size and by a field near its end.
#define PTXKIT_CHECK_LAYOUT(Ours, ours, Theirs, theirs) \
  static_assert(sizeof(Ours) == sizeof(Theirs) && offsetof(Ours, ours) == offsetof(Theirs, theirs));
PTXKIT_CHECK_LAYOUT(Copy2D, to.pitch, CUDA_MEMCPY2D, dstPitch)
PTXKIT_CHECK_LAYOUT(Copy3D, to.height, CUDA_MEMCPY3D, dstHeight)
PTXKIT_CHECK_LAYOUT(Copy3D, to.context, CUDA_MEMCPY3D_PEER, dstContext)
PTXKIT_CHECK_LAYOUT(Fill, width, CUDA_MEMSET_NODE_PARAMS, width)
PTXKIT_CHECK_LAYOUT(Fill, width, cudaMemsetParams, width)
PTXKIT_CHECK_LAYOUT(PoolProperties, most_bytes, CUmemPoolProps, maxSize)
PTXKIT_CHECK_LAYOUT(PoolAccess, flags, CUmemAccessDesc, flags)
PTXKIT_CHECK_LAYOUT(LaunchAttribute, value, CUlaunchAttribute, value)
PTXKIT_CHECK_LAYOUT(LaunchAttribute, value, cudaLaunchAttribute, val)
PTXKIT_CHECK_LAYOUT(LaunchDescription, attributes, CUlaunchConfig, attrs)
PTXKIT_CHECK_LAYOUT(LaunchConfiguration, attributes, cudaLaunchConfig_t, attrs)
PTXKIT_CHECK_LAYOUT(KernelNode, extra, cudaKernelNodeParams, extra)
PTXKIT_CHECK_LAYOUT(KernelNodeV2, kernel, CUDA_KERNEL_NODE_PARAMS, kern)
PTXKIT_CHECK_LAYOUT(InstantiateParameters, result, CUDA_GRAPH_INSTANTIATE_PARAMS, result_out)
PTXKIT_CHECK_LAYOUT(UpdateOutcome, from_node, CUgraphExecUpdateResultInfo, errorFromNode)
PTXKIT_CHECK_LAYOUT(CopyParameters, kind, cudaMemcpy3DParms, kind)
static_assert(offsetof(PointerAttributes, on_host) == offsetof(cudaPointerAttributes, hostPointer));
static_assert(offsetof(FunctionAttributes, others) + sizeof(FunctionAttributes::others) ==
              offsetof(cudaFuncAttributes, reserved));

static_assert(static_cast<int>(LaunchAttribute::Id::Carveout) == CU_LAUNCH_ATTRIBUTE_PREFERRED_SHARED_MEMORY_CARVEOUT);
static_assert(static_cast<int>(FunctionAttribute::Count) == CU_FUNC_ATTRIBUTE_MAX);
static_assert(static_cast<int>(PointerAttribute::CanDecompress) == CU_POINTER_ATTRIBUTE_IS_HW_DECOMPRESS_CAPABLE);

}  // namespace
}  // namespace ptxkit::dropin::runtime
