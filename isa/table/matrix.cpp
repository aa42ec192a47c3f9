// Warp-wide matrix instructions: mma, wmma, and the loads and stores of their fragments.
#include <array>

#include "table/row.h"

namespace ptxkit::isa {
namespace {

constexpr unsigned kBitsInAWarpRegister = 32 * 32;

// Makes an operand the share of a matrix that one thread holds.
void set_fragment(OperandRule& rule, Type element, unsigned elements, unsigned element_bits) {
  rule.type = element == Type::F16    ? Type::F16x2
              : element == Type::BF16 ? Type::BF16x2
              : bits_of(element) < 16 ? Type::B32
                                      : element;
  if (element != Type::F64) rule.flags |= OperandRule::kExact;
  rule.count = elements * element_bits / kBitsInAWarpRegister / (element == Type::F64 ? 2 : 1);
}

std::string size_mma(Signature& signature) {
  const auto [m, n, k] = signature.shape;
  const auto [d, a, b, c, scale] = signature.types;
  // Four quarters of the warp each compute an m8n8k4 product of halves.
  const unsigned products = m == 8 && a == Type::F16 ? 4 : 1;
  const unsigned bits = has_word(signature, "kind::f8f6f4|kind::mxf8f6f4") ? 8 : bits_of(a);
  if (products == 1 && d != c) return "the types of D and C must be the same for this shape";
  if (d == Type::F16 && c == Type::F32) return "D must be .f32 when C is";
  std::vector<OperandRule>& operands = signature.operands;
  set_fragment(operands[0], d, products * m * n, bits_of(d));
  set_fragment(operands[1], a, products * m * k / (signature.has(Mod::Sparse) ? 2 : 1), bits);
  set_fragment(operands[2], b, products * k * n, bits);
  set_fragment(operands[3], c, products * m * n, bits_of(c));
  if (has_word(signature, "block_scale")) operands[1].type = operands[2].type = Type::E4M3x4;  // Only .b32 will do.
  if (signature.has(Mod::Sparse)) {
    if (c == Type::F32) operands[0].type = operands[3].type = Type::B32;
    // The selector picks the threads of a group of four that supply the metadata.
    const bool is_quarter = bits >= 16 && operands[1].count == 2;
    const bool is_half = bits >= 16 || operands[1].count == 2;
    operands[5].values = is_quarter ? "0..3" : is_half ? "0..1" : "0";
  }
  return {};
}

std::string size_wmma(Signature& signature) {
  const auto [m, n, k] = signature.shape;
  const auto input = [](OperandRule& rule, Type element, unsigned elements) {
    // Halves always take eight registers, with copies.
    set_fragment(rule, element, element == Type::F16 ? 512 : elements, bits_of(element));
    if (rule.type == Type::B32) rule.type = Type::U32;
  };
  const auto accumulator = [elements = m * n](OperandRule& rule, Type element) {
    set_fragment(rule, element, elements, bits_of(element));
  };
  std::vector<OperandRule>& operands = signature.operands;
  const Type type = signature.type();
  if (signature.op == Op::WmmaLoadA) input(operands[0], type, m * k);
  if (signature.op == Op::WmmaLoadB) input(operands[0], type, k * n);
  if (signature.op == Op::WmmaLoadC) accumulator(operands[0], type);
  if (signature.op == Op::WmmaStoreD) accumulator(operands[1], type);
  if (signature.op != Op::WmmaMma) return {};

  const bool implies_halves = signature.types[2] == Type::None;
  if (!implies_halves && signature.types[1] != signature.types[2]) return "the types of A and B must be the same";
  accumulator(operands[0], type);
  input(operands[1], implies_halves ? Type::F16 : signature.types[1], m * k);
  input(operands[2], implies_halves ? Type::F16 : signature.types[2], k * n);
  accumulator(operands[3], signature.types[implies_halves ? 1 : 3]);
  return {};
}

std::string size_byte_matrices(Signature& signature) {
  signature.operands[0].count *= 2;
  return {};
}

#define MMA "sync aligned row col "
#define SPARSE MMA "sp|sp::ordered_metadata@8.5 "
#define ORDERED MMA "sp::ordered_metadata "
#define DABC "=T*n U*n V*n W*n"
#define METADATA " b32/reg/metadata #u32/selector"
#define SCALES " b32/reg u16*2:0..3 b32/reg u16*2:0..3"
#define MXF8 "kind::mxf8f6f4 block_scale {scale_vec::1X} f32 $fp864 $fp864 f32 ue8m0"
#define MXF4 "kind::mxf4 block_scale {scale_vec::2X} f32 e2m1 e2m1 f32 ue8m0"
#define NVF4 "kind::mxf4nvf4 block_scale scale_vec::2X|scale_vec::4X f32 e2m1 e2m1 f32 ue8m0|ue4m3"
#define WMMA "sync aligned "
#define WMMA_SHAPE "m16n16k16|m8n32k16@6.1|m32n8k16@6.1"
#define WMMA_MEMORY WMMA "{global|$cta} "
#define PACKED "b8x16 b6x16_p32|b4x16_p64"

constexpr std::string_view kNvf4 = "scale_vec::2X->ue8m0 scale_vec::4X&ue8m0@9.1";
constexpr std::string_view kLoad = "=T*n [r] u32/stride?";
constexpr std::string_view kStore = "[w] T*n/value u32/stride?";
constexpr std::string_view kProduct = "=T*n T*n T*n T*n";

// clang-format off
constexpr auto kRows = std::to_array<Row>({
    {"mma", does::kMultiply, "sync aligned $layout $layout m8n8k4 f16|f32 f16 f16 f16|f32",      DABC, "6.4/70", "", size_mma},
    {"mma", does::kMultiply, MMA "m16n8k8|m16n8k16@7.0/80 f16|f32 f16 f16 f16|f32",              DABC, "6.5/75", "", size_mma},
    {"mma", does::kMultiply, MMA "m16n8k8|m16n8k16 f32 bf16 bf16 f32",                           DABC, "7.0/80", "", size_mma},
    {"mma", does::kMultiply, MMA "m16n8k4|m16n8k8 f32 tf32 tf32 f32",                            DABC, "7.0/80", "", size_mma},
    {"mma", does::kMultiply, MMA "m8n8k4|m16n8k4@7.8/90|m16n8k8@7.8/90|m16n8k16@7.8/90 {$round} f64 f64 f64 f64",
                                                                                                 DABC, "7.0/80", "", size_mma},
    {"mma", does::kMultiply, MMA "m16n8k32|m16n8k16@8.7 f16@8.7|f32 $fp8 $fp8 f16|f32",          DABC, "8.4/89", "", size_mma},
    {"mma", does::kMultiply, MMA "m8n8k16|m16n8k16@7.0/80|m16n8k32@7.0/80 {satfinite} s32 u8|s8 u8|s8 s32", DABC, "6.5/75", "", size_mma},
    {"mma", does::kMultiply, MMA "m8n8k32|m16n8k32@7.0/80|m16n8k64@7.0/80 {satfinite} s32 u4|s4 u4|s4 s32", DABC, "6.5/75", "", size_mma},
    {"mma", does::kMultiply, MMA "m8n8k128|m16n8k128@/80|m16n8k256@/80 s32 b1 b1 s32 xor|and@7.1/80 popc",  DABC, "7.0/75", "", size_mma},
    {"mma", does::kMultiply, MMA "m16n8k32 kind::f8f6f4 f16|f32 $fp864 $fp864 f16|f32",          DABC, "8.7" BLACKWELL_GPUS,
            "e3m2|e2m3|e2m1@/120f", size_mma},
    {"mma", does::kMultiply, MMA "m16n8k32 " MXF8,                                               DABC SCALES, "8.7/120f", "", size_mma},
    {"mma", does::kMultiply, MMA "m16n8k64 " MXF4,                                               DABC SCALES, "8.7/120f", "", size_mma},
    {"mma", does::kMultiply, MMA "m16n8k64 " NVF4,                                               DABC SCALES, "8.7/120f", kNvf4, size_mma},

    {"mma", does::kMultiply, SPARSE "m16n8k16|m16n8k32 f16|f32 f16 f16 f16|f32",                 DABC METADATA, "7.1/80", "", size_mma},
    {"mma", does::kMultiply, SPARSE "m16n8k16|m16n8k32 f32 bf16 bf16 f32",                       DABC METADATA, "7.1/80", "", size_mma},
    {"mma", does::kMultiply, SPARSE "m16n8k8|m16n8k16 f32 tf32 tf32 f32",                        DABC METADATA, "7.1/80", "", size_mma},
    {"mma", does::kMultiply, SPARSE "m16n8k64 f32 $fp8 $fp8 f32",                                DABC METADATA, "8.4/89", "", size_mma},
    {"mma", does::kMultiply, SPARSE "m16n8k32|m16n8k64 {satfinite} s32 u8|s8 u8|s8 s32",         DABC METADATA, "7.1/80", "", size_mma},
    {"mma", does::kMultiply, SPARSE "m16n8k64|m16n8k128 {satfinite} s32 u4|s4 u4|s4 s32",        DABC METADATA, "7.1/80", "", size_mma},
    {"mma", does::kMultiply, ORDERED "m16n8k64 kind::f8f6f4 f16|f32 $fp864 $fp864 f16|f32",      DABC METADATA, "8.7/120f", "", size_mma},
    {"mma", does::kMultiply, ORDERED "m16n8k64 " MXF8,                   DABC METADATA SCALES, "8.7/120f", "", size_mma},
    {"mma", does::kMultiply, ORDERED "m16n8k128 " MXF4,                  DABC METADATA SCALES, "8.7/120a,121a", "", size_mma},
    {"mma", does::kMultiply, ORDERED "m16n8k128 " NVF4,                  DABC METADATA SCALES, "8.7/120a,121a", kNvf4, size_mma},

    {"wmma.load.a|wmma.load.b", does::kLoadMatrix,  WMMA_MEMORY "$layout " WMMA_SHAPE " f16|s8@6.3/72|u8@6.3/72|bf16@7.0/80",
                                                                                                    kLoad, "6.3/70", "", size_wmma},
    {"wmma.load.a|wmma.load.b", does::kLoadMatrix,  WMMA_MEMORY "$layout m16n16k8 tf32",            kLoad, "7.0/80", "", size_wmma},
    {"wmma.load.a",  does::kLoadMatrix,  WMMA_MEMORY "row m8n8k32 s4|u4",                           kLoad, "6.3/75", "", size_wmma},
    {"wmma.load.b",  does::kLoadMatrix,  WMMA_MEMORY "col m8n8k32 s4|u4",                           kLoad, "6.3/75", "", size_wmma},
    {"wmma.load.a",  does::kLoadMatrix,  WMMA_MEMORY "row m8n8k128 b1",                             kLoad, "6.3/75", "", size_wmma},
    {"wmma.load.b",  does::kLoadMatrix,  WMMA_MEMORY "col m8n8k128 b1",                             kLoad, "6.3/75", "", size_wmma},
    {"wmma.load.a|wmma.load.b|wmma.load.c", does::kLoadMatrix,  WMMA_MEMORY "$layout m8n8k4 f64",   kLoad, "7.0/80", "", size_wmma},
    {"wmma.load.c",  does::kLoadMatrix,  WMMA_MEMORY "$layout " WMMA_SHAPE " f16|f32|s32@6.3/72",   kLoad, "6.3/70", "", size_wmma},
    {"wmma.load.c",  does::kLoadMatrix,  WMMA_MEMORY "$layout m16n16k8 f32",                        kLoad, "7.0/80", "", size_wmma},
    {"wmma.load.c",  does::kLoadMatrix,  WMMA_MEMORY "$layout m8n8k32|m8n8k128 s32",                kLoad, "6.3/75", "", size_wmma},
    {"wmma.store.d", does::kStoreMatrix, WMMA_MEMORY "$layout " WMMA_SHAPE " f16|f32|s32@6.3/72",   kStore, "6.3/70", "", size_wmma},
    {"wmma.store.d", does::kStoreMatrix, WMMA_MEMORY "$layout m16n16k8 f32",                        kStore, "7.0/80", "", size_wmma},
    {"wmma.store.d", does::kStoreMatrix, WMMA_MEMORY "$layout m8n8k32|m8n8k128 s32",                kStore, "6.3/75", "", size_wmma},
    {"wmma.store.d", does::kStoreMatrix, WMMA_MEMORY "$layout m8n8k4 f64",                          kStore, "7.0/80", "", size_wmma},
    {"wmma.mma", does::kMultiply,    WMMA "$layout $layout " WMMA_SHAPE " f16|f32 f16|f32",         kProduct, "6.3/70", "", size_wmma},
    {"wmma.mma", does::kMultiply,    WMMA "$layout $layout " WMMA_SHAPE " s32 s8|u8 s8|u8 s32 {satfinite}", kProduct, "6.3/72", "", size_wmma},
    {"wmma.mma", does::kMultiply,    WMMA "$layout $layout " WMMA_SHAPE " f32 bf16 bf16 f32",       kProduct, "7.0/80", "", size_wmma},
    {"wmma.mma", does::kMultiply,    WMMA "$layout $layout m16n16k8 f32 tf32 tf32 f32",             kProduct, "7.0/80", "", size_wmma},
    {"wmma.mma", does::kMultiply,    WMMA "$layout $layout m8n8k4 {$round} f64 f64 f64 f64",        kProduct, "7.0/80", "", size_wmma},
    {"wmma.mma", does::kMultiply,    WMMA "row col m8n8k32 s32 s4|u4 s4|u4 s32 {satfinite}",        kProduct, "6.3/75", "", size_wmma},
    {"wmma.mma", does::kMultiply,    WMMA "xor|and@7.1/80 popc row col m8n8k128 s32 b1 b1 s32",     kProduct, "6.3/75", "", size_wmma},
    // The first wmma had no .aligned, and could saturate floats.
    {"wmma.load.a|wmma.load.b", does::kLoadMatrix,  "sync {global|shared} $layout " WMMA_SHAPE " f16", kLoad, "6.0/70 until 6.3", "", size_wmma},
    {"wmma.load.c",  does::kLoadMatrix,  "sync {global|shared} $layout " WMMA_SHAPE " f16|f32",     kLoad,  "6.0/70 until 6.3", "", size_wmma},
    {"wmma.store.d", does::kStoreMatrix, "sync {global|shared} $layout " WMMA_SHAPE " f16|f32",     kStore, "6.0/70 until 6.3", "", size_wmma},
    {"wmma.mma", does::kMultiply,    "sync $layout $layout " WMMA_SHAPE " f16|f32 f16|f32 {satfinite}", kProduct, "6.0/70 until 6.3", "", size_wmma},
    {"wmma.mma", does::kMultiply,    WMMA "$layout $layout " WMMA_SHAPE " f16|f32 f16|f32 satfinite",   kProduct, "6.3/70 until 6.5", "", size_wmma},

    {"ldmatrix",  does::kLoadMatrix,  "sync aligned m8n8 x1|x2|x4 {trans} {$cta} b16",  "=b32*x [r]:16", "6.5/75"},
    {"ldmatrix",  does::kLoadMatrix,  "sync aligned m8n16 x1|x2|x4 {$cta} " PACKED,     "=b32*x [r]:16", "8.6" BLACKWELL_GPUS},
    {"ldmatrix",  does::kLoadMatrix,  "sync aligned m8n16 x1|x2|x4 {$cta} s8 s4",       "=b32*x [r]:16", "9.4/90a,100f,110f,120f"},
    {"ldmatrix",  does::kLoadMatrix,  "sync aligned m16n16 x1|x2 trans {$cta} b8",      "=b32*x [r]:16", "8.6" BLACKWELL_GPUS, "", size_byte_matrices},
    {"ldmatrix",  does::kLoadMatrix,  "sync aligned m16n16 x1|x2 trans {$cta} " PACKED, "=b32*x [r]:16", "8.6" BLACKWELL_GPUS, "", size_byte_matrices},
    {"stmatrix",  does::kStoreMatrix, "sync aligned m8n8 x1|x2|x4 {trans} {$cta} b16",  "[w]:16 b32*x/value/reg", "7.8/90"},
    {"stmatrix",  does::kStoreMatrix, "sync aligned m16n8 x1|x2|x4 trans {$cta} b8",    "[w]:16 b32*x/value/reg", "8.6" BLACKWELL_GPUS},
    {"movmatrix", does::kTranspose,   "sync aligned m8n8 trans b16",                    "=b32 b32/reg","7.8/75"},
});
// clang-format on

}  // namespace

Rows matrix_rows() { return kRows; }

}  // namespace ptxkit::isa
