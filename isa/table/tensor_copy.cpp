// Tensor copies (TMA) and their tensor maps.
#include <algorithm>
#include <array>

#include "table/row.h"

namespace ptxkit::isa {

// A tensor copy has a coordinate for each dimension, and im2col an offset for each but the outer two. In place of the
// map's own, it may bring a size for each dimension, and a stride for each but the first.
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
  for (OperandRule& rule : signature.address_parts) {
    if (rule.count == 0) rule.count = rule.type == Type::B16 ? dimensions : dimensions - 1;
  }
  return {};
}

namespace {

#define IM2COL "im2col|im2col::w|im2col::w::128"
#define NO_OFFSETS "im2col_no_offs|im2col_no_offs::w@9.4/107f"
#define LOAD_MODE "{tile|im2col|tile::gather4@8.6/100|im2col::w@8.6/100|im2col::w::128@8.6" TENSOR_MEMORY_GPUS "} "
#define OVERRIDES "{override::global_address@9.4/107f} {$override_shape} "
#define MAP "[map] ,u64/reg?override::global_address" SHAPE_OVERRIDES
#define MODE_CONDITIONS                                                                                      \
  IM2COL "|im2col_no_offs|im2col_no_offs::w->3d|4d|5d tile::gather4|tile::scatter4->2d " OVERRIDE_CONDITIONS \
         "$override_shape!" IM2COL "|im2col_no_offs|im2col_no_offs::w|tile::gather4|tile::scatter4 "
#define REPLACE "tile {global|shared::cta} b1024 "
#define REPLACE_GPUS "/90a,100f,110f,120f"

constexpr std::string_view kReplaceGate = "8.3" REPLACE_GPUS;

// clang-format off
constexpr auto kRows = std::to_array<Row>({
    {"cp.async.bulk.tensor", does::kBulkCopy,   "$dimension shared::cluster|shared::cta global " LOAD_MODE "$complete_tx {$multicast} "
                             "{$cta_group@8.6" TENSOR_MEMORY_GPUS "} {$report} " OVERRIDES "{$hint}",
                             "[w]:16%128/bare " MAP " [rw]/mbarrier/bare u16*n?" IM2COL MULTICAST_MASK CACHE_POLICY, "8.0/90",
                             MODE_CONDITIONS "shared::cta@8.6 $multicast->shared::cluster "
                             "tile::gather4|im2col::w&shared::cluster@" TENSOR_MEMORY_GPUS, count_coordinates},
    {"cp.async.bulk.tensor", does::kBulkCopy,   "$dimension global shared::cta {tile|" NO_OFFSETS "|tile::scatter4@8.6" TENSOR_MEMORY_GPUS "} "
                             "bulk_group " OVERRIDES "{$hint}", MAP " [r2]:16%128/bare" CACHE_POLICY, "8.0/90", MODE_CONDITIONS, count_coordinates},
    {"cp.reduce.async.bulk.tensor", does::kBulkReduce, "$dimension global shared::cta $reduce {tile|" NO_OFFSETS "} bulk_group " OVERRIDES "{$hint}",
                             MAP " [r2]:16%128/bare" CACHE_POLICY, "8.0/90", MODE_CONDITIONS, count_coordinates},
    {"cp.async.bulk.prefetch.tensor", does::kHint,       "$dimension L2 global " LOAD_MODE OVERRIDES "{$hint|L2::evict_last@9.4/107f}",
                             MAP " u16*n?" IM2COL CACHE_POLICY, "8.0/90",
                             MODE_CONDITIONS "tile::gather4|im2col::w@" TENSOR_MEMORY_GPUS, count_coordinates},
    {"applypriority.async.bulk.tensor", does::kHint,       "$dimension {global} bulk_group " LOAD_MODE OVERRIDES "L2::evict_normal",
                             MAP " u16*n?" IM2COL, "9.4/107f", MODE_CONDITIONS, count_coordinates},

    {"tensormap.replace", does::kStore,            REPLACE "global_address {alloc_small@9.5|alloc_large@9.5|alloc_same@9.5} b64", "[rw] T/new", kReplaceGate},
    {"tensormap.replace", does::kStore,            REPLACE "rank b32",                               "[rw] T/new", kReplaceGate},
    {"tensormap.replace", does::kStore,            REPLACE "box_dim|global_dim|element_stride b32",  "[rw] #u32:0..4/dimension T/new", kReplaceGate},
    {"tensormap.replace", does::kStore,            REPLACE "global_stride b64",                      "[rw] #u32:0..4/dimension T/new", kReplaceGate},
    {"tensormap.replace", does::kStore,            REPLACE "elemtype b32",                           "[rw] #T:0..12/new", kReplaceGate},
    {"tensormap.replace", does::kStore,            REPLACE "elemtype b32",                           "[rw] #T:13..15/new", "8.7" BLACKWELL_GPUS},
    {"tensormap.replace", does::kStore,            REPLACE "interleave_layout b32",                  "[rw] #T:0..2/new", kReplaceGate},
    {"tensormap.replace", does::kStore,            REPLACE "swizzle_mode b32",                       "[rw] #T:0..3/new", kReplaceGate},
    {"tensormap.replace", does::kStore,            REPLACE "swizzle_mode b32",                       "[rw] #T:4/new", "8.8/103a,107a"},
    {"tensormap.replace", does::kStore,            REPLACE "swizzle_atomicity b32",                  "[rw] #T:0..3/new", "8.6" BLACKWELL_GPUS},
    {"tensormap.replace", does::kStore,            REPLACE "fill_mode b32",                          "[rw] #T:0..1/new", kReplaceGate},
    {"tensormap.query.alloc_class_large", does::kQuery,            "{global|shared::cta} b1024",     "=pred [r]",        "9.5" REPLACE_GPUS},
    {"tensormap.cp_fenceproxy", does::kPublishTensorMap, "global shared::cta tensormap::generic release $scope sync aligned", "[w] [r2] #u32:128/bytes", "8.3/90"},
});
// clang-format on

}  // namespace

Rows tensor_copy_rows() { return kRows; }

}  // namespace ptxkit::isa
