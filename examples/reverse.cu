// Reverses an array through shared memory, and lacks a barrier between the two steps. `ptxkit exec` finds that.
#include <cstdio>
#include <numeric>

constexpr int kCount = 64;
__managed__ int values[kCount];

__global__ void reverse() {
  __shared__ int tile[kCount];
  tile[threadIdx.x] = values[threadIdx.x];
  values[threadIdx.x] = tile[kCount - 1 - threadIdx.x];
}

int main() {
  std::iota(values, values + kCount, 0);
  reverse<<<1, kCount>>>();
  std::puts(cudaGetErrorName(cudaDeviceSynchronize()));
}
