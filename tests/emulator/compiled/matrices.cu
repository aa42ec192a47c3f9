// Tensor-core instructions. The elements are small integers, so every order of summing gives the same result.
// The inline forms lay their fragments out as the PTX manual's figures do.
#include <cuda_bf16.h>
#include <cuda_fp16.h>
#include <cuda_fp8.h>
#include <mma.h>

#include <type_traits>

#include "kernels.cuh"

using namespace nvcuda;

SHARED_CODE int a_at(const u32* in, int row, int k) { return static_cast<int>(in[row * 32 + k] % 9) - 4; }
SHARED_CODE int b_at(const u32* in, int k, int column) { return static_cast<int>(in[1024 + k * 32 + column] % 9) - 4; }

inline void product(const u32* in, u32* out, int m, int n, int k) {
  for (int at = 0; at < m * n; ++at) {
    out[at] = 1;
    for (int step = 0; step < k; ++step) out[at] += a_at(in, at / n, step) * b_at(in, step, at % n);
  }
}

template <typename Operand, typename Stored, typename Sum, int kM, int kN, int kK, typename Layout>
__device__ void by_wmma(const u32* in, u32* out) {
  constexpr int kStride = 32;
  constexpr bool kByRows = std::is_same_v<Layout, wmma::row_major>;
  __shared__ alignas(32) Stored a[32 * kStride], b[32 * kStride];
  __shared__ alignas(32) Sum c[32 * kStride];
  if (thread_index() >= 32) return;
  for (int line = 0, at = threadIdx.x; line < 32; ++line) {
    a[kByRows ? line * kStride + at : at * kStride + line] = static_cast<float>(a_at(in, line, at));
    b[kByRows ? line * kStride + at : at * kStride + line] = static_cast<float>(b_at(in, line, at));
  }
  __syncwarp();
  wmma::fragment<wmma::matrix_a, kM, kN, kK, Operand, Layout> left;
  wmma::fragment<wmma::matrix_b, kM, kN, kK, Operand, Layout> right;
  wmma::fragment<wmma::accumulator, kM, kN, kK, Sum> sum;
  wmma::load_matrix_sync(left, a, kStride);
  wmma::load_matrix_sync(right, b, kStride);
  wmma::fill_fragment(sum, Sum(1));
  wmma::mma_sync(sum, left, right, sum);
  wmma::store_matrix_sync(c, sum, kStride, kByRows ? wmma::mem_col_major : wmma::mem_row_major);
  __syncwarp();
  for (int at = threadIdx.x; at < kM * kN; at += 32) {
    out[at] = static_cast<int>(c[kByRows ? at % kN * kStride + at / kN : at / kN * kStride + at % kN]);
  }
}

#define WMMA(name, Operand, Stored, Sum, m, n, k, layout)                          \
  KERNEL(name) { by_wmma<Operand, Stored, Sum, m, n, k, wmma::layout>(in, out); } \
  ANSWER(name) { product(in, out, m, n, k); }

WMMA(wmma_f16_square, __half, __half, __half, 16, 16, 16, row_major)
WMMA(wmma_f16_tall, __half, __half, float, 32, 8, 16, col_major)
WMMA(wmma_f16_wide, __half, __half, __half, 8, 32, 16, row_major)
WMMA(wmma_bf16_square, __nv_bfloat16, __nv_bfloat16, float, 16, 16, 16, col_major)
WMMA(wmma_bf16_tall, __nv_bfloat16, __nv_bfloat16, float, 32, 8, 16, row_major)
WMMA(wmma_bf16_wide, __nv_bfloat16, __nv_bfloat16, float, 8, 32, 16, col_major)
WMMA(wmma_s8_square, signed char, signed char, int, 16, 16, 16, row_major)
WMMA(wmma_s8_tall, signed char, signed char, int, 32, 8, 16, col_major)
WMMA(wmma_s8_wide, signed char, signed char, int, 8, 32, 16, row_major)
WMMA(wmma_tf32, wmma::precision::tf32, float, float, 16, 16, 8, row_major)
WMMA(wmma_f64, double, double, double, 8, 8, 4, col_major)

// The m16n8 forms whose A takes four registers. A register holds elements that follow each other along k.
template <typename Element, typename Sum, typename Mma>
__device__ void by_mma(const u32* in, u32* out, Mma mma) {
  constexpr int kEach = 4 / sizeof(Element);
  if (thread_index() >= 32) return;
  const int group = threadIdx.x / 4, member = threadIdx.x % 4;
  alignas(4) Element a[4][kEach], b[2][kEach];
  for (int word = 0; word < 4; ++word) {
    for (int at = 0; at < kEach; ++at) {
      a[word][at] = Element(static_cast<float>(a_at(in, group + word % 2 * 8, (member + word / 2 * 4) * kEach + at)));
      if (word < 2) b[word][at] = Element(static_cast<float>(b_at(in, (member + word * 4) * kEach + at, group)));
    }
  }
  u32 left[4], right[2], c[4];
  memcpy(left, a, sizeof a);
  memcpy(right, b, sizeof b);
  for (u32& word : c) word = bits_as<u32>(Sum(1));
  mma(left, right, c);
  for (int at = 0; at < 4; ++at) out[(group + at / 2 * 8) * 8 + 2 * member + at % 2] = static_cast<int>(bits_as<Sum>(c[at]));
}

#define MMA(name, Element, Sum, k, types)                                                                      \
  KERNEL(name) {                                                                                               \
    by_mma<Element, Sum>(in, out, [](const u32* a, const u32* b, u32* c) {                                     \
      asm volatile("mma.sync.aligned.m16n8k" #k ".row.col." types " {%0,%1,%2,%3}, {%4,%5,%6,%7}, {%8,%9}, {%0,%1,%2,%3};" \
          : "+r"(c[0]), "+r"(c[1]), "+r"(c[2]), "+r"(c[3])                                                     \
          : "r"(a[0]), "r"(a[1]), "r"(a[2]), "r"(a[3]), "r"(b[0]), "r"(b[1]));                                 \
    });                                                                                                        \
  }                                                                                                            \
  ANSWER(name) { product(in, out, 16, 8, k); }

MMA(mma_tf32, float, float, 8, "f32.tf32.tf32.f32")
MMA(mma_f16, __half, float, 16, "f32.f16.f16.f32")
MMA(mma_bf16, __nv_bfloat16, float, 16, "f32.bf16.bf16.f32")
MMA(mma_s8, signed char, int, 32, "s32.s8.s8.s32")
MMA(mma_e4m3, __nv_fp8_e4m3, float, 32, "f32.e4m3.e4m3.f32")
MMA(mma_e5m2, __nv_fp8_e5m2, float, 32, "f32.e5m2.e5m2.f32")

KERNEL(mma_f64) {
  if (thread_index() >= 32) return;
  const int group = threadIdx.x / 4, member = threadIdx.x % 4;
  double c[] = {1, 1};
  asm volatile("mma.sync.aligned.m8n8k4.row.col.f64.f64.f64.f64 {%0,%1}, {%2}, {%3}, {%0,%1};"
      : "+d"(c[0]), "+d"(c[1]) : "d"(1.0 * a_at(in, group, member)), "d"(1.0 * b_at(in, member, group)));
  for (int at = 0; at < 2; ++at) out[2 * threadIdx.x + at] = static_cast<int>(c[at]);
}
ANSWER(mma_f64) { product(in, out, 8, 8, 4); }

// Four products at once, one for each pair of quads. Here they are all the same.
KERNEL(mma_in_quad_pairs) {
  if (thread_index() >= 32) return;
  const int lane = threadIdx.x, line = lane % 4 + lane / 16 * 4;
  u32 a[2], b[2];
  for (int at = 0; at < 2; ++at) {
    a[at] = bits_as<u32>(__floats2half2_rn(a_at(in, line, 2 * at), a_at(in, line, 2 * at + 1)));
    b[at] = bits_as<u32>(__floats2half2_rn(b_at(in, 2 * at, line), b_at(in, 2 * at + 1, line)));
  }
  float c[] = {1, 1, 1, 1, 1, 1, 1, 1};
  asm volatile("mma.sync.aligned.m8n8k4.row.col.f32.f16.f16.f32 {%0,%1,%2,%3,%4,%5,%6,%7}, {%8,%9}, {%10,%11}, {%0,%1,%2,%3,%4,%5,%6,%7};"
      : "+f"(c[0]), "+f"(c[1]), "+f"(c[2]), "+f"(c[3]), "+f"(c[4]), "+f"(c[5]), "+f"(c[6]), "+f"(c[7])
      : "r"(a[0]), "r"(a[1]), "r"(b[0]), "r"(b[1]));
  for (int at = 0; at < 8; ++at) {
    out[lane / 4 % 4 * 64 + ((lane & 1) + (at & 2) + lane / 16 * 4) * 8 + (at & 4) + (lane & 2) + (at & 1)] = static_cast<int>(c[at]);
  }
}
ANSWER(mma_in_quad_pairs) {
  for (int pair = 0; pair < 4; ++pair) product(in, out + 64 * pair, 8, 8, 4);
}

// Transposes four 8 x 8 matrices of halves: the first two as they are loaded, the others in registers.
KERNEL(transposes) {
  __shared__ uint4 rows[32];
  if (thread_index() >= 32) return;
  rows[threadIdx.x] = reinterpret_cast<const uint4*>(in)[threadIdx.x];
  __syncwarp();
  const u32 row = __cvta_generic_to_shared(rows + threadIdx.x % 16);
  u32 m[4];
  asm volatile("ldmatrix.sync.aligned.m8n8.x2.trans.shared.b16 {%0,%1}, [%2];" : "=r"(m[0]), "=r"(m[1]) : "r"(row) : "memory");
  asm volatile("ldmatrix.sync.aligned.m8n8.x2.shared.b16 {%0,%1}, [%2+256];" : "=r"(m[2]), "=r"(m[3]) : "r"(row) : "memory");
  for (int at = 2; at < 4; ++at) asm volatile("movmatrix.sync.aligned.m8n8.trans.b16 %0, %0;" : "+r"(m[at]));
#if __CUDA_ARCH__ >= 900
  __syncwarp();
  asm volatile("stmatrix.sync.aligned.m8n8.x4.b16 [%0], {%1,%2,%3,%4};" ::"l"(rows + threadIdx.x), "r"(m[0]), "r"(m[1]), "r"(m[2]), "r"(m[3]) : "memory");
  __syncwarp();
  reinterpret_cast<uint4*>(out)[threadIdx.x] = rows[threadIdx.x];
#else
  for (int at = 0; at < 4; ++at) out[32 * at + threadIdx.x] = m[at];
#endif
}
ANSWER(transposes) {
  for (int at = 0; at < 256; ++at) {
    const int from = at / 64 * 64 + at % 8 * 8 + at / 8 % 8;
    out[at / 2] |= (in[from / 2] >> from % 2 * 16 & 0xFFFF) << at % 2 * 16;
  }
}
