// Blocks that work together through global memory, with the toolkit's own protocols. The sanitizer must accept them.
#include <cooperative_groups.h>

#include <cub/agent/single_pass_scan_operators.cuh>
#include <cub/block/block_scan.cuh>
#include <cuda/atomic>
#include <cuda/semaphore>
#include <numeric>

#define LAUNCH "cooperative"
#include "kernels.cuh"

namespace cg = cooperative_groups;

KERNEL(grid_sync) {
  const u32 thread = thread_index();
  out[thread] = in[thread];
  for (u32 round = 0; round < 3; ++round) {
    cg::this_grid().sync();
    const u32 next = out[(thread + kBlock + 1) % kThreads];
    cg::this_grid().sync();
    out[thread] = next + 1;
  }
}
ANSWER(grid_sync) {
  for (u32 thread = 0; thread < kThreads; ++thread) out[thread] = in[(thread + 3 * (kBlock + 1)) % kThreads] + 3;
}

struct Triple {
  u32 words[3];
};

struct Add {
  SHARED_CODE u32 operator()(u32 a, u32 b) const { return a + b; }
  SHARED_CODE Triple operator()(Triple a, Triple b) const {
    return {{a.words[0] + b.words[0], a.words[1] + b.words[1], a.words[2] + b.words[2]}};
  }
};

// CUB packs a small value into one word with its tile's status. A larger one lies apart, behind a fence.
template <typename T>
struct TileState : cub::ScanTileState<T> {
  __device__ explicit TileState(u32* room) {
    if constexpr (sizeof(T) == sizeof(u32)) {
      this->d_tile_descriptors = reinterpret_cast<decltype(this->d_tile_descriptors)>(room);
    } else {
      this->d_tile_status = reinterpret_cast<decltype(this->d_tile_status)>(room);
      this->d_tile_partial = reinterpret_cast<T*>(room + 256);
      this->d_tile_inclusive = reinterpret_cast<T*>(room + 512);
    }
  }
};

__device__ u32 tile_room[1024];

template <typename T>
__device__ void look_back(const T* in, T* out) {
  using Scan = cub::BlockScan<T, kBlock>;
  using Prefix = cub::TilePrefixCallbackOp<T, Add, cub::ScanTileState<T>>;
  __shared__ typename Scan::TempStorage scan_memory;
  __shared__ typename Prefix::TempStorage prefix_memory;
  TileState<T> state(tile_room);
  state.InitializeStatus(kBlocks);
  cg::this_grid().sync();

  T value = in[thread_index()];
  if (blockIdx.x == 0) {
    T total;
    Scan(scan_memory).InclusiveScan(value, value, Add{}, total);
    if (threadIdx.x == 0) state.SetInclusive(0, total);
  } else {
    Prefix prefix(state, prefix_memory, Add{}, blockIdx.x);
    Scan(scan_memory).InclusiveScan(value, value, Add{}, prefix);
  }
  out[thread_index()] = value;
}

KERNEL(look_back_words) { look_back(in, out); }
ANSWER(look_back_words) { std::partial_sum(in, in + kThreads, out); }

KERNEL(look_back_triples) { look_back(reinterpret_cast<const Triple*>(in), reinterpret_cast<Triple*>(out)); }
ANSWER(look_back_triples) {
  for (u32 at = 0; at < 3 * kThreads; ++at) out[at] = in[at] + (at < 3 ? 0 : out[at - 3]);
}

__device__ cuda::binary_semaphore<cuda::thread_scope_device> guard{1};

KERNEL(lock) {
  if (threadIdx.x % 16 != 0) return;
  guard.acquire();
  out[0] += in[thread_index()];
  guard.release();
}
ANSWER(lock) {
  for (u32 thread = 0; thread < kThreads; thread += 16) out[0] += in[thread];
}
