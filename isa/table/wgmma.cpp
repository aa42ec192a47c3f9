// Warpgroup-wide matrix products (Hopper).
#include <array>

#include "table/row.h"

namespace ptxkit::isa {
namespace {

// The accumulator holds 64 x N elements over 128 threads. A is four registers, or a descriptor.
std::string size_wgmma(Signature& signature) {
  const unsigned n = signature.shape.n;
  const Type accumulator = signature.type();
  if (accumulator == Type::S32 && n > 32 && n % 16 != 0) return "with integers, N above 32 must be a multiple of 16";
  OperandRule& d = signature.operands[0];
  d.type = accumulator == Type::F16 ? Type::F16x2 : accumulator;
  d.count = n * bits_of(accumulator) / 64;

  OperandRule& a = signature.operands[1];
  if (a.count > 1 && bits_of(signature.types[1]) == 16) a.type = Type::F16x2;
  if (a.count > 1 && signature.types[1] == Type::TF32) a.type = Type::TF32;
  return {};
}

// clang-format off
#define SHAPES(k)                                                                                                   \
  "m64n8" k "|m64n16" k "|m64n24" k "|m64n32" k "|m64n40" k "|m64n48" k "|m64n56" k "|m64n64" k "|m64n72" k         \
  "|m64n80" k "|m64n88" k "|m64n96" k "|m64n104" k "|m64n112" k "|m64n120" k "|m64n128" k "|m64n136" k "|m64n144" k \
  "|m64n152" k "|m64n160" k "|m64n168" k "|m64n176" k "|m64n184" k "|m64n192" k "|m64n200" k "|m64n208" k           \
  "|m64n216" k "|m64n224" k "|m64n232" k "|m64n240" k "|m64n248" k "|m64n256" k " "
#define DENSE(k) "sync {aligned} " SHAPES(k)
#define SPARSE(k) "sp sync {aligned} " SHAPES(k)
#define SCALES " #s32:-1|1/scale_a #s32:-1|1/scale_b"
#define TRANSPOSE_A " #s32:0|1/transpose_a"
#define TRANSPOSE_B " #s32:0|1/transpose_b"
#define ADDS " pred:0|1/accumulates"
#define METADATA(selectors) " b32/reg/metadata #u32:" selectors "/selector"
// Each product has two forms: with A in shared memory, where it may be transposed, and with A in registers.
#define PRODUCT(modifiers, tail, transpose_a, transpose_b, gate, conditions)                          \
  {"wgmma.mma_async", does::kWgmma, modifiers, "+T*n/exact u64/descriptor_a u64/descriptor_b" tail transpose_a transpose_b, gate, conditions, size_wgmma},      \
  {"wgmma.mma_async", does::kWgmma, modifiers, "+T*n/exact b32*4/a/exact u64/descriptor_b" tail transpose_b, gate, conditions, size_wgmma}
// clang-format on

// clang-format off
constexpr auto kRows = std::to_array<Row>({
    PRODUCT(DENSE("k16") "f16|f32 f16 f16",             ADDS SCALES, TRANSPOSE_A, TRANSPOSE_B, "8.0/90a", ""),
    PRODUCT(DENSE("k16") "f32 bf16 bf16",               ADDS SCALES, TRANSPOSE_A, TRANSPOSE_B, "8.0/90a", ""),
    PRODUCT(DENSE("k8") "f32 tf32 tf32",                ADDS SCALES, "", "", "8.0/90a", ""),
    PRODUCT(DENSE("k32") "f16|f32 $fp8 $fp8",           ADDS SCALES, "", "", "8.0/90a", ""),
    PRODUCT(DENSE("k32") "{satfinite} s32 s8|u8 s8|u8", ADDS, "", "", "8.0/90a", "s8&u8@8.4"),
    PRODUCT(DENSE("k256") "s32 b1 b1 and popc",         ADDS, "", "", "8.0/90a", ""),

    PRODUCT(SPARSE("k32") "f16|f32 f16 f16",             METADATA("0..1") ADDS SCALES, TRANSPOSE_A, TRANSPOSE_B, "8.2/90a", ""),
    PRODUCT(SPARSE("k32") "f32 bf16 bf16",               METADATA("0..1") ADDS SCALES, TRANSPOSE_A, TRANSPOSE_B, "8.2/90a", ""),
    PRODUCT(SPARSE("k16") "f32 tf32 tf32",               METADATA("0..1") ADDS SCALES, "", "", "8.2/90a", ""),
    PRODUCT(SPARSE("k64") "f16|f32 $fp8 $fp8",           METADATA("0") ADDS SCALES, "", "", "8.2/90a", ""),
    PRODUCT(SPARSE("k64") "{satfinite} s32 s8|u8 s8|u8", METADATA("0") ADDS, "", "", "8.2/90a", "s8&u8@8.4"),

    {"wgmma.fence", does::kFenceWgmma,   "sync {aligned}", "", "8.0/90a"},
    {"wgmma.commit_group", does::kCommitWgmma,  "sync {aligned}", "", "8.0/90a"},
    {"wgmma.wait_group",               does::kWaitForWgmma, "sync {aligned}", "#u32/pending", "8.0/90a"},
});
// clang-format on

}  // namespace

Rows wgmma_rows() { return kRows; }

}  // namespace ptxkit::isa
