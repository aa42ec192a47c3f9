// A test program as a user would write it. It is linked with NVIDIA's runtime, and knows nothing of ptxkit.
#include <thrust/device_vector.h>
#include <thrust/sort.h>

#include <algorithm>
#include <cub/device/device_scan.cuh>
#include <numeric>
#include <random>
#include <vector>

#include "support/catch.h"

#define OK(call) REQUIRE((call) == cudaSuccess)

constexpr int kBlock = 128;

__constant__ int weights[2];
__device__ int total = 7;
__managed__ int visits = 1;

template <bool kHasBarrier>
__global__ void reverse(int* values) {
  __shared__ int tile[kBlock];
  tile[threadIdx.x] = values[threadIdx.x];
  if (kHasBarrier) __syncthreads();
  values[threadIdx.x] = tile[kBlock - 1 - threadIdx.x];
}

__global__ void weigh(int value) {
  total += weights[0] + weights[1] * value;
  ++visits;
}

__global__ void store(int* to) { *to = 1; }

std::vector<int> random_values(std::size_t count) {
  std::vector<int> values(count);
  std::generate(values.begin(), values.end(), [random = std::minstd_rand()]() mutable { return random() % 1000; });
  return values;
}

template <bool kHasBarrier>
void check_reverse() {
  int* values = nullptr;
  cudaStream_t stream = nullptr;
  OK(cudaMallocManaged(&values, kBlock * sizeof(int)));
  OK(cudaStreamCreate(&stream));
  std::iota(values, values + kBlock, 0);
  reverse<kHasBarrier><<<1, kBlock, 0, stream>>>(values);
  OK(cudaStreamSynchronize(stream));
  CHECK(std::is_sorted(values, values + kBlock, std::greater()));
  OK(cudaFree(values));
}

TEST_CASE("managed memory in a stream") { check_reverse<true>(); }

TEST_CASE("without the barrier", "[.]") { check_reverse<false>(); }

TEST_CASE("Thrust sorts") {
  std::vector<int> expected = random_values(20000);
  thrust::device_vector<int> values(expected.begin(), expected.end());
  thrust::sort(values.begin(), values.end());
  std::vector<int> found(values.size());
  thrust::copy(values.begin(), values.end(), found.begin());
  std::sort(expected.begin(), expected.end());
  CHECK(found == expected);
}

TEST_CASE("CUB scans in a graph, with stream-ordered memory") {
  std::vector<int> expected = random_values(50000);
  const int count = static_cast<int>(expected.size());
  int* values = nullptr;
  OK(cudaMallocManaged(&values, count * sizeof(int)));
  std::copy(expected.begin(), expected.end(), values);
  void* scratch = nullptr;
  std::size_t bytes = 0;
  cudaGraph_t graph = nullptr;
  cudaGraphExec_t instance = nullptr;
  OK(cub::DeviceScan::InclusiveSum(nullptr, bytes, values, count));
  OK(cudaStreamBeginCapture(cudaStreamPerThread, cudaStreamCaptureModeGlobal));
  OK(cudaMallocAsync(&scratch, bytes, cudaStreamPerThread));
  OK(cub::DeviceScan::InclusiveSum(scratch, bytes, values, count, cudaStreamPerThread));
  OK(cudaFreeAsync(scratch, cudaStreamPerThread));
  OK(cudaStreamEndCapture(cudaStreamPerThread, &graph));
  OK(cudaGraphInstantiate(&instance, graph));
  OK(cudaGraphLaunch(instance, nullptr));
  OK(cudaDeviceSynchronize());
  std::partial_sum(expected.begin(), expected.end(), expected.begin());
  CHECK(std::vector(values, values + count) == expected);
}

TEST_CASE("symbols, and what a reset does to them") {
  const int weight = 10;
  int found = 0;
  OK(cudaMemcpyToSymbol(weights, &weight, sizeof weight, sizeof weight));
  visits += 2;
  weigh<<<1, 1>>>(3);
  OK(cudaMemcpyFromSymbol(&found, total, sizeof found));
  CHECK(found == 37);
  CHECK(visits == 4);
  CHECK(cudaMemcpyToSymbol(weights, &weight, sizeof weight, sizeof weights) == cudaErrorInvalidValue);
  CHECK(cudaMemcpyToSymbol(found, &weight, sizeof weight) == cudaErrorInvalidSymbol);
  OK(cudaDeviceReset());
}

TEST_CASE("the last error is cleared by asking, and a kernel's only by a reset") {
  int host = 0;
  store<<<0, 1>>>(nullptr);
  CHECK(cudaPeekAtLastError() == cudaErrorInvalidConfiguration);
  OK(cudaDeviceSynchronize());
  CHECK(cudaGetLastError() == cudaErrorInvalidConfiguration);
  OK(cudaGetLastError());
  CHECK(cudaSetDevice(1) == cudaErrorInvalidDevice);
  CHECK(cudaMemcpy(&host, &host, 4, cudaMemcpyKind(7)) == cudaErrorInvalidMemcpyDirection);
  CHECK(cudaMemcpy2D(&host, 1, &host, 1, 2, 2, cudaMemcpyHostToHost) == cudaErrorInvalidPitchValue);
  CHECK(cudaLaunchKernel(&host, 1, 1, nullptr, 0, nullptr) == cudaErrorInvalidDeviceFunction);
  CHECK(cudaGetLastError() == cudaErrorInvalidDeviceFunction);
}

TEST_CASE("a fault is sticky", "[.]") {
  int* memory = nullptr;
  store<<<1, 1>>>(nullptr);
  CHECK(cudaDeviceSynchronize() == cudaErrorIllegalAddress);
  CHECK(cudaGetLastError() == cudaErrorIllegalAddress);
  CHECK(cudaMalloc(&memory, 4) == cudaErrorIllegalAddress);
  OK(cudaDeviceReset());
  OK(cudaMalloc(&memory, 4));
  OK(cudaGetLastError());
}

TEST_CASE("properties lie where the header says") {
  cudaDeviceProp device{};
  OK(cudaGetDeviceProperties(&device, 0));
  const std::vector<std::pair<long long, cudaDeviceAttr>> fields{
      {device.sharedMemPerBlock, cudaDevAttrMaxSharedMemoryPerBlock},
      {device.maxGridSize[2], cudaDevAttrMaxGridDimZ},
      {device.major, cudaDevAttrComputeCapabilityMajor},
      {device.multiProcessorCount, cudaDevAttrMultiProcessorCount},
      {device.maxTexture2DLinear[2], cudaDevAttrMaxTexture2DLinearPitch},
      {device.maxSurfaceCubemapLayered[1], cudaDevAttrMaxSurfaceCubemapLayeredLayers},
      {device.l2CacheSize, cudaDevAttrL2CacheSize},
      {device.sharedMemPerBlockOptin, cudaDevAttrMaxSharedMemoryPerBlockOptin},
      {device.reservedSharedMemPerBlock, cudaDevAttrReservedSharedMemoryPerBlock},
      {device.memoryPoolsSupported, cudaDevAttrMemoryPoolsSupported},
      {device.clusterLaunch, cudaDevAttrClusterLaunch},
  };
  for (const auto& [field, attribute] : fields) {
    int value = 0;
    OK(cudaDeviceGetAttribute(&value, attribute, 0));
    CHECK((value == field && value != 0));
  }
  cudaFuncAttributes kernel{};
  OK(cudaFuncGetAttributes(&kernel, reverse<true>));
  CHECK(kernel.sharedSizeBytes == kBlock * sizeof(int));
  CHECK(kernel.ptxVersion == 80);
  CHECK(kernel.binaryVersion == 90);
}

TEST_CASE("pointers are told apart") {
  void* device = nullptr;
  void* pinned = nullptr;
  OK(cudaMalloc(&device, 8));
  OK(cudaMallocHost(&pinned, 8));
  const auto type_of = [](const void* pointer) {
    cudaPointerAttributes attributes{};
    OK(cudaPointerGetAttributes(&attributes, pointer));
    return attributes.type;
  };
  CHECK(type_of(device) == cudaMemoryTypeDevice);
  CHECK(type_of(pinned) == cudaMemoryTypeHost);
  CHECK(type_of(&visits) == cudaMemoryTypeManaged);
  CHECK(type_of(&device) == cudaMemoryTypeUnregistered);
}
