// Fifth-generation tensor cores and their tensor memory (Blackwell).
#include <array>

#include "table/row.h"

namespace ptxkit::isa {
namespace {

// Each repeat of a shape moves one, two or four registers a thread.
std::string size_transfer(Signature& signature) {
  const unsigned count = signature.repeats * (has_word(signature, "16x256b")   ? 4
                                              : has_word(signature, "16x128b") ? 2
                                                                               : 1);
  if (count > 128) return "this shape and repeat count would move more than 128 registers";
  for (OperandRule& rule : signature.operands) {
    if (rule.count == 0) rule.count = count;
  }
  return {};
}

// Half of the elements are kept, each with an index of two bits.
std::string size_compressed(Signature& signature) {
  signature.operands[0].count = (signature.repeats + 31) / 32;
  signature.operands[1].count = signature.repeats / 2;
  return {};
}

// The mask of disabled output lanes has four registers for each block of the group.
std::string size_lane_mask(Signature& signature) {
  for (OperandRule& rule : signature.operands) {
    if (rule.count == 0) rule.count = has_word(signature, "cta_group::2") ? 8 : 4;
  }
  return {};
}

#define GATE "8.6" TENSOR_MEMORY_GPUS
#define REPEATS "x2|x4|x8|x16|x32|x64|x128"
#define TRANSFER "sync (aligned) 16x64b|16x128b|16x256b|32x32b|16x32bx2 x1|" REPEATS
#define USES(buffer)                                                                                         \
  "collector::" buffer "::fill|collector::" buffer "::use|collector::" buffer "::lastuse|collector::" buffer \
  "::"                                                                                                       \
  "discard"
#define KIND "kind::f16|kind::tf32|kind::f8f6f4|kind::i8@/100a,110a|kind::ti16@9.4/107f"
#define COLLECTORS "{" USES("a") "} {$collector_b@9.4/107f}"
#define PLAIN "{sp} $cta_group " KIND " " COLLECTORS
#define BLOCK32 "{sp} $cta_group kind::mxf8f6f4|kind::mxf4|kind::mxf4nvf4@8.7 block_scale " COLLECTORS
#define SCALED BLOCK32 " scale_vec::1X|scale_vec::2X|scale_vec::4X|block16@8.8|block32@8.8"
#define STATIONARY "{sp} cta_group::1 " KIND " {" USES("b0") "|" USES("b1") "|" USES("b2") "|" USES("b3") "}"
#define ANY_COLUMNS "u32:32..4294967295%32"
#define LOOKUP "$cta_group decompress::lut::b " COLLECTORS
#define SCALED_LOOKUP LOOKUP " kind::mxf8f6f4 block_scale {block32|scale_vec::1X@/107a}"
#define COMPRESS "sync aligned 32x32b x4|x8|x16|x32|x64|x128 min|max sp::2:4 {abs} "
#define B_AND_DESCRIPTOR " u64 [tmem]?sp u32"

constexpr std::string_view kShiftConditions = "ashift!collector::a::fill|collector::a::use";
constexpr std::string_view kScaleConditions =
    "kind::mxf8f6f4!scale_vec::2X|scale_vec::4X|block16 kind::mxf4!scale_vec::1X|scale_vec::4X|block16 "
    "kind::mxf4nvf4->scale_vec::2X|scale_vec::4X|block16|block32 "
    "scale_vec::1X|scale_vec::2X|scale_vec::4X@/100a,103a,107a,110a sp&kind::mxf4|kind::mxf4nvf4@/100a,103a,107a,110a";

// clang-format off
constexpr auto kRows = std::to_array<Row>({
    {"tcgen05.alloc",   "$cta_group sync aligned {shared::cta} b32",    "[w] u32:32..512^", GATE},
    {"tcgen05.dealloc", "$cta_group sync aligned b32",                  "u32 u32:32..512^",   GATE},
    {"tcgen05.alloc",   "exclusive $cta_group sync aligned {shared::cta} b32", "[w] " ANY_COLUMNS, "9.4" TENSOR_MEMORY_GPUS},
    {"tcgen05.dealloc", "exclusive $cta_group sync aligned b32",               "u32 " ANY_COLUMNS, "9.4" TENSOR_MEMORY_GPUS},
    {"tcgen05.relinquish_alloc_permit", "$cta_group sync aligned",      "", GATE},
    {"tcgen05.wait::ld|tcgen05.wait::st", "sync aligned",               "", GATE},
    {"tcgen05.fence::before_thread_sync|tcgen05.fence::after_thread_sync", "", "", GATE},
    {"tcgen05.commit",  "$cta_group mbarrier::arrive::one {sync_restrict::shared::read::mma::a@9.4/107f} {shared::cluster} "
                        "{$multicast} b64", "[rw]" MULTICAST_MASK, GATE},

    {"tcgen05.ld",      TRANSFER " {pack::16b} b32",    "=T*n [tmem] #u32?16x32bx2", GATE, "", size_transfer},
    {"tcgen05.st",      TRANSFER " {unpack::16b} b32",  "[tmem] #u32?16x32bx2 T*n",  GATE, "", size_transfer},
    {"tcgen05.ld.red",  "sync (aligned) 32x32b|16x32bx2 " REPEATS " min|max {abs} {NaN} f32|$int32",
                        "=T*n =T [tmem] #u32?16x32bx2", "8.8/103f,110f", "abs|NaN->f32", size_transfer},
    {"tcgen05.ld.spcompress",     COMPRESS "f32 b2",       "=b32*n =T*n [tmem]",    "9.4/107a", "", size_compressed},
    {"tcgen05.ld.red.spcompress", COMPRESS "{NaN} f32 b2", "=b32*n =T*n =T [tmem]", "9.4/107a", "", size_compressed},
    {"tcgen05.cp",      "$cta_group 128x256b|4x256b|128x128b|64x128b|32x128b {warpx2::02_13|warpx2::01_23|warpx4} "
                        "{b8x16} {b6x16_p32|b4x16_p64}", "[tmem] u64", GATE,
                        "64x128b->warpx2::02_13|warpx2::01_23 warpx2::02_13|warpx2::01_23->64x128b 32x128b->warpx4 "
                        "warpx4->32x128b b8x16->b6x16_p32|b4x16_p64 b6x16_p32|b4x16_p64->b8x16"},
    {"tcgen05.shift",   "$cta_group down",              "[tmem]", "8.6/100a,103a,107a,110a"},

    {"tcgen05.mma", PLAIN,              "[tmem] u64" B_AND_DESCRIPTOR " b32*n? pred",    GATE, "", size_lane_mask},
    {"tcgen05.mma", PLAIN " {ashift}",  "[tmem] [tmem]" B_AND_DESCRIPTOR " b32*n? pred", GATE, kShiftConditions, size_lane_mask},
    {"tcgen05.mma", PLAIN,              "[tmem] u64" B_AND_DESCRIPTOR " b32*n? pred #u32:0..15@/100f", GATE,
                    "generic->kind::f16|kind::tf32|kind::ti16", size_lane_mask},
    {"tcgen05.mma", PLAIN " {ashift}",  "[tmem] [tmem]" B_AND_DESCRIPTOR " b32*n? pred #u32:0..15@/100f", GATE,
                    "generic->kind::f16|kind::tf32|kind::ti16 ashift!collector::a::fill|collector::a::use", size_lane_mask},
    {"tcgen05.mma", SCALED,             "[tmem] u64" B_AND_DESCRIPTOR " [tmem] [tmem] pred",    GATE, kScaleConditions},
    {"tcgen05.mma", SCALED,             "[tmem] [tmem]" B_AND_DESCRIPTOR " [tmem] [tmem] pred", GATE, kScaleConditions},
    {"tcgen05.mma", BLOCK32,            "[tmem] u64" B_AND_DESCRIPTOR " [tmem] [tmem] pred",    "8.8" TENSOR_MEMORY_GPUS, kScaleConditions},
    {"tcgen05.mma", BLOCK32,            "[tmem] [tmem]" B_AND_DESCRIPTOR " [tmem] [tmem] pred", "8.8" TENSOR_MEMORY_GPUS, kScaleConditions},
    {"tcgen05.mma", LOOKUP " kind::f8f6f4", "[tmem] u64 u64 [tmem] u32 b32*n? pred",        "9.4/107f", "", size_lane_mask},
    {"tcgen05.mma", LOOKUP " kind::f8f6f4", "[tmem] [tmem] u64 [tmem] u32 b32*n? pred",     "9.4/107f", "", size_lane_mask},
    {"tcgen05.mma", SCALED_LOOKUP,      "[tmem] u64 u64 [tmem] u32 [tmem] [tmem] pred",     "9.4/107f"},
    {"tcgen05.mma", SCALED_LOOKUP,      "[tmem] [tmem] u64 [tmem] u32 [tmem] [tmem] pred",  "9.4/107f"},
    {"tcgen05.mma.ws", STATIONARY,      "[tmem] u64" B_AND_DESCRIPTOR " pred u64?",     GATE},
    {"tcgen05.mma.ws", STATIONARY,      "[tmem] [tmem]" B_AND_DESCRIPTOR " pred u64?",  GATE},
});
// clang-format on

}  // namespace

Rows tcgen05_rows() { return kRows; }

}  // namespace ptxkit::isa
