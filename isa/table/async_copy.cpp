// Asynchronous copies: cp.async, bulk copies, tensor copies (TMA) and their tensor maps.
#include <algorithm>
#include <array>

#include "table/row.h"

namespace ptxkit::isa {
namespace {

// A tensor copy has a coordinate for each dimension, and im2col an offset for each but the outer two.
std::string count_coordinates(Signature& signature) {
  const auto is_dimension = [](std::string_view word) { return word.size() == 2 && word.back() == 'd'; };
  const int dimensions = std::ranges::find_if(signature.words, is_dimension)->front() - '0';
  for (OperandRule& rule : signature.operands) {
    if (rule.shape == OperandShape::TensorMap) {
      rule.type = Type::S32;
      rule.count = has_word(signature, "tile::gather4|tile::scatter4") ? 5 : dimensions;
    } else if (rule.count == 0) {
      rule.count = has_word(signature, "im2col") ? dimensions - 2 : 2;
    }
  }
  return {};
}

#define CACHE_POLICY " u64?L2::cache_hint"
#define SIZE "u32:0..1048560%16"
#define IM2COL "im2col|im2col::w|im2col::w::128"
#define LOAD_MODE "{tile|im2col|tile::gather4@8.6/100|im2col::w@8.6/100|im2col::w::128@8.6" TENSOR_MEMORY_GPUS "}"
#define MODE_CONDITIONS IM2COL "|im2col_no_offs->3d|4d|5d tile::gather4|tile::scatter4->2d "
#define BULK_TYPE "b32|b64|$int32|$int64|f16|bf16|f32|f64"
#define REPLACE "tile {global|shared::cta} b1024 "

constexpr std::string_view kBulkReduction =
    "$bool->b32|b64 b32|b64->$bool inc|dec->u32 add!s64 f32|f64->add noftz->add noftz->f16|bf16 add&f16|bf16->noftz";
constexpr std::string_view kReplaceGate = "8.3/90a,100f,110f,120f";

// clang-format off
constexpr auto kRows = std::to_array<Row>({
    {"cp.async", "ca shared|shared::cta global {$hint} {$prefetch}",  "[w] [r2] #u32:4|8|16 u32?" CACHE_POLICY, "7.0/80"},
    {"cp.async", "cg shared|shared::cta global {$hint} {$prefetch}",  "[w] [r2] #u32:16 u32?" CACHE_POLICY,     "7.0/80"},
    {"cp.async", "ca shared|shared::cta global {$hint} {$prefetch}",  "[w] [r2] #u32:4|8|16 pred" CACHE_POLICY, "7.5/80"},
    {"cp.async", "cg shared|shared::cta global {$hint} {$prefetch}",  "[w] [r2] #u32:16 pred" CACHE_POLICY,     "7.5/80"},
    {"cp.async.commit_group|cp.async.wait_all", "",     "",     "7.0/80"},
    {"cp.async.wait_group",      "",                    "#u32", "7.0/80"},
    {"cp.async.mbarrier.arrive", "{noinc} {$cta} b64",  "[rw]", "7.0/80"},

    {"cp.async.bulk", "shared::cta global $complete_tx {$hint} {ignore_oob@9.2}",
                      "[w] [r2] " SIZE " u32?ignore_oob u32?ignore_oob [rw]" CACHE_POLICY, "8.6/90"},
    {"cp.async.bulk", "shared::cluster global $complete_tx {multicast::cluster} {$hint}",
                      "[w] [r2] " SIZE " [rw] u16?multicast::cluster" CACHE_POLICY, "8.0/90"},
    {"cp.async.bulk", "shared::cluster shared::cta $complete_tx", "[w] [r2] " SIZE " [rw]", "8.0/90"},
    {"cp.async.bulk", "global shared::cta bulk_group {$hint} {cp_mask@8.6/100}",
                      "[w] [r2] " SIZE CACHE_POLICY " u16?cp_mask", "8.0/90"},
    {"cp.async.bulk.prefetch",     "L2 global {$hint}", "[-] " SIZE CACHE_POLICY, "8.0/90"},
    {"cp.async.bulk.commit_group", "",                  "",     "8.0/90"},
    {"cp.async.bulk.wait_group",   "{read}",            "#u32", "8.0/90"},
    {"cp.reduce.async.bulk", "shared::cluster shared::cta $complete_tx $reduce b32|$int32|u64",
                             "[rw] [r2] " SIZE " [rw]", "8.0/90", "$bool->b32 b32->$bool inc|dec->u32 u64->add"},
    {"cp.reduce.async.bulk", "global shared::cta bulk_group {$hint} $reduce {noftz} " BULK_TYPE,
                             "[rw] [r2] " SIZE CACHE_POLICY, "8.0/90", kBulkReduction},
    {"multimem.cp.async.bulk", "global shared::cta bulk_group {cp_mask@/100}", "[w] [r2] " SIZE " u16?cp_mask", "9.1/90"},
    {"multimem.cp.reduce.async.bulk", "global shared::cta bulk_group $reduce {noftz} " BULK_TYPE,
                             "[rw] [r2] " SIZE, "9.1/90", kBulkReduction},

    {"cp.async.bulk.tensor", "$dimension shared::cluster|shared::cta global " LOAD_MODE " $complete_tx {multicast::cluster} "
                             "{$cta_group@8.6" TENSOR_MEMORY_GPUS "} {$hint}",
                             "[w] [map] [rw] u16*n?" IM2COL " u16?multicast::cluster" CACHE_POLICY, "8.0/90",
                             MODE_CONDITIONS "shared::cta@8.6 multicast::cluster->shared::cluster "
                             "tile::gather4|im2col::w&shared::cluster@" TENSOR_MEMORY_GPUS, count_coordinates},
    {"cp.async.bulk.tensor", "$dimension global shared::cta {tile|im2col_no_offs|tile::scatter4@8.6" TENSOR_MEMORY_GPUS "} "
                             "bulk_group {$hint}", "[map] [r2]" CACHE_POLICY, "8.0/90", MODE_CONDITIONS, count_coordinates},
    {"cp.reduce.async.bulk.tensor", "$dimension global shared::cta $reduce {tile|im2col_no_offs} bulk_group {$hint}",
                             "[map] [r2]" CACHE_POLICY, "8.0/90", MODE_CONDITIONS, count_coordinates},
    {"cp.async.bulk.prefetch.tensor", "$dimension L2 global " LOAD_MODE " {$hint}",
                             "[map] u16*n?" IM2COL CACHE_POLICY, "8.0/90",
                             MODE_CONDITIONS "tile::gather4|im2col::w@" TENSOR_MEMORY_GPUS, count_coordinates},

    {"tensormap.replace", REPLACE "global_address b64",                     "[rw] T",           kReplaceGate},
    {"tensormap.replace", REPLACE "rank b32",                               "[rw] T",           kReplaceGate},
    {"tensormap.replace", REPLACE "box_dim|global_dim|element_stride b32",  "[rw] #u32:0..4 T", kReplaceGate},
    {"tensormap.replace", REPLACE "global_stride b64",                      "[rw] #u32:0..4 T", kReplaceGate},
    {"tensormap.replace", REPLACE "elemtype b32",                           "[rw] #T:0..12",    kReplaceGate},
    {"tensormap.replace", REPLACE "elemtype b32",                           "[rw] #T:13..15",   "8.7" BLACKWELL_GPUS},
    {"tensormap.replace", REPLACE "interleave_layout b32",                  "[rw] #T:0..2",     kReplaceGate},
    {"tensormap.replace", REPLACE "swizzle_mode b32",                       "[rw] #T:0..3",     kReplaceGate},
    {"tensormap.replace", REPLACE "swizzle_mode b32",                       "[rw] #T:4",        "8.8/103a"},
    {"tensormap.replace", REPLACE "swizzle_atomicity b32",                  "[rw] #T:0..3",     "8.6" BLACKWELL_GPUS},
    {"tensormap.replace", REPLACE "fill_mode b32",                          "[rw] #T:0..1",     kReplaceGate},
    {"tensormap.cp_fenceproxy", "global shared::cta tensormap::generic release $scope sync aligned", "[w] [r2] #u32:128", "8.3/90"},
});
// clang-format on

}  // namespace

Rows async_copy_rows() { return kRows; }

}  // namespace ptxkit::isa
