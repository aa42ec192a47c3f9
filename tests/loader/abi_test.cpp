// Holds our declarations of the Driver API to cuda.h, at compile time.
#include "cuda/abi.h"

#include <cuda.h>
#include <cudaTypedefs.h>

#include <string_view>
#include <type_traits>

#include "cuda/results.h"
#include "ptxkit/loader/tensor_map.h"

// Drivers export it since 11.3. From 13.0, cuda.h declares only its successor, which needs a 12.3 driver.
// NOLINTNEXTLINE(readability-identifier-naming)
extern "C" std::remove_pointer_t<PFN_cuStreamGetCaptureInfo_v11030> cuStreamGetCaptureInfo_v2;

namespace ptxkit::cuda {
namespace {

// Handles are pointers to us and enums are ints, so compare what the calling convention sees.
template <typename Ours, typename Theirs>
constexpr bool same_abi() {
  if constexpr (std::is_function_v<Ours>) {
    return std::is_same_v<Ours, Theirs>;
    // NOLINTNEXTLINE(bugprone-sizeof-expression): the sizes of pointers are meant too.
  } else if constexpr (std::is_pointer_v<Ours> != std::is_pointer_v<Theirs> || sizeof(Ours) != sizeof(Theirs)) {
    return false;
  } else if constexpr (std::is_pointer_v<Ours> && !std::is_void_v<std::remove_pointer_t<Ours>>) {
    return same_abi<std::remove_pointer_t<Ours>, std::remove_pointer_t<Theirs>>();
  } else {
    return std::is_floating_point_v<Ours> == std::is_floating_point_v<Theirs>;
  }
}

template <typename... Ours, typename... Theirs>
constexpr bool same_parameters(Result (* /*ours*/)(Ours...), CUresult (* /*theirs*/)(Theirs...)) {
  return (same_abi<Ours, Theirs>() && ...);
}

#define PTXKIT_TEXT(symbol) #symbol
#define PTXKIT_EXPANDED_TEXT(symbol) PTXKIT_TEXT(symbol)
// A name that the header would rename is an older ABI. We ask for only one of those on purpose.
#define PTXKIT_CHECK_FUNCTION(name, symbol, parameters)                                           \
  static_assert(same_parameters(std::add_pointer_t<Result parameters>{}, decltype(&(symbol)){})); \
  static_assert(std::string_view(#symbol) == PTXKIT_EXPANDED_TEXT(symbol) ||                      \
                std::string_view(#symbol) == "cuEventElapsedTime");
PTXKIT_CUDA_FUNCTIONS(PTXKIT_CHECK_FUNCTION)
PTXKIT_OPTIONAL_CUDA_FUNCTIONS(PTXKIT_CHECK_FUNCTION)

#define PTXKIT_CHECK_CONSTANT(name, value, in_header) static_assert((name) == static_cast<int>(in_header));
PTXKIT_CUDA_CONSTANTS(PTXKIT_CHECK_CONSTANT)

#if CUDA_VERSION >= 13000
#define PTXKIT_CHECK_RESULT(code, name, aftermath, cause) static_assert((code) == CUDA_ERROR_##name);
PTXKIT_CUDA_RESULTS(PTXKIT_CHECK_RESULT)
#endif

// A tensor map's settings go to the driver as they are.
using Settings = TensorMapSettings;
static_assert(sizeof(TensorMap) == sizeof(CUtensorMap) && alignof(TensorMap) >= alignof(CUtensorMap));
static_assert(static_cast<int>(Settings::DataType::F64) == CU_TENSOR_MAP_DATA_TYPE_FLOAT64);
static_assert(static_cast<int>(Settings::DataType::BF16) == CU_TENSOR_MAP_DATA_TYPE_BFLOAT16);
static_assert(static_cast<int>(Settings::DataType::TF32Ftz) == CU_TENSOR_MAP_DATA_TYPE_TFLOAT32_FTZ);
static_assert(static_cast<int>(Settings::Interleave::Bytes32) == CU_TENSOR_MAP_INTERLEAVE_32B);
static_assert(static_cast<int>(Settings::Swizzle::Bytes128) == CU_TENSOR_MAP_SWIZZLE_128B);
static_assert(static_cast<int>(Settings::Fill::Nan) == CU_TENSOR_MAP_FLOAT_OOB_FILL_NAN_REQUEST_ZERO_FMA);

static_assert(sizeof(LaunchAttribute) == sizeof(CUlaunchAttribute));
static_assert(offsetof(LaunchAttribute, value) == offsetof(CUlaunchAttribute, value));
static_assert(offsetof(LaunchDescription, shared_bytes) == offsetof(CUlaunchConfig, sharedMemBytes));
static_assert(offsetof(LaunchDescription, stream) == offsetof(CUlaunchConfig, hStream));
static_assert(offsetof(LaunchDescription, attributes) == offsetof(CUlaunchConfig, attrs));
static_assert(offsetof(LaunchDescription, attribute_count) == offsetof(CUlaunchConfig, numAttrs));

}  // namespace
}  // namespace ptxkit::cuda
