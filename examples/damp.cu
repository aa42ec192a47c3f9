// A slip that nvcc compiles without a word: 0.9 is a double, so the product is computed in f64.

__device__ float damped(float value) { return value * 0.9; }

template <int kStride>
__global__ void damp(float* data) {
  data[threadIdx.x * kStride] = damped(data[threadIdx.x * kStride]);
}

template __global__ void damp<1>(float*);
template __global__ void damp<2>(float*);
