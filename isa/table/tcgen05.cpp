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
#define ANY_COLUMNS "u32:32..4294967295%32/count"
#define LOOKUP "$cta_group decompress::lut::b " COLLECTORS
#define SCALED_LOOKUP LOOKUP " kind::mxf8f6f4 block_scale {block32|scale_vec::1X@/107a}"
#define COMPRESS "sync aligned 32x32b x4|x8|x16|x32|x64|x128 min|max sp::2:4 {abs} "
#define B_AND_DESCRIPTOR " u64/descriptor_b [tmem]?sp u32"

constexpr std::string_view kShiftConditions = "ashift!collector::a::fill|collector::a::use";
constexpr std::string_view kScaleConditions =
    "kind::mxf8f6f4!scale_vec::2X|scale_vec::4X|block16 kind::mxf4!scale_vec::1X|scale_vec::4X|block16 "
    "kind::mxf4nvf4->scale_vec::2X|scale_vec::4X|block16|block32 "
    "scale_vec::1X|scale_vec::2X|scale_vec::4X@/100a,103a,107a,110a sp&kind::mxf4|kind::mxf4nvf4@/100a,103a,107a,110a";

// clang-format off
constexpr auto kRows = std::to_array<Row>({
    {"tcgen05.alloc",   does::kAllocateInWarp,  "$cta_group sync aligned {shared::cta} b32",    "[w] u32:32..512^/count", GATE},
    {"tcgen05.dealloc", does::kAllocateInWarp,  "$cta_group sync aligned b32",                  "u32 u32:32..512^/count",   GATE},
    {"tcgen05.alloc",   does::kAllocateInWarp,  "exclusive $cta_group sync aligned {shared::cta} b32", "[w] " ANY_COLUMNS, "9.4" TENSOR_MEMORY_GPUS},
    {"tcgen05.dealloc", does::kAllocateInWarp,  "exclusive $cta_group sync aligned b32",               "u32 " ANY_COLUMNS, "9.4" TENSOR_MEMORY_GPUS},
    {"tcgen05.relinquish_alloc_permit", does::kAllocateInWarp,  "$cta_group sync aligned",      "", GATE},
    {"tcgen05.wait::ld|tcgen05.wait::st", does::kWaitForTmem,     "sync aligned",               "", GATE},
    {"tcgen05.fence::before_thread_sync|tcgen05.fence::after_thread_sync", does::kFenceTmem,       "", "", GATE},
    {"tcgen05.commit",  does::kArriveAfterTmem, "$cta_group mbarrier::arrive::one {sync_restrict::shared::read::mma::a@9.4/107f} {shared::cluster} "
                        "{$multicast} b64", "[rw]/mbarrier" MULTICAST_MASK, GATE},

    {"tcgen05.ld",      does::kTmemLoad,  TRANSFER " {pack::16b} b32",    "=T*n [tmem] #u32?16x32bx2", GATE, "", size_transfer},
    {"tcgen05.st",      does::kTmemStore, TRANSFER " {unpack::16b} b32",  "[tmem] #u32?16x32bx2 T*n/value",  GATE, "", size_transfer},
    {"tcgen05.ld.red",  does::kTmemLoad,  "sync (aligned) 32x32b|16x32bx2 " REPEATS " min|max {abs} {NaN} f32|$int32",
                        "=T*n =T [tmem] #u32?16x32bx2", "8.8/103f,110f", "abs|NaN->f32", size_transfer},
    {"tcgen05.ld.spcompress",     does::kTmemLoad,  COMPRESS "f32 b2",       "=b32*n =T*n [tmem]",    "9.4/107a", "", size_compressed},
    {"tcgen05.ld.red.spcompress", does::kTmemLoad,  COMPRESS "{NaN} f32 b2", "=b32*n =T*n =T [tmem]", "9.4/107a", "", size_compressed},
    {"tcgen05.cp",      does::kTmemCopy,  "$cta_group 128x256b|4x256b|128x128b|64x128b|32x128b {warpx2::02_13|warpx2::01_23|warpx4} "
                        "{b8x16} {b6x16_p32|b4x16_p64}", "[tmem] u64/descriptor_a", GATE,
                        "64x128b->warpx2::02_13|warpx2::01_23 warpx2::02_13|warpx2::01_23->64x128b 32x128b->warpx4 "
                        "warpx4->32x128b b8x16->b6x16_p32|b4x16_p64 b6x16_p32|b4x16_p64->b8x16"},
    {"tcgen05.shift",   does::kTmemCopy,  "$cta_group down",              "[tmem]", "8.6/100a,103a,107a,110a"},

    {"tcgen05.mma", does::kTmemMultiply, PLAIN,              "[tmem] u64/descriptor_a" B_AND_DESCRIPTOR " b32*n? pred/accumulates",    GATE, "", size_lane_mask},
    {"tcgen05.mma", does::kTmemMultiply, PLAIN " {ashift}",  "[tmem] [tmem]" B_AND_DESCRIPTOR " b32*n? pred/accumulates", GATE, kShiftConditions, size_lane_mask},
    {"tcgen05.mma", does::kTmemMultiply, PLAIN,              "[tmem] u64/descriptor_a" B_AND_DESCRIPTOR " b32*n? pred/accumulates #u32:0..15@/100f", GATE,
                    "generic->kind::f16|kind::tf32|kind::ti16", size_lane_mask},
    {"tcgen05.mma", does::kTmemMultiply, PLAIN " {ashift}",  "[tmem] [tmem]" B_AND_DESCRIPTOR " b32*n? pred/accumulates #u32:0..15@/100f", GATE,
                    "generic->kind::f16|kind::tf32|kind::ti16 ashift!collector::a::fill|collector::a::use", size_lane_mask},
    {"tcgen05.mma", does::kTmemMultiply, SCALED,             "[tmem] u64/descriptor_a" B_AND_DESCRIPTOR " [tmem] [tmem] pred/accumulates",    GATE, kScaleConditions},
    {"tcgen05.mma", does::kTmemMultiply, SCALED,             "[tmem] [tmem]" B_AND_DESCRIPTOR " [tmem] [tmem] pred/accumulates", GATE, kScaleConditions},
    {"tcgen05.mma", does::kTmemMultiply, BLOCK32,            "[tmem] u64/descriptor_a" B_AND_DESCRIPTOR " [tmem] [tmem] pred/accumulates",    "8.8" TENSOR_MEMORY_GPUS, kScaleConditions},
    {"tcgen05.mma", does::kTmemMultiply, BLOCK32,            "[tmem] [tmem]" B_AND_DESCRIPTOR " [tmem] [tmem] pred/accumulates", "8.8" TENSOR_MEMORY_GPUS, kScaleConditions},
    {"tcgen05.mma", does::kTmemMultiply, LOOKUP " kind::f8f6f4", "[tmem] u64/descriptor_a u64/descriptor_b [tmem] u32 b32*n? pred/accumulates",        "9.4/107f", "", size_lane_mask},
    {"tcgen05.mma", does::kTmemMultiply, LOOKUP " kind::f8f6f4", "[tmem] [tmem] u64/descriptor_b [tmem] u32 b32*n? pred/accumulates",     "9.4/107f", "", size_lane_mask},
    {"tcgen05.mma", does::kTmemMultiply, SCALED_LOOKUP,      "[tmem] u64/descriptor_a u64/descriptor_b [tmem] u32 [tmem] [tmem] pred/accumulates",     "9.4/107f"},
    {"tcgen05.mma", does::kTmemMultiply, SCALED_LOOKUP,      "[tmem] [tmem] u64/descriptor_b [tmem] u32 [tmem] [tmem] pred/accumulates",  "9.4/107f"},
    {"tcgen05.mma.ws", does::kTmemMultiply, STATIONARY,      "[tmem] u64/descriptor_a" B_AND_DESCRIPTOR " pred/accumulates u64?",     GATE},
    {"tcgen05.mma.ws", does::kTmemMultiply, STATIONARY,      "[tmem] [tmem]" B_AND_DESCRIPTOR " pred/accumulates u64?",  GATE},
});
// clang-format on

}  // namespace

Rows tcgen05_rows() { return kRows; }

}  // namespace ptxkit::isa
