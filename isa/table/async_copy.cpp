// Asynchronous copies: cp.async and bulk copies.
#include <array>

#include "table/row.h"

namespace ptxkit::isa {
namespace {

#define SIZE "u32:0..1048560%16/bytes"
#define BULK_TYPE "b32|b64|$int32|$int64|f16|bf16|f32|f64"
#define COPY_ORDER "{weak@9.3|relaxed@9.3} {$scope} {b128@9.1} "
#define REDUCE_ORDER "{relaxed@9.3} {$scope} "
#define ORDER_CONDITIONS "relaxed->$scope $scope->relaxed "
#define COPY_CONDITIONS ORDER_CONDITIONS "relaxed->b128 weak!b128 "

constexpr std::string_view kBulkReduction = ORDER_CONDITIONS
    "$bool->b32|b64 b32|b64->$bool inc|dec->u32 add!s64 f32|f64->add noftz->add noftz->f16|bf16|f32 noftz&f32@9.4 "
    "add&f16|bf16->noftz";

// clang-format off
constexpr auto kRows = std::to_array<Row>({
    {"cp.async", does::kCopy,              "ca shared|shared::cta global {$hint} {$prefetch}",  "[w] [r2] #u32:4|8|16/bytes u32/source_bytes?" CACHE_POLICY, "7.0/80"},
    {"cp.async", does::kCopy,              "cg shared|shared::cta global {$hint} {$prefetch}",  "[w] [r2] #u32:16/bytes u32/source_bytes?" CACHE_POLICY,     "7.0/80"},
    {"cp.async", does::kCopy,              "ca shared|shared::cta global {$hint} {$prefetch}",  "[w] [r2] #u32:4|8|16/bytes pred/source_bytes" CACHE_POLICY, "7.5/80"},
    {"cp.async", does::kCopy,              "cg shared|shared::cta global {$hint} {$prefetch}",  "[w] [r2] #u32:16/bytes pred/source_bytes" CACHE_POLICY,     "7.5/80"},
    {"cp.async.commit_group",    does::kCommitCopies,      "",                    "",     "7.0/80"},
    {"cp.async.wait_all",        does::kWaitForCopies,     "",                    "",     "7.0/80"},
    {"cp.async.wait_group",      does::kWaitForCopies,     "",                    "#u32/pending", "7.0/80"},
    {"cp.async.mbarrier.arrive", does::kArriveAfterCopies, "{noinc} {$cta} b64",  "[rw]/mbarrier", "7.0/80"},

    {"cp.async.bulk", does::kBulkCopy,    COPY_ORDER "shared::cta global $complete_tx {$report} {$hint} {ignore_oob@9.2}",
                      "[w]:16 [r2]:16 " SIZE " u32/skipped_before?ignore_oob u32/skipped_after?ignore_oob [rw]/mbarrier/bare" CACHE_POLICY, "8.6/90", COPY_CONDITIONS "ignore_oob!$validity"},
    {"cp.async.bulk", does::kBulkCopy,    COPY_ORDER "shared::cluster global $complete_tx {$report} {$multicast} {$hint}",
                      "[w]:16 [r2]:16 " SIZE " [rw]/mbarrier" MULTICAST_MASK CACHE_POLICY, "8.0/90", COPY_CONDITIONS "relaxed@/90a,100f,110f"},
    {"cp.async.bulk", does::kBulkCopy,    COPY_ORDER "shared::cluster shared::cta $complete_tx",
                      "[w]:16 [r2]:16 " SIZE " [rw]/mbarrier", "8.0/90", COPY_CONDITIONS "relaxed->cta|cluster"},
    {"cp.async.bulk", does::kBulkCopy,    COPY_ORDER "global shared::cta bulk_group {$hint} {cp_mask@8.6/100}",
                      "[w]:16 [r2]:16 " SIZE CACHE_POLICY " u16?cp_mask", "8.0/90", COPY_CONDITIONS},
    {"cp.async.bulk.prefetch",     does::kHint,        "L2 global {$hint|L2::evict_last@9.4/107f}", "[-] " SIZE CACHE_POLICY, "8.0/90"},
    {"applypriority.async.bulk",   does::kHint,        "{global} bulk_group L2::evict_normal",      "[-] " SIZE, "9.4/107f"},
    {"cp.async.bulk.commit_group", does::kCommitBulk,  "",                                          "",          "8.0/90"},
    {"cp.async.bulk.wait_group",   does::kWaitForBulk, "{read|sync_restrict::proxy::async@9.5}",    "#u32/pending",      "8.0/90"},
    {"cp.reduce.async.bulk", does::kBulkReduce,  REDUCE_ORDER "shared::cluster shared::cta $complete_tx $reduce b32|$int32|u64", "[rw]:16 [r2]:16 " SIZE " [rw]/mbarrier", "8.0/90",
                             ORDER_CONDITIONS "relaxed->cta|cluster $bool->b32 b32->$bool inc|dec->u32 u64->add"},
    {"cp.reduce.async.bulk", does::kBulkReduce,  REDUCE_ORDER "global shared::cta bulk_group {$hint} $reduce {noftz} " BULK_TYPE,
                             "[rw]:16 [r2]:16 " SIZE CACHE_POLICY, "8.0/90", kBulkReduction},
    {"multimem.cp.async.bulk", does::kBulkCopy,    COPY_ORDER "global shared::cta bulk_group {cp_mask@/100}",
                             "[w]:16 [r2]:16 " SIZE " u16?cp_mask", "9.1/90", COPY_CONDITIONS},
    {"multimem.cp.reduce.async.bulk", does::kBulkReduce,  REDUCE_ORDER "global shared::cta bulk_group $reduce {noftz} " BULK_TYPE,
                             "[rw]:16 [r2]:16 " SIZE, "9.1/90", kBulkReduction},
});
// clang-format on

}  // namespace

Rows async_copy_rows() { return kRows; }

}  // namespace ptxkit::isa
