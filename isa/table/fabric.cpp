// Transfers over the fabric between GPUs. An endpoint and an offset name the far side, and an mbarrier reports the end.
#include <array>

#include "table/row.h"

namespace ptxkit::isa {
namespace {

#define REPORT " mbarrier::report::fabric {relaxed} {sys} "
#define GET "shared::cta $complete_tx" REPORT
#define PUT "shared::cta mbarrier::complete_tx::16B" REPORT
#define ATOM "shared::cta mbarrier::complete_tx::16B mbarrier::report::fabric relaxed sys "
#define HINT "{L2::cache_hint} "
#define COUNTER " ,u64/reg?counted::bytes"
#define TENSOR "$dimension {tile} override::global_address {$override_shape} " HINT
#define MAP "[map] ,u32/reg ,u64/reg"
#define ORDER_CONDITIONS "relaxed->sys "
#define OPERATIONS ORDER_CONDITIONS "$bool->b32|b64 b32|b64->$bool f32|f64->add "
#define FP8_GATE "@/100a,103a,107a,110a,120a,121a"

constexpr std::string_view kTensorConditions = ORDER_CONDITIONS OVERRIDE_CONDITIONS;

// clang-format off
constexpr auto kRows = std::to_array<Row>({
    {"fabric.try_get.async", does::kFabricCopy,   GET HINT "b128", "[w] [fabric] u32/bytes [rw]/mbarrier/bare" CACHE_POLICY, "9.3/100", ORDER_CONDITIONS},
    {"fabric.try_put.async", does::kFabricCopy,   "{multimem} " PUT "{counted::bytes|cp_mask} " HINT "b128",
                             "[fabric]" COUNTER " [r]/source u32/bytes [rw]/mbarrier/bare u16?cp_mask" CACHE_POLICY, "9.3/100", ORDER_CONDITIONS},
    {"fabric.try_red.async", does::kFabricCopy,   "{multimem} " PUT "{counted::bytes} " HINT "$bool|add|min|max b32|b64|$int32|$int64|f16|bf16|$float",
                             "[fabric]" COUNTER " [r]/source u32/bytes [rw]/mbarrier/bare" CACHE_POLICY, "9.3/100", OPERATIONS "add!s32|s64"},
    {"fabric.try_pullred.async", does::kFabricReduce, "multimem " GET "$bool|add|min|max {acc::f32" FP8_GATE "|acc::f16} sync "
                             "b32|b64|$int32|$int64|f16|bf16|f32|$fp8" FP8_GATE, "[w] [fabric] u32/bytes [rw]/mbarrier/bare #u32:4294967295|-1/members", "9.3/100",
                             OPERATIONS "add!s32|s64 acc::f32|acc::f16->add acc::f32->f16|bf16|$fp8 acc::f16->$fp8 "
                             "add&$fp8->acc::f32|acc::f16"},
    {"fabric.try_atom.async", does::kFabricCopy,   ATOM HINT "$bool|add|min|max b32|b64|$int32|$int64|f16x2|bf16x2|$float",
                             "[fabric] [w] [r]/source [rw]/mbarrier/bare" CACHE_POLICY, "9.4/100", OPERATIONS "add!s32|s64"},
    {"fabric.try_atom.async", does::kFabricCopy,   ATOM HINT "exch|cas b32|b64|b128", "[fabric] [w] [r]/source [rw]/mbarrier/bare" CACHE_POLICY, "9.4/100"},

    {"fabric.try_get.async.tensor", does::kFabricCopy, GET TENSOR "b128", "[w] " MAP SHAPE_OVERRIDES " [rw]/mbarrier/bare" CACHE_POLICY,
                             "9.4/107f", kTensorConditions, count_coordinates},
    {"fabric.try_put.async.tensor", does::kFabricCopy, "{multimem} " PUT "{counted::bytes} " TENSOR "b128",
                             MAP COUNTER SHAPE_OVERRIDES " [r]/source u32/bytes [rw]/mbarrier/bare" CACHE_POLICY, "9.4/107f", kTensorConditions, count_coordinates},
    {"fabric.try_red.async.tensor", does::kFabricCopy, "{multimem} " PUT "{counted::bytes} " TENSOR "$bool|add|min|max",
                             MAP COUNTER SHAPE_OVERRIDES " [r]/source u32/bytes [rw]/mbarrier/bare" CACHE_POLICY, "9.4/107f", kTensorConditions, count_coordinates},

    {"fabric.submit", does::kCommitFabric,  "{op_restrict::fetching|commit_group@9.5}", "",      "9.3/100"},
    {"fabric.wait",   does::kWaitForFabric, "sync_restrict::reads",                     "#u32/pending?", "9.3/100"},
    {"fabric.wait",   does::kWaitForFabric, "sync_restrict::read",                      "#u32/pending",  "9.5/100"},
});
// clang-format on

}  // namespace

Rows fabric_rows() { return kRows; }

}  // namespace ptxkit::isa
