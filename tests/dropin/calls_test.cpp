// Devices, contexts, modules, launches and memory.
#include <cstring>
#include <numeric>

#include "dropin/fixture.h"

namespace ptxkit::test {

// From the programming guide's table of technical specifications, for compute capability 9.0.
TEST_CASE_METHOD(DriverFixture, "the device has the limits of its compute capability", "[driver]") {
  const std::vector<std::pair<CUdevice_attribute, int>> reference{
      {CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR, 9},
      {CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MINOR, 0},
      {CU_DEVICE_ATTRIBUTE_WARP_SIZE, 32},
      {CU_DEVICE_ATTRIBUTE_MAX_THREADS_PER_BLOCK, 1024},
      {CU_DEVICE_ATTRIBUTE_MAX_BLOCK_DIM_Z, 64},
      {CU_DEVICE_ATTRIBUTE_MAX_GRID_DIM_X, 2147483647},
      {CU_DEVICE_ATTRIBUTE_MAX_GRID_DIM_Y, 65535},
      {CU_DEVICE_ATTRIBUTE_MAX_BLOCKS_PER_MULTIPROCESSOR, 32},
      {CU_DEVICE_ATTRIBUTE_MAX_THREADS_PER_MULTIPROCESSOR, 2048},
      {CU_DEVICE_ATTRIBUTE_MAX_REGISTERS_PER_MULTIPROCESSOR, 64 << 10},
      {CU_DEVICE_ATTRIBUTE_MAX_SHARED_MEMORY_PER_MULTIPROCESSOR, 228 << 10},
      {CU_DEVICE_ATTRIBUTE_MAX_SHARED_MEMORY_PER_BLOCK_OPTIN, 227 << 10},
      {CU_DEVICE_ATTRIBUTE_MAX_SHARED_MEMORY_PER_BLOCK, 48 << 10},
      {CU_DEVICE_ATTRIBUTE_TOTAL_CONSTANT_MEMORY, 64 << 10},
      {CU_DEVICE_ATTRIBUTE_MAXIMUM_TEXTURE2D_LINEAR_HEIGHT, 65000},
      {CU_DEVICE_ATTRIBUTE_MAXIMUM_SURFACECUBEMAP_LAYERED_LAYERS, 2046},
      {CU_DEVICE_ATTRIBUTE_CLUSTER_LAUNCH, 1},
      {CU_DEVICE_ATTRIBUTE_TENSOR_MAP_ACCESS_SUPPORTED, 1},
      {CU_DEVICE_ATTRIBUTE_COOPERATIVE_LAUNCH, 1},
      {CU_DEVICE_ATTRIBUTE_MANAGED_MEMORY, 1},
      {CU_DEVICE_ATTRIBUTE_MEMORY_POOLS_SUPPORTED, 1},
      {CU_DEVICE_ATTRIBUTE_VIRTUAL_MEMORY_MANAGEMENT_SUPPORTED, 0},
  };
  for (const auto& [attribute, expected] : reference) {
    int value = -1;
    OK(cuDeviceGetAttribute(&value, attribute, 0));
    CHECK(value == expected);
  }
}

TEST_CASE_METHOD(DriverFixture, "a wrong call gets the error of the reference, and the context goes on", "[driver]") {
  int number = 0;
  CUdeviceptr address = 0;
  CUfunction function = nullptr;
  CUmodule other = nullptr;
  std::array<unsigned, 2> host{};
  CHECK(cuInit(1) == CUDA_ERROR_INVALID_VALUE);
  CHECK(cuDeviceGet(&number, 1) == CUDA_ERROR_INVALID_DEVICE);
  CHECK(cuDeviceGetAttribute(&number, CUdevice_attribute{}, 0) == CUDA_ERROR_INVALID_VALUE);
  CHECK(cuDeviceGetCount(nullptr) == CUDA_ERROR_INVALID_VALUE);
  CHECK(cuModuleLoad(&other, "no such file") == CUDA_ERROR_FILE_NOT_FOUND);
  CHECK(cuModuleLoadData(&other, "not PTX") == CUDA_ERROR_INVALID_PTX);
  CHECK(cuModuleGetFunction(&function, module, "launches") == CUDA_ERROR_NOT_FOUND);
  CHECK(cuModuleGetGlobal(&address, nullptr, module, "append") == CUDA_ERROR_NOT_FOUND);
  CHECK(cuModuleUnload(reinterpret_cast<CUmodule>(kernel)) == CUDA_ERROR_INVALID_HANDLE);
  CHECK(cuMemAlloc(&address, 0) == CUDA_ERROR_INVALID_VALUE);
  CHECK(cuMemAlloc(&address, SIZE_MAX) == CUDA_ERROR_OUT_OF_MEMORY);
  CHECK(cuMemAllocManaged(&address, 4, 0) == CUDA_ERROR_INVALID_VALUE);
  CHECK(cuMemFree(word + 1) == CUDA_ERROR_INVALID_VALUE);
  CHECK(cuMemHostUnregister(host.data()) == CUDA_ERROR_HOST_MEMORY_NOT_REGISTERED);
  CHECK(cuMemcpyHtoD(word, host.data(), sizeof host) == CUDA_ERROR_INVALID_VALUE);
  CHECK(cuMemcpyDtoH(nullptr, word, 4) == CUDA_ERROR_INVALID_VALUE);
  CHECK(cuMemsetD32(word + 1, 0, 1) == CUDA_ERROR_INVALID_VALUE);
  CHECK(cuMemsetD32(word, 0, SIZE_MAX / 4 + 2) == CUDA_ERROR_INVALID_VALUE);
  CHECK(cuPointerGetAttribute(&number, CU_POINTER_ATTRIBUTE_MEMORY_TYPE, reinterpret_cast<CUdeviceptr>(&host)) ==
        CUDA_ERROR_INVALID_VALUE);
  CHECK(append(1, nullptr, 0) == CUDA_ERROR_INVALID_VALUE);
  CHECK(append(1, nullptr, 1025) == CUDA_ERROR_INVALID_VALUE);
  CHECK(cuLaunchKernel(kernel, 1, 1, 1, 1, 1, 1, 0, nullptr, nullptr, nullptr) == CUDA_ERROR_INVALID_VALUE);
  CHECK(cuFuncSetAttribute(kernel, CU_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES, 228 << 10) ==
        CUDA_ERROR_INVALID_VALUE);
  CHECK(cuMemAddressReserve(&address, 1 << 21, 0, 0, 0) == CUDA_ERROR_NOT_SUPPORTED);
  OK(cuCtxPopCurrent(nullptr));
  CHECK(cuMemAlloc(&address, 4) == CUDA_ERROR_INVALID_CONTEXT);
  OK(cuCtxPushCurrent(context));
  OK(append(4, nullptr));
  CHECK(digits() == 4);
}

TEST_CASE_METHOD(DriverFixture, "a kernel's fault stays with its context", "[driver]") {
  std::promise<CUresult> status;
  OK(append(1, nullptr, 2));
  const auto tell = [](CUstream, CUresult result, void* to) {
    static_cast<std::promise<CUresult>*>(to)->set_value(result);
  };
  const CUresult added = cuStreamAddCallback(nullptr, tell, &status, 0);
  CHECK((added == CUDA_SUCCESS ? status.get_future().get() : added) == CUDA_ERROR_ILLEGAL_ADDRESS);
  CHECK(cuCtxSynchronize() == CUDA_ERROR_ILLEGAL_ADDRESS);
  CHECK(cuMemAlloc(&word, 4) == CUDA_ERROR_ILLEGAL_ADDRESS);
  CHECK(DriverFixture().digits() == 0);
}

TEST_CASE_METHOD(DriverFixture, "a launch takes one buffer, and keeps to what fits", "[driver]") {
  struct {
    unsigned char digit;
    CUdeviceptr x;
  } packed{6, word};
  size_t offset = 0;
  size_t bytes = 0;
  OK(cuFuncGetParamInfo(kernel, 1, &offset, &bytes));
  CHECK(std::pair(offset, bytes) == std::pair<size_t, size_t>(8, 8));
  bytes = sizeof packed;
  std::array<void*, 5> extra{CU_LAUNCH_PARAM_BUFFER_POINTER, &packed, CU_LAUNCH_PARAM_BUFFER_SIZE, &bytes,
                             CU_LAUNCH_PARAM_END};
  const auto launch = [&](unsigned shared) {
    return cuLaunchKernel(kernel, 1, 1, 1, 1, 1, 1, shared, nullptr, nullptr, extra.data());
  };
  CHECK(launch(100 << 10) == CUDA_ERROR_INVALID_VALUE);
  OK(cuFuncSetAttribute(kernel, CU_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES, 100 << 10));
  OK(launch(100 << 10));
  CHECK(digits() == 6);

  int blocks = 0;
  OK(cuOccupancyMaxActiveBlocksPerMultiprocessor(&blocks, kernel, 1, 100 << 10));
  CHECK(blocks == 2);
  OK(cuOccupancyMaxActiveBlocksPerMultiprocessor(&blocks, kernel, 256, 0));
  CHECK(blocks == 8);
  std::array<void*, 2> arguments{&packed.digit, &word};
  CHECK(cuLaunchCooperativeKernel(kernel, 9999, 1, 1, 1, 1, 1, 0, nullptr, arguments.data()) ==
        CUDA_ERROR_COOPERATIVE_LAUNCH_TOO_LARGE);
  CUlaunchAttribute cluster{.id = CU_LAUNCH_ATTRIBUTE_CLUSTER_DIMENSION, .value = {.clusterDim = {2, 1, 1}}};
  const CUlaunchConfig uneven{3, 1, 1, 1, 1, 1, 0, nullptr, &cluster, 1};
  CHECK(cuLaunchKernelEx(&uneven, kernel, arguments.data(), nullptr) == CUDA_ERROR_INVALID_CLUSTER_SIZE);
}

TEST_CASE_METHOD(DriverFixture, "a library has its variables once in each context", "[driver]") {
  CUlibrary library = nullptr;
  CUkernel shared = nullptr;
  OK(cuLibraryLoadData(&library, kStepPtx, nullptr, nullptr, 0, nullptr, nullptr, 0));
  OK(cuLibraryGetKernel(&shared, library, "append"));
  for (const unsigned launches : {1U, 2U}) {
    DriverFixture user;
    user.kernel = reinterpret_cast<CUfunction>(shared);
    for (unsigned launch = 0; launch < launches; ++launch) OK(user.append(1, nullptr));
    OK(cuLibraryGetGlobal(&user.word, nullptr, library, "launches"));
    CHECK(user.digits() == 5 + launches);
  }
  OK(cuLibraryUnload(library));
}

TEST_CASE_METHOD(DriverFixture, "the compiler's log says what is wrong", "[driver]") {
  std::array<char, 40> log{};
  std::array options{CU_JIT_ERROR_LOG_BUFFER, CU_JIT_ERROR_LOG_BUFFER_SIZE_BYTES};
  std::array<void*, 2> values{log.data(), reinterpret_cast<void*>(log.size())};  // NOLINT(performance-no-int-to-ptr)
  CHECK(cuModuleLoadDataEx(&module, ".version 8.0 ?", 2, options.data(), values.data()) == CUDA_ERROR_INVALID_PTX);
  CHECK(std::string_view(log.data()).starts_with("<module> failed verification"));
  CHECK(std::strlen(log.data()) == log.size() - 1);
}

TEST_CASE_METHOD(DriverFixture, "kernels reach pinned, registered and managed memory", "[driver]") {
  unsigned own = 0;
  void* pinned = nullptr;
  CUdeviceptr managed = 0;
  OK(cuMemHostRegister(&own, sizeof own, 0));
  CHECK(cuMemHostRegister(&own, sizeof own, 0) == CUDA_ERROR_HOST_MEMORY_ALREADY_REGISTERED);
  OK(cuMemAllocHost(&pinned, sizeof own));
  OK(cuMemAllocManaged(&managed, sizeof own, CU_MEM_ATTACH_GLOBAL));
  for (auto* host : {&own, static_cast<unsigned*>(pinned), std::bit_cast<unsigned*>(managed)}) {
    *host = 3;
    OK(cuMemHostGetDevicePointer(&word, host, 0));
    OK(append(4, nullptr));
    OK(cuStreamSynchronize(nullptr));
    CHECK(*host == 34);
  }
  OK(cuMemHostUnregister(&own));
}

TEST_CASE_METHOD(DriverFixture, "a copy reads pageable memory at once, and pinned memory in its turn", "[driver]") {
  unsigned pageable = 1;
  void* pinned = nullptr;
  OK(cuMemAllocHost(&pinned, sizeof pageable));
  for (auto* source : {&pageable, static_cast<unsigned*>(pinned)}) {
    Gate gate(nullptr);
    *source = 1;
    OK(cuMemcpyHtoDAsync(word, source, sizeof pageable, nullptr));
    *source = 2;
    gate.open();
    CHECK(digits() == (source == pinned ? 2 : 1));
  }
}

TEST_CASE_METHOD(DriverFixture, "a copy of three dimensions moves its box and no more", "[driver]") {
  constexpr size_t kSide = 5;
  std::array<unsigned char, kSide * kSide * kSide> host{};
  std::iota(host.begin(), host.end(), 1);
  size_t pitch = 0;
  OK(cuMemAllocPitch(&word, &pitch, kSide, kSide * kSide, 4));
  OK(cuMemsetD2D8(word, pitch, 0, kSide, kSide * kSide));
  const CUDA_MEMCPY3D box{.srcXInBytes = 1,
                          .srcY = 2,
                          .srcZ = 3,
                          .srcMemoryType = CU_MEMORYTYPE_HOST,
                          .srcHost = host.data(),
                          .srcPitch = kSide,
                          .srcHeight = kSide,
                          .dstXInBytes = 2,
                          .dstY = 1,
                          .dstMemoryType = CU_MEMORYTYPE_DEVICE,
                          .dstDevice = word,
                          .dstPitch = pitch,
                          .dstHeight = kSide,
                          .WidthInBytes = 3,
                          .Height = 2,
                          .Depth = 2};
  OK(cuMemcpy3D(&box));
  decltype(host) found{};
  const CUDA_MEMCPY2D all{.srcMemoryType = CU_MEMORYTYPE_DEVICE,
                          .srcDevice = word,
                          .srcPitch = pitch,
                          .dstMemoryType = CU_MEMORYTYPE_HOST,
                          .dstHost = found.data(),
                          .dstPitch = kSide,
                          .WidthInBytes = kSide,
                          .Height = kSide * kSide};
  OK(cuMemcpy2D(&all));
  for (size_t index = 0; index < found.size(); ++index) {
    const size_t x = index % kSide, y = index / kSide % kSide, z = index / kSide / kSide;
    const bool is_inside = x >= 2 && y >= 1 && y < 3 && z < 2;
    CHECK(found[index] == (is_inside ? host[((z + 3) * kSide + y + 1) * kSide + x - 1] : 0));
  }
}

TEST_CASE("a call is found by its name, its version and the kind of default stream", "[driver]") {
  const auto find = [](const char* name, int version, cuuint64_t flags = 0) {
    std::pair<void*, CUdriverProcAddressQueryResult> found;
    OK(cuGetProcAddress(name, &found.first, version, flags, &found.second));
    return found;
  };
  CHECK(find("cuMemAlloc", CUDA_VERSION).first == reinterpret_cast<void*>(&cuMemAlloc));
  CHECK(find("cuCtxCreate", CUDA_VERSION).first == reinterpret_cast<void*>(&cuCtxCreate));
  CHECK(find("cuCtxCreate", 11040).first != find("cuCtxCreate", 11030).first);
  CHECK(find("cuMemcpy", 12000, CU_GET_PROC_ADDRESS_PER_THREAD_DEFAULT_STREAM).first != find("cuMemcpy", 12000).first);
  CHECK(find("cuArrayCreate", CUDA_VERSION).first != nullptr);
  CHECK(find("cuLibraryUnload", 11000).second == CU_GET_PROC_ADDRESS_VERSION_NOT_SUFFICIENT);
  CHECK(find("cuNothing", CUDA_VERSION).second == CU_GET_PROC_ADDRESS_SYMBOL_NOT_FOUND);
}

}  // namespace ptxkit::test
