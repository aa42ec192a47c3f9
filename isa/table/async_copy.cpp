// Asynchronous copies: cp.async and bulk copies.
#include <array>

#include "table/row.h"

namespace ptxkit::isa {
namespace {

#define CACHE_POLICY " u64?L2::cache_hint"
#define SIZE "u32:0..1048560%16"
#define BULK_TYPE "b32|b64|$int32|$int64|f16|bf16|f32|f64"
#define COPY_ORDER "{weak@9.3|relaxed@9.3} {$scope} {b128} "
#define REDUCE_ORDER "{relaxed@9.3} {$scope} "
#define ORDER_CONDITIONS "relaxed->$scope $scope->relaxed "
#define COPY_CONDITIONS ORDER_CONDITIONS "relaxed->b128 weak!b128 "

constexpr std::string_view kBulkReduction = ORDER_CONDITIONS
    "$bool->b32|b64 b32|b64->$bool inc|dec->u32 add!s64 f32|f64->add noftz->add noftz->f16|bf16|f32 noftz&f32@9.4 "
    "add&f16|bf16->noftz";

// clang-format off
constexpr auto kRows = std::to_array<Row>({
    {"cp.async", "ca shared|shared::cta global {$hint} {$prefetch}",  "[w] [r2] #u32:4|8|16 u32?" CACHE_POLICY, "7.0/80"},
    {"cp.async", "cg shared|shared::cta global {$hint} {$prefetch}",  "[w] [r2] #u32:16 u32?" CACHE_POLICY,     "7.0/80"},
    {"cp.async", "ca shared|shared::cta global {$hint} {$prefetch}",  "[w] [r2] #u32:4|8|16 pred" CACHE_POLICY, "7.5/80"},
    {"cp.async", "cg shared|shared::cta global {$hint} {$prefetch}",  "[w] [r2] #u32:16 pred" CACHE_POLICY,     "7.5/80"},
    {"cp.async.commit_group|cp.async.wait_all", "",     "",     "7.0/80"},
    {"cp.async.wait_group",      "",                    "#u32", "7.0/80"},
    {"cp.async.mbarrier.arrive", "{noinc} {$cta} b64",  "[rw]", "7.0/80"},

    {"cp.async.bulk", COPY_ORDER "shared::cta global $complete_tx {$report} {$hint} {ignore_oob@9.2}",
                      "[w] [r2] " SIZE " u32?ignore_oob u32?ignore_oob [rw]/bare" CACHE_POLICY, "8.6/90", COPY_CONDITIONS "ignore_oob!$validity"},
    {"cp.async.bulk", COPY_ORDER "shared::cluster global $complete_tx {$report} {$multicast} {$hint}",
                      "[w] [r2] " SIZE " [rw]" MULTICAST_MASK CACHE_POLICY, "8.0/90", COPY_CONDITIONS "relaxed@/90a,100f,110f"},
    {"cp.async.bulk", COPY_ORDER "shared::cluster shared::cta $complete_tx",
                      "[w] [r2] " SIZE " [rw]", "8.0/90", COPY_CONDITIONS "relaxed->cta|cluster"},
    {"cp.async.bulk", COPY_ORDER "global shared::cta bulk_group {$hint} {cp_mask@8.6/100}",
                      "[w] [r2] " SIZE CACHE_POLICY " u16?cp_mask", "8.0/90", COPY_CONDITIONS},
    {"cp.async.bulk.prefetch",     "L2 global {$hint|L2::evict_last@9.4/107f}", "[-] " SIZE CACHE_POLICY, "8.0/90"},
    {"applypriority.async.bulk",   "{global} bulk_group L2::evict_normal",      "[-] " SIZE, "9.4/107f"},
    {"cp.async.bulk.commit_group", "",                                          "",          "8.0/90"},
    {"cp.async.bulk.wait_group",   "{read|sync_restrict::proxy::async@9.5}",    "#u32",      "8.0/90"},
    {"cp.reduce.async.bulk", REDUCE_ORDER "shared::cluster shared::cta $complete_tx $reduce b32|$int32|u64", "[rw] [r2] " SIZE " [rw]", "8.0/90",
                             ORDER_CONDITIONS "relaxed->cta|cluster $bool->b32 b32->$bool inc|dec->u32 u64->add"},
    {"cp.reduce.async.bulk", REDUCE_ORDER "global shared::cta bulk_group {$hint} $reduce {noftz} " BULK_TYPE,
                             "[rw] [r2] " SIZE CACHE_POLICY, "8.0/90", kBulkReduction},
    {"multimem.cp.async.bulk", COPY_ORDER "global shared::cta bulk_group {cp_mask@/100}",
                             "[w] [r2] " SIZE " u16?cp_mask", "9.1/90", COPY_CONDITIONS},
    {"multimem.cp.reduce.async.bulk", REDUCE_ORDER "global shared::cta bulk_group $reduce {noftz} " BULK_TYPE,
                             "[rw] [r2] " SIZE, "9.1/90", kBulkReduction},
});
// clang-format on

}  // namespace

Rows async_copy_rows() { return kRows; }

}  // namespace ptxkit::isa
