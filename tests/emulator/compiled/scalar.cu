// Code of single threads. The toolkit's headers implement the small float formats in software for the host.
#include <alloca.h>
#include <cuda_bf16.h>
#include <cuda_fp16.h>
#include <cuda_fp8.h>

#include <cfenv>
#include <cmath>

#include "kernels.cuh"

// NaNs differ between machines.
SHARED_CODE u32 word_of(float value) { return value != value ? 1 : bits_as<u32>(value); }
SHARED_CODE u32 word_of(double value) { return value != value ? 1 : bits_as<u64>(value) % 0xFFFFFFFB; }
SHARED_CODE u64 wide(const u32* in) { return u64{in[0]} << 32 | in[1]; }
// From 2^-31 to 2^32, which is around the range of the small formats.
SHARED_CODE float moderate(u32 word) { return bits_as<float>((word & 0x9FFFFFFF) + 0x30000000); }

EACH_THREAD(wide_integers) {
  const unsigned __int128 a = static_cast<unsigned __int128>(wide(in)) << 64 | wide(in + 2);
  const __int128 b = static_cast<__int128>(static_cast<std::int64_t>(wide(in + 4))) * (in[6] | 1);
  const unsigned __int128 results[] = {a * b + a, a / (b | 1), static_cast<unsigned __int128>(static_cast<__int128>(a) % (b | 1)), (a >> in[7] % 128) - (b << in[8] % 32)};
  memcpy(out, results, sizeof results);
}

EACH_THREAD(narrow_integers) {
  const auto* bytes = reinterpret_cast<const std::int8_t*>(in);
  const auto* halves = reinterpret_cast<const std::int16_t*>(in);
  for (int at = 0; at < 8; ++at) {
    reinterpret_cast<std::int8_t*>(out)[at] = bytes[at] / (bytes[at + 8] | 1) + (bytes[at + 16] >> (at & 3));
    reinterpret_cast<std::uint16_t*>(out)[4 + at] = halves[at] % 37 + (halves[at] < bytes[at] ? halves[at + 8] : -7);
    out[8 + at] = in[at] << at | in[at] >> (31 - at) ^ in[at + 1] / 10 ^ static_cast<int>(in[at + 2]) / -7;
  }
}

template <typename Half>
SHARED_CODE void half_arithmetic(const u32* in, u32* out) {
  const Half a = bits_as<Half>(in[0]);
  const Half b = bits_as<Half>(in[1]);
  const Half results[] = {__hadd(a, b), __hmul(a, b), __hsub(a, b), __hmax(a, b), __habs(a), Half(moderate(in[2])), Half(static_cast<double>(moderate(in[3])) * 1.0000001), Half(static_cast<int>(in[4]) >> in[5] % 32)};
  for (const Half result : results) *out++ = word_of(static_cast<float>(result));
  *out = __hlt(a, b) + 2 * __hgeu(a, b) + 4 * __hisnan(a);
}

EACH_THREAD(halves) {
  half_arithmetic<__half>(in, out);
  out[9] = bits_as<u32>(__float2half_rz(moderate(in[6])));
  out[10] = bits_as<u32>(__float2half_ru(moderate(in[7])));
  out[11] = bits_as<u32>(__floats2half2_rn(moderate(in[8]), moderate(in[9])));
  out[12] = __half2int_rz(__float2half_rd(moderate(in[10])));
}

EACH_THREAD(brain_floats) {
  half_arithmetic<__nv_bfloat16>(in, out);
  out[9] = bits_as<u32>(__float2bfloat16_rz(moderate(in[6])));
  out[10] = bits_as<u32>(__floats2bfloat162_rn(moderate(in[8]), moderate(in[9])));
}

EACH_THREAD(eight_bit_floats) {
  for (int at = 0; at < 4; ++at) {
    out[at] = __nv_fp8_e4m3(moderate(in[at])).__x;
    out[4 + at] = __nv_fp8x2_e5m2(float2{moderate(in[at]), moderate(in[at + 4])}).__x;
    out[8 + at] = word_of(static_cast<float>(bits_as<__nv_fp8_e4m3>(in[at])));
    out[12 + at] = word_of(static_cast<float>(bits_as<__nv_fp8_e5m2>(in[at])));
  }
}

#ifdef __CUDA_ARCH__
#define ROUNDED(intrinsic, mode, plain) word_of(intrinsic)
#else
#define ROUNDED(intrinsic, mode, plain) (std::fesetround(mode), word_of(plain))
#endif

EACH_THREAD(directed_rounding) {
  const volatile float a = bits_as<float>(in[0]), b = bits_as<float>(in[1]), c = moderate(in[2]), d = moderate(in[3]);
  const volatile double x = bits_as<double>(wide(in + 4)), y = bits_as<double>(wide(in + 6));
  const volatile u64 n = wide(in + 8);
  volatile u32* next = out;
  *next++ = ROUNDED(__fadd_rd(c, d), FE_DOWNWARD, c + d);
  *next++ = ROUNDED(__fmul_ru(a, b), FE_UPWARD, a * b);
  *next++ = ROUNDED(__fdiv_rz(a, b), FE_TOWARDZERO, a / b);
  *next++ = ROUNDED(__fmaf_rd(c, d, a), FE_DOWNWARD, std::fma(c, d, a));
  *next++ = ROUNDED(__fsqrt_ru(a), FE_UPWARD, std::sqrt(a));
  *next++ = ROUNDED(__frcp_rd(a), FE_DOWNWARD, 1 / a);
  *next++ = ROUNDED(__dmul_rz(x, y), FE_TOWARDZERO, x * y);
  *next++ = ROUNDED(__ddiv_ru(x, y), FE_UPWARD, x / y);
  *next++ = ROUNDED(__double2float_rd(x), FE_DOWNWARD, static_cast<float>(x));
  *next++ = ROUNDED(__ull2float_ru(n), FE_UPWARD, static_cast<float>(n));
  *next++ = ROUNDED(__ll2double_rz(n), FE_TOWARDZERO, static_cast<double>(static_cast<std::int64_t>(n)));
  *next++ = ROUNDED(rintf(c), FE_TONEAREST, std::rint(c));
}

EACH_THREAD(exact_library_functions) {
  const float a = moderate(in[0]), b = moderate(in[1]);
  const double x = static_cast<double>(a) / 3;
  int exponent = 0;
  for (const float value : {fmodf(a, b), remainderf(a, b), roundf(a), floorf(a), ldexpf(a, in[2] % 300 - 150), frexpf(a, &exponent), nextafterf(a, b), fdimf(a, b)}) *out++ = word_of(value);
  for (const double value : {fmod(x, 0.7), round(x), ceil(x), sqrt(fabs(x)), copysign(x, -x), logb(x)}) *out++ = word_of(value);
  *out++ = exponent;
  *out = llrint(x);
}

struct Shape {
  __host__ __device__ virtual u32 measure(u32 scale) const = 0;
};
struct Square : Shape {
  __host__ __device__ u32 measure(u32 scale) const override { return side * side * scale; }
  u32 side;
};
struct Line : Shape {
  __host__ __device__ u32 measure(u32 scale) const override { return length + scale; }
  u64 length;
};
struct Record {
  char tag;
  double weight;
  short counts[5];
};

__host__ __device__ __noinline__ u32 measured(const Shape& shape, u32 scale) { return shape.measure(scale); }
__host__ __device__ __noinline__ u32 ackermann(u32 m, u32 n) {
  return m == 0 ? n + 1 : ackermann(m - 1, n == 0 ? 1 : ackermann(m, n - 1));
}
__host__ __device__ __noinline__ Record bumped(Record record, u32 at) {
  record.counts[at % 5] += record.tag;
  record.weight += 1;
  return record;
}
__host__ __device__ __noinline__ u32 median(const u32* in, u32 count) {
  auto* sorted = static_cast<u32*>(alloca(count * sizeof(u32)));
  for (u32 next = 0, at = 0; next < count; sorted[at] = in[next++]) {
    for (at = next; at > 0 && sorted[at - 1] > in[next]; --at) sorted[at] = sorted[at - 1];
  }
  return sorted[count / 2];
}

EACH_THREAD(calls) {
  Square square;
  Line line;
  square.side = line.length = in[0];
  out[0] = measured(in[1] % 2 ? static_cast<const Shape&>(square) : line, in[2]);
  out[1] = ackermann(in[3] % 3, in[4] % 3);
  const Record record = bumped({static_cast<char>(in[5]), 1.0 * in[6], {1, 2, 3, 4, 5}}, in[7]);
  out[2] = record.counts[in[8] % 5] + word_of(record.weight);
  out[3] = median(in, 1 + in[9] % 16);
  auto* heap = static_cast<volatile u32*>(malloc(8 * sizeof(u32)));
  for (int at = 0; at < 8; ++at) heap[at] = in[at];
  out[4] = heap[in[10] % 8];
  free(const_cast<u32*>(heap));
}

KERNEL(packed_integers) {
  in += kWordsEach * thread_index();
  out += kWordsEach * thread_index();
  out[0] = __vaddss4(in[0], in[1]);
  out[1] = __vabsdiffu4(in[0], in[1]);
  out[2] = __vcmplts4(in[0], in[1]);
  out[3] = __vavgu4(in[0], in[1]);
  out[4] = __dp4a(static_cast<int>(in[0]), static_cast<int>(in[1]), static_cast<int>(in[2]));
  out[5] = __vsadu4(in[0], in[1]);
}
ANSWER(packed_integers) {
  for (const u32* end = in + kWords; in < end; in += kWordsEach, out += kWordsEach) {
    out[4] = in[2];
    for (int shift = 0; shift < 32; shift += 8) {
      const int a = in[0] >> shift & 255, b = in[1] >> shift & 255;
      const int signed_a = static_cast<std::int8_t>(a), signed_b = static_cast<std::int8_t>(b);
      out[0] |= (std::min(127, std::max(-128, signed_a + signed_b)) & 255U) << shift;
      out[1] |= static_cast<u32>(std::abs(a - b)) << shift;
      out[2] |= (signed_a < signed_b ? 255U : 0) << shift;
      out[3] |= static_cast<u32>(a + b + 1) / 2 << shift;
      out[4] += signed_a * signed_b;
      out[5] += std::abs(a - b);
    }
  }
}
