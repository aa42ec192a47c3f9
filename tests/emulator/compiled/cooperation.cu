// Threads that work together. The answers are plain loops.
#include <cooperative_groups.h>
#include <cooperative_groups/memcpy_async.h>
#include <cooperative_groups/reduce.h>
#include <cooperative_groups/scan.h>

#include <algorithm>
#include <cub/block/block_histogram.cuh>
#include <cub/warp/warp_merge_sort.cuh>
#include <cuda/atomic>
#include <cuda/barrier>
#include <cuda/pipeline>
#include <numeric>

#include "kernels.cuh"

namespace cg = cooperative_groups;

KERNEL(groups) {
  const u32 thread = thread_index();
  const auto warp = cg::tiled_partition<32>(cg::this_thread_block());
  const auto eight = cg::tiled_partition<8>(warp);
  out += 4 * thread;
  out[0] = cg::reduce(eight, in[thread], cg::plus<u32>());
  out[1] = cg::inclusive_scan(warp, in[thread]);
  out[2] = cg::reduce(cg::labeled_partition(warp, in[thread] % 3), in[thread], cg::greater<u32>());
  const auto same_parity = cg::binary_partition(warp, in[thread] % 2);
  if (in[thread] % 2 == 1) out[3] = cg::exclusive_scan(same_parity, in[thread]);
}
ANSWER(groups) {
  for (u32 thread = 0; thread < kThreads; ++thread, out += 4) {
    for (u32 other = thread / 32 * 32; other < thread / 32 * 32 + 32; ++other) {
      if (other / 8 == thread / 8) out[0] += in[other];
      if (other <= thread) out[1] += in[other];
      if (in[other] % 3 == in[thread] % 3) out[2] = std::max(out[2], in[other]);
      if (other < thread && in[other] & in[thread] & 1) out[3] += in[other];
    }
  }
}

// From sm_80 on, tiles of several warps meet in the shared memory that the GPU reserves.
KERNEL(tiles_of_two_warps) {
  __shared__ cg::block_tile_memory<kBlock> memory;
  const auto tile = cg::tiled_partition<64>(cg::this_thread_block(memory));
  if (threadIdx.x < 64) out[thread_index()] = cg::reduce(tile, in[thread_index()], cg::plus<u32>());
}
ANSWER(tiles_of_two_warps) {
  for (u32 at = 0; at < kThreads; at += kBlock) std::fill_n(out + at, 64, std::accumulate(in + at, in + at + 64, 0U));
}

KERNEL(reducing_barriers) {
  const u32 thread = thread_index();
  out[3 * thread] = __syncthreads_count(in[thread] % 3 == 0);
  out[3 * thread + 1] = __syncthreads_and(in[thread] % 150 != 0) != 0;
  out[3 * thread + 2] = __syncthreads_or(in[thread] % 150 == 1) != 0;
}
ANSWER(reducing_barriers) {
  for (u32 thread = 0; thread < kThreads; ++thread) {
    const u32* block = in + thread / kBlock * kBlock;
    *out++ = std::count_if(block, block + kBlock, [](u32 word) { return word % 3 == 0; });
    *out++ = std::all_of(block, block + kBlock, [](u32 word) { return word % 150 != 0; });
    *out++ = std::any_of(block, block + kBlock, [](u32 word) { return word % 150 == 1; });
  }
}

// The three kernels below stage their block's words in shared memory, and each thread sums its mirror image's.
constexpr u32 kRounds = 8;
SHARED_CODE u32 start_of(u32 block, u32 round) { return (block * kRounds + round) * kBlock; }
inline void mirrored_sums(const u32* in, u32* out) {
  for (u32 thread = 0; thread < kThreads; ++thread) {
    for (u32 round = 0; round < kRounds; ++round) out[thread] += in[start_of(thread / kBlock, round) + kBlock - 1 - thread % kBlock];
  }
}

KERNEL(named_barriers) {
  __shared__ u32 stage[kBlock];
  for (u32 round = 0; round < kRounds; ++round) {
    if (threadIdx.x >= 64) {
      for (u32 at = threadIdx.x - 64; at < kBlock; at += 32) stage[at] = in[start_of(blockIdx.x, round) + at];
      asm volatile("bar.arrive 1, 96;" ::: "memory");
      asm volatile("bar.sync 2, 96;" ::: "memory");
    } else {
      asm volatile("bar.sync 1, 96;" ::: "memory");
      for (u32 at = threadIdx.x; at < kBlock; at += 64) out[blockIdx.x * kBlock + at] += stage[kBlock - 1 - at];
      asm volatile("bar.arrive 2, 96;" ::: "memory");
    }
  }
}
ANSWER(named_barriers) { mirrored_sums(in, out); }

KERNEL(barrier_objects) {
  __shared__ alignas(16) u32 stage[kBlock];
#pragma nv_diag_suppress static_var_with_dynamic_init
  __shared__ cuda::barrier<cuda::thread_scope_block> barrier;
  if (threadIdx.x == 0) init(&barrier, kBlock);
  __syncthreads();
  for (u32 round = 0; round < kRounds; ++round) {
    cuda::memcpy_async(&stage[threadIdx.x], in + start_of(blockIdx.x, round) + threadIdx.x, sizeof(u32), barrier);
    barrier.arrive_and_wait();
    out[thread_index()] += stage[kBlock - 1 - threadIdx.x];
    barrier.wait(barrier.arrive());
  }
}
ANSWER(barrier_objects) { mirrored_sums(in, out); }

KERNEL(pipelines) {
  __shared__ u32 stages[2][kBlock];
  __shared__ cuda::pipeline_shared_state<cuda::thread_scope_block, 2> state;
  const cg::thread_block block = cg::this_thread_block();
  auto pipeline = cuda::make_pipeline(block, &state);
  for (u32 round = 0, fetched = 0; round < kRounds; ++round) {
    for (; fetched < kRounds && fetched < round + 2; ++fetched) {
      pipeline.producer_acquire();
      cuda::memcpy_async(block, stages[fetched % 2], in + start_of(blockIdx.x, fetched), sizeof stages[0], pipeline);
      pipeline.producer_commit();
    }
    pipeline.consumer_wait();
    out[thread_index()] += stages[round % 2][kBlock - 1 - threadIdx.x];
    pipeline.consumer_release();
  }
}
ANSWER(pipelines) { mirrored_sums(in, out); }

// Lanes of one warp contend for each lock.
KERNEL(spin_locks) {
  __shared__ u32 lock, sum;
  if (threadIdx.x == 0) lock = sum = 0;
  __syncthreads();
  while (atomicCAS(&lock, 0, 1) != 0) continue;
  __threadfence_block();
  *static_cast<volatile u32*>(&sum) += in[thread_index()];
  __threadfence_block();
  atomicExch(&lock, 0);
  __syncthreads();
  if (threadIdx.x >= 2) return;
  cuda::atomic_ref<u32, cuda::thread_scope_device> global_lock(out[1]);
  while (global_lock.exchange(1, cuda::memory_order_acquire) != 0) __nanosleep(20);
  out[0] += sum;
  global_lock.store(0, cuda::memory_order_release);
}
ANSWER(spin_locks) { out[0] = 2 * std::accumulate(in, in + kThreads, 0U); }

// Each block waits for the one before it.
KERNEL(chained_blocks) {
  if (threadIdx.x != 0) return;
  volatile u32* slot = out + 2 * blockIdx.x;
  while (blockIdx.x > 0 && slot[-1] == 0) continue;
  __threadfence();
  slot[0] = in[blockIdx.x] + (blockIdx.x > 0 ? slot[-2] : 0);
  __threadfence();
  slot[1] = 1;
}
ANSWER(chained_blocks) {
  for (u32 block = 0; block < kBlocks; ++block) {
    *out++ = std::accumulate(in, in + block + 1, 0U);
    *out++ = 1;
  }
}

KERNEL(shuffles_from_two_paths) {
  const u32 thread = thread_index();
  if (in[thread] % 2 == 0) {
    out[thread] = __shfl_xor_sync(~0U, in[thread], 1) + 1;
  } else {
    out[kThreads + thread] = __shfl_xor_sync(~0U, in[thread], 1) * 3;
  }
}
ANSWER(shuffles_from_two_paths) {
  for (u32 thread = 0; thread < kThreads; ++thread) {
    in[thread] % 2 == 0 ? out[thread] = in[thread ^ 1] + 1 : out[kThreads + thread] = in[thread ^ 1] * 3;
  }
}

struct Less {
  __device__ bool operator()(u32 a, u32 b) const { return a < b; }
};

KERNEL(library_blocks) {
  using Histogram = cub::BlockHistogram<u32, kBlock, 2, 64>;
  using Sort = cub::WarpMergeSort<u32, 2>;
  __shared__ typename Histogram::TempStorage for_histogram;
  __shared__ typename Sort::TempStorage for_sort[kBlock / 32];
  __shared__ u32 bins[64];
  u32 keys[] = {in[2 * thread_index()] % 64, in[2 * thread_index() + 1] % 64};
  Sort(for_sort[threadIdx.x / 32]).Sort(keys, Less{});
  memcpy(out + 2 * thread_index(), keys, sizeof keys);
  Histogram(for_histogram).Histogram(keys, bins);
  __syncthreads();
  if (threadIdx.x < 64) atomicAdd(out + 2 * kThreads + threadIdx.x, bins[threadIdx.x]);
}
ANSWER(library_blocks) {
  for (u32 at = 0; at < 2 * kThreads; ++at) ++out[2 * kThreads + (out[at] = in[at] % 64)];
  for (u32 at = 0; at < 2 * kThreads; at += 64) std::sort(out + at, out + at + 64);
}
