// Clusters and the copy engine, through the toolkit's libraries.
#include <cooperative_groups.h>

#include <cuda/barrier>

#define LAUNCH "cluster 2"
#include "kernels.cuh"

namespace cg = cooperative_groups;

KERNEL(cluster_histogram) {
#if __CUDA_ARCH__ >= 900
  __shared__ u32 bins[kBlock];
  const cg::cluster_group cluster = cg::this_cluster();
  bins[threadIdx.x] = 0;
  cluster.sync();
  const u32 bin = in[thread_index()] % (2 * kBlock);
  atomicAdd(cluster.map_shared_rank(bins, bin / kBlock) + bin % kBlock, 1);
  cluster.sync();
  out[thread_index()] = bins[threadIdx.x];
#endif
}
ANSWER(cluster_histogram) {
  for (u32 thread = 0; thread < kThreads; ++thread) ++out[thread - thread % (2 * kBlock) + in[thread] % (2 * kBlock)];
}

// With sizes that are known to be aligned, these copies are cp.async.bulk.
KERNEL(bulk_pipeline) {
#if __CUDA_ARCH__ >= 900
  __shared__ alignas(16) u32 tile[kBlock];
  __shared__ cuda::barrier<cuda::thread_scope_block> landed;
  const cg::thread_block block = cg::this_thread_block();
  if (threadIdx.x == 0) init(&landed, kBlock);
  block.sync();
  for (u32 trip = 0; trip < 4; ++trip) {
    cuda::memcpy_async(block, tile, in + (4 * blockIdx.x + trip) * kBlock, cuda::aligned_size_t<16>(sizeof tile), landed);
    landed.arrive_and_wait();
    out[thread_index()] += tile[kBlock - 1 - threadIdx.x];
    landed.arrive_and_wait();
  }
#endif
}
ANSWER(bulk_pipeline) {
  for (u32 thread = 0; thread < kThreads; ++thread) {
    for (u32 trip = 0; trip < 4; ++trip) out[thread] += in[(thread / kBlock * 4 + trip + 1) * kBlock - 1 - thread % kBlock];
  }
}
