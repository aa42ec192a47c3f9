// Each kernel is correct, and with -DFAULTY has the fault that its name starts with.
#include <cuda_pipeline.h>

#include <cstdint>

#ifdef FAULTY
#define EITHER(right, wrong) wrong
#else
#define EITHER(right, wrong) right
#endif
#define SYNC() EITHER(__syncthreads(), (void)0)
#define KERNEL extern "C" __global__ void

KERNEL shared_memory_race__reverse(float* data) {
  __shared__ float tile[256];
  tile[threadIdx.x] = data[threadIdx.x];
  SYNC();
  data[threadIdx.x] = tile[255 - threadIdx.x];
}

KERNEL __launch_bounds__(256) shared_memory_race__reduction(float* data, int n) {
  __shared__ float sums[256];
  const int index = blockIdx.x * 256 + threadIdx.x;
  sums[threadIdx.x] = index < n ? data[index] : 0;
  __syncthreads();
#pragma unroll 1
  for (unsigned half = 128; half > 0; half /= 2) {
    if (threadIdx.x < half) sums[threadIdx.x] += sums[threadIdx.x + half];
    SYNC();
  }
  if (threadIdx.x == 0) data[blockIdx.x] = sums[0];
}

KERNEL shared_memory_race__transpose(const float* from, float* to, int n) {
  __shared__ float tile[32][33];
  tile[threadIdx.y][threadIdx.x] = from[(blockIdx.y * 32 + threadIdx.y) * n + blockIdx.x * 32 + threadIdx.x];
  SYNC();
  to[(blockIdx.x * 32 + threadIdx.y) * n + blockIdx.y * 32 + threadIdx.x] = tile[threadIdx.x][threadIdx.y];
}

KERNEL shared_memory_race__next_tile(const float* a, const float* b, float* c, int n) {
  __shared__ float a_tile[16][16], b_tile[16][16];
  const int row = blockIdx.y * 16 + threadIdx.y, column = blockIdx.x * 16 + threadIdx.x;
  float sum = 0;
  for (int first = 0; first < n; first += 16) {
    a_tile[threadIdx.y][threadIdx.x] = a[row * n + first + threadIdx.x];
    b_tile[threadIdx.y][threadIdx.x] = b[(first + threadIdx.y) * n + column];
    __syncthreads();
    for (int k = 0; k < 16; ++k) sum += a_tile[threadIdx.y][k] * b_tile[k][threadIdx.x];
    SYNC();
  }
  c[row * n + column] = sum;
}

KERNEL shared_memory_race__broadcast(float* data) {
  __shared__ float scale;
  if (threadIdx.x == 0) scale = 1 / data[0];
  SYNC();
  data[threadIdx.x + 1] *= scale;
}

KERNEL __launch_bounds__(128) shared_memory_race__shift_in_place(int* data) {
  __shared__ int values[129];
  values[threadIdx.x] = data[threadIdx.x];
  __syncthreads();
  const int next = values[threadIdx.x + 1];
  SYNC();
  values[threadIdx.x] = next;
  __syncthreads();
  data[threadIdx.x] = values[127 - threadIdx.x];
}

KERNEL __launch_bounds__(128) shared_memory_race__warp_sync_across_warps(float* data) {
  __shared__ float sums[4];
  float sum = data[threadIdx.x];
  for (int distance = 16; distance > 0; distance /= 2) sum += __shfl_down_sync(~0U, sum, distance);
  if (threadIdx.x % 32 == 0) sums[threadIdx.x / 32] = sum;
  EITHER(__syncthreads(), __syncwarp());
  if (threadIdx.x == 0) data[0] = sums[0] + sums[1] + sums[2] + sums[3];
}

KERNEL __launch_bounds__(64) shared_memory_race__counter(const int* data, int* out) {
  __shared__ int total;
  if (threadIdx.x == 0) total = 0;
  __syncthreads();
  EITHER(atomicAdd(&total, data[threadIdx.x]), total += data[threadIdx.x]);
  __syncthreads();
  out[threadIdx.x] = total;
}

KERNEL shared_memory_race__dynamic(float* data) {
  extern __shared__ float pool[];
  pool[threadIdx.x] = data[threadIdx.x];
  SYNC();
  data[threadIdx.x] = pool[threadIdx.x ^ 1];
}

KERNEL __launch_bounds__(64) shared_memory_race__strided_fill(const float* table, float* out, int n) {
  __shared__ float copy[256];
  for (int at = threadIdx.x; at < 256; at += blockDim.x) copy[at] = table[at];
  SYNC();
  out[threadIdx.x] = copy[(threadIdx.x + 7) % 64];
}

KERNEL divergent_barrier__in_bounds_check(float* data, int n) {
  __shared__ float tile[256];
  const int index = blockIdx.x * blockDim.x + threadIdx.x;
  if (index < n) {
    tile[threadIdx.x] = data[index];
    EITHER((void)0, __syncthreads());
  }
  __syncthreads();
  data[index] = tile[0];
}

KERNEL __launch_bounds__(128) divergent_barrier__uneven_trips(float* data, int n) {
  __shared__ float tile[128];
  float sum = 0;
#pragma unroll 1
  for (int at = EITHER(0, threadIdx.x); at < n; at += 128) {
    __syncthreads();
    tile[threadIdx.x] = data[at];
    __syncthreads();
    sum += tile[0];
  }
  __syncthreads();
  data[threadIdx.x] = sum;
}

KERNEL divergent_barrier__by_data(float* data) {
  if (data[EITHER(blockIdx.x, threadIdx.x)] * 2 > 1) {
    data[threadIdx.x + 1024] = 1;
    __syncthreads();
    data[threadIdx.x + 2048] = 1;
  }
  __syncthreads();
}

KERNEL divergent_barrier__ballot_in_branch(unsigned* data) {
  if (threadIdx.x % 32 < 20) data[threadIdx.x] = __ballot_sync(EITHER(0xFFFFFU, ~0U), data[threadIdx.x] > 3);
  __syncthreads();
}

KERNEL divergent_barrier__trips_from_own_data(float* data, const int* trips) {
  for (int trip = 0; trip < trips[EITHER(blockIdx.x, threadIdx.x)]; ++trip) {
    data[threadIdx.x] *= 3;
    __syncthreads();
  }
}

KERNEL shared_memory_race__reduction_by_block_size(float* data) {
  extern __shared__ float sums[];
  sums[threadIdx.x] = data[threadIdx.x];
  __syncthreads();
  for (unsigned half = blockDim.x / 2; half != 0; half >>= 1) {
    if (threadIdx.x < half) sums[threadIdx.x] += sums[threadIdx.x + half];
    EITHER(__syncthreads(), (void)0);
  }
  if (threadIdx.x == 0) data[0] = sums[0];
}

__device__ __noinline__ void maybe_meet() { EITHER(__syncthreads(), asm volatile("")); }

KERNEL shared_memory_race__across_a_call(float* data) {
  __shared__ float cells[64];
  cells[threadIdx.x] = data[threadIdx.x];
  maybe_meet();
  data[threadIdx.x] = cells[threadIdx.x ^ 32];
}

// With no bound, the mask could be that of a block of 16.
KERNEL __launch_bounds__(64) divergent_barrier__lane_not_in_mask(float* data) {
  data[threadIdx.x] = __shfl_xor_sync(EITHER(~0U, 0xFFFFU), data[threadIdx.x], 1);
}

KERNEL __launch_bounds__(128) out_of_bounds_access__halo(float* data) {
  __shared__ float tile[EITHER(130, 129)];
  tile[threadIdx.x + 1] = data[threadIdx.x];
  if (threadIdx.x < 2) tile[threadIdx.x * 129] = 0;
  __syncthreads();
  data[threadIdx.x] = tile[threadIdx.x] + tile[threadIdx.x + 2];
}

KERNEL __launch_bounds__(64) out_of_bounds_access__one_trip_more(float* data) {
  __shared__ float tile[64];
  tile[threadIdx.x] = data[threadIdx.x];
  __syncthreads();
  float sum = 0;
#pragma unroll 1
  for (int at = 0; at < EITHER(64, 65); ++at) sum += tile[at];
  data[threadIdx.x] = sum;
}

KERNEL __launch_bounds__(256) out_of_bounds_access__by_warp(float* data, int n) {
  __shared__ float partial[EITHER(8, 4)];
  const int index = blockIdx.x * blockDim.x + threadIdx.x;
  if (index >= n) return;
  if (threadIdx.x % 32 == 0) partial[threadIdx.x / 32] = data[index];
  __syncthreads();
  data[index] = partial[n & 3];
}

__constant__ float weights[24];
KERNEL __launch_bounds__(96) out_of_bounds_access__constant(float* data) {
  data[threadIdx.x] *= weights[threadIdx.x / EITHER(4, 3)];
}

KERNEL __launch_bounds__(32) misaligned_access__padded_rows(float4* data) {
  __shared__ alignas(16) float tile[32][EITHER(36, 33)];
  *reinterpret_cast<float4*>(tile[threadIdx.x]) = data[threadIdx.x];
  __syncthreads();
  data[threadIdx.x].x = tile[31 - threadIdx.x][data[0].y > 0];
}

KERNEL misaligned_access__sliding_window(const float* from, float4* to) {
  to[threadIdx.x] = *reinterpret_cast<const float4*>(from + threadIdx.x * EITHER(4, 1));
}

KERNEL __launch_bounds__(32) misaligned_access__carved_pool(double* data) {
  extern __shared__ __align__(16) char bytes[];
  double* sums = reinterpret_cast<double*>(bytes + EITHER(16, 12));
  sums[threadIdx.x] = data[threadIdx.x];
  __syncthreads();
  data[threadIdx.x] = sums[31 - threadIdx.x];
}

KERNEL __launch_bounds__(32) address_space_mismatch__inline_assembly(unsigned* data) {
  __shared__ unsigned tile[32];
  unsigned* own = tile + threadIdx.x;
  const auto address = static_cast<unsigned>(EITHER(__cvta_generic_to_shared(own), reinterpret_cast<std::uintptr_t>(own)));
  asm volatile("st.shared.u32 [%0], %1;" ::"r"(address), "r"(data[threadIdx.x]) : "memory");
  __syncthreads();
  data[threadIdx.x] = tile[31 - threadIdx.x];
}

KERNEL __launch_bounds__(64) missing_async_wait__two_buffers(const float4* from, float* to, int tiles) {
  __shared__ float4 buffers[2][64];
  float sum = 0;
  __pipeline_memcpy_async(&buffers[0][threadIdx.x], from + threadIdx.x, 16);
  __pipeline_commit();
#pragma unroll 1
  for (int tile = 0; tile < tiles; ++tile) {
    if (tile + 1 < tiles) __pipeline_memcpy_async(&buffers[(tile + 1) % 2][threadIdx.x], from + 64 * (tile + 1) + threadIdx.x, 16);
    __pipeline_commit();
    __pipeline_wait_prior(EITHER(1, 2));
    __syncthreads();
    sum += buffers[tile % 2][63 - threadIdx.x].x;
    __syncthreads();
  }
  to[threadIdx.x] = sum;
}

KERNEL __launch_bounds__(64) missing_async_wait__only_before_the_loop(const float4* from, float* to, int tiles) {
  __shared__ float4 buffer[64];
  float sum = 0;
  __pipeline_memcpy_async(&buffer[threadIdx.x], from + threadIdx.x, 16);
  __pipeline_commit();
  __pipeline_wait_prior(0);
#pragma unroll 1
  for (int tile = 1; tile < tiles; ++tile) {
    sum += buffer[threadIdx.x].x;
    __pipeline_memcpy_async(&buffer[threadIdx.x], from + 64 * tile + threadIdx.x, 16);
    __pipeline_commit();
    EITHER(__pipeline_wait_prior(0), (void)0);
  }
  to[threadIdx.x] = sum;
}

KERNEL __launch_bounds__(64) shared_memory_race__wait_without_barrier(const float4* from, float* to) {
  __shared__ float4 buffer[64];
  __pipeline_memcpy_async(&buffer[threadIdx.x], from + threadIdx.x, 16);
  __pipeline_commit();
  __pipeline_wait_prior(0);
  SYNC();
  to[threadIdx.x] = buffer[63 - threadIdx.x].x;
}

KERNEL __launch_bounds__(128) missing_fence__bulk_store(float* data, int rounds) {
  __shared__ alignas(128) float tile[128];
  for (int round = 0; round < rounds; ++round) {
    tile[threadIdx.x] = data[threadIdx.x] * round;
    EITHER(asm volatile("fence.proxy.async.shared::cta;" ::: "memory"), (void)0);
    __syncthreads();
    if (threadIdx.x == 0) {
      asm volatile("cp.async.bulk.global.shared::cta.bulk_group [%0], [%1], 512; cp.async.bulk.commit_group;"
                   "cp.async.bulk.wait_group.read 0;" ::"l"(data + 128 * (round + 1)),
                   "r"(static_cast<unsigned>(__cvta_generic_to_shared(tile))) : "memory");
    }
    __syncthreads();
  }
}

KERNEL uninitialized_register__accumulators(const unsigned* a, float* d, int n) {
  float sums[4] EITHER(= {}, );
#pragma unroll 1
  for (int at = 0; at < n; ++at) {
    asm("mma.sync.aligned.m16n8k8.row.col.f32.f16.f16.f32 {%0, %1, %2, %3}, {%4, %5}, {%4}, {%0, %1, %2, %3};"
        : "+f"(sums[0]), "+f"(sums[1]), "+f"(sums[2]), "+f"(sums[3])
        : "r"(a[at * 64 + threadIdx.x]), "r"(a[at * 64 + 32 + threadIdx.x]));
  }
  for (int at = 0; at < 4; ++at) d[threadIdx.x * 4 + at] = sums[at];
}

KERNEL uninitialized_register__guarded_assembly(const float* from, float* to, int n) {
  const int index = blockIdx.x * blockDim.x + threadIdx.x;
  if (index >= 2 * n) return;
  float value;
  asm("{ .reg .pred p; setp.lt.s32 p, %2, %3;" EITHER("mov.f32 %0, 0.0;", "") "@p ld.global.f32 %0, [%1]; }"
      : "=f"(value) : "l"(from + index), "r"(index), "r"(n));
  to[index] = value + 1;
}
