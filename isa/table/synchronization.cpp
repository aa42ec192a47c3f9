// Barriers, fences, mbarriers and warp-wide operations.
#include <array>

#include "table/row.h"

namespace ptxkit::isa {
namespace {

#define BARRIER "u32:0..15/barrier "
#define THREADS "u32:0..4294967295%32/threads"
#define ARRIVALS "u32:32..4294967295%32/threads"
#define COUNT "u32:1..4294967295/count"
#define ARRIVE "{release@8.0|relaxed@8.6/90} {cta@8.0|cluster@8.0/90} "
#define WAIT "{acquire@8.0|relaxed@8.6/90} {cta@8.0|cluster@8.0/90} {$cta} b64"
#define CONDITIONAL "{phase_type::conditional@9.3/90} "
#define PRIMARY "phase_type::primary "
#define REPORT "=pred|p/sink =b8/report? "
#define MULTICAST "{multicast::cluster::32b@9.4/107f} "
#define MASK " u32/multicast?multicast::cluster::32b"

constexpr std::string_view kOrderAndScope =
    "release|acquire|relaxed->cta|cluster cta|cluster->release|acquire|relaxed multicast::cluster::32b!$cta";

// clang-format off
constexpr auto kRows = std::to_array<Row>({
    {"bar",                 does::kBarrier,       "sync =aligned",            BARRIER THREADS "?"},
    {"bar.cta",             does::kBarrier,       "sync =aligned",            BARRIER THREADS "?",            "7.8"},
    {"barrier",             does::kBarrier,       "sync {aligned}",           BARRIER THREADS "?",            "6.0/30"},
    {"barrier.cta",         does::kBarrier,       "sync {aligned}",           BARRIER THREADS "?",            "7.8/30"},
    {"bar.arrive",          does::kBarrierArrive, "=aligned",                 BARRIER ARRIVALS,               "2.0/20"},
    {"bar.cta.arrive",      does::kBarrierArrive, "=aligned",                 BARRIER ARRIVALS,               "7.8/20"},
    {"barrier.arrive",      does::kBarrierArrive, "{aligned}",                BARRIER ARRIVALS,               "6.0/30"},
    {"barrier.cta.arrive",  does::kBarrierArrive, "{aligned}",                BARRIER ARRIVALS,               "7.8/30"},
    {"bar.red",             does::kBarrier,       "popc|and|or =aligned u32|pred",  "=T " BARRIER THREADS "? pred", "2.0/20", "popc->u32 u32->popc"},
    {"bar.cta.red",         does::kBarrier,       "popc|and|or =aligned u32|pred",  "=T " BARRIER THREADS "? pred", "7.8/20", "popc->u32 u32->popc"},
    {"barrier.red",         does::kBarrier,       "popc|and|or {aligned} u32|pred", "=T " BARRIER THREADS "? pred", "6.0/30", "popc->u32 u32->popc"},
    {"barrier.cta.red",     does::kBarrier,       "popc|and|or {aligned} u32|pred", "=T " BARRIER THREADS "? pred", "7.8/30", "popc->u32 u32->popc"},
    {"bar.warp",            does::kWarpBarrier,   "sync",                     "u32/members",                  "6.0/30"},
    {"barrier.cluster.arrive", does::kClusterArrive, "{release@8.0|relaxed@8.0} {aligned}", "",               "7.8/90"},
    {"barrier.cluster.wait",   does::kClusterWait,   "{acquire@8.0} {aligned}",             "",               "7.8/90"},

    {"membar",       does::kMembar, "cta|gl|sys@2.0/20",                                           "", "1.4"},
    {"membar.proxy", does::kMembar, "alias",                                                       "", "7.5/60"},
    {"fence",        does::kFence,  "{sc|acq_rel|acquire|release} $scope",                         "", "6.0/70"},
    {"fence",        does::kFence,  "mbarrier_init release cluster",                               "", "8.0/90"},
    {"fence",        does::kFence,  "acquire sync_restrict::shared::cluster cluster",              "", "8.6/90"},
    {"fence",        does::kFence,  "release sync_restrict::shared::cta cluster",                  "", "8.6/90"},
    {"fence",        does::kFence,  "alias sync_restrict::read release sys",                       "", "9.5/90"},
    {"fence.proxy",  does::kFence,  "alias acquire|release sys",                                   "", "9.4/90"},
    {"fence.proxy",  does::kFence,  "fabric::fabric|fabric::generic|generic::fabric alias acquire|release|acq_rel gpu|sys", "", "9.3/100", "gpu->acq_rel"},
    {"fence.proxy",  does::kFence,  "alias",                                                       "", "7.5/70"},
    {"fence.proxy",  does::kFence,  "async {global|shared::cta|shared::cluster}",                  "", "8.0/90"},
    {"fence.proxy",  does::kFence,  "tensormap::generic release $scope",                           "", "8.3/90"},
    {"fence.proxy",  does::kFence,  "tensormap::generic acquire $scope",               "[-] #u32:128/bytes", "8.3/90"},
    {"fence.proxy",  does::kFence,  "async::generic acquire sync_restrict::shared::cluster cluster", "", "8.6/90"},
    {"fence.proxy",  does::kFence,  "async::generic release sync_restrict::shared::cta cluster",   "", "8.6/90"},
    {"fence.proxy",  does::kFence,  "async::generic release sync_restrict::shared::cluster::read cta|cluster", "", "9.4/90"},

    {"shfl",         does::kExchange, "sync up|down|bfly|idx b32",       "=T|p T T T u32/members",   "6.0/30"},
    {"shfl",         does::kExchange, "up|down|bfly|idx b32",            "=T|p T T T",       "3.0/30 until 6.4/70"},
    {"vote",         does::kExchange, "sync all|any|uni pred",           "=T pred u32/members",      "6.0/30"},
    {"vote",         does::kExchange, "sync ballot b32",                 "=T pred u32/members",      "6.0/30"},
    {"vote",         does::kExchange, "all|any|uni pred",                "=T pred",          "1.2/12 until 6.4/70"},
    {"vote",         does::kExchange, "ballot b32",                      "=T pred",          "2.0/20 until 6.4/70"},
    {"match",        does::kExchange, "any sync b32|b64",                "=u32 T u32/members",       "6.0/70"},
    {"match",        does::kExchange, "all sync b32|b64",                "=u32|p/sink T u32/members", "6.0/70"},
    {"activemask",   does::kQuery,    "b32",                             "=T",               "6.2/30"},
    {"redux",        does::kExchange, "sync add|min|max $int32",         "=u32 u32 u32/members",     "7.0/80"},
    {"redux",        does::kExchange, "sync $bool b32",                  "=u32 u32 u32/members",     "7.0/80"},
    {"redux",        does::kExchange, "sync min|max {abs} {NaN} f32",    "=T T u32/members",         "8.6/100f"},
    {"elect",        does::kExchange, "sync",                            "=u32&p/sink u32/members",  "8.0/90"},

    {"mbarrier.init",           does::kMbarrierSetUp,    "{layout::v0@9.3/90|layout::v1@9.3/90} {$cta} b64", "[w]/mbarrier u32/count", "7.0/80"},
    {"mbarrier.inval",          does::kMbarrierSetUp,    "{$cta} b64",                       "[w]/mbarrier",          "7.0/80"},
    {"mbarrier.check_layout",   does::kQuery,            "layout::v0|layout::v1 {$cta} b64", "=pred [r]/mbarrier",    "9.3/90"},
    {"mbarrier.pending_count",  does::kQuery,            "{layout::v0@9.3/90} b64",          "=u32 u64",     "7.0/80"},
    {"mbarrier.expect_tx|mbarrier.complete_tx", does::kMbarrierTransact, "{relaxed} {cta|cluster} {$shared} " MULTICAST "b64", "[rw]/mbarrier u32/bytes" MASK, "8.0/90", kOrderAndScope},
    {"mbarrier.arrive|mbarrier.arrive_drop", does::kMbarrierArrive,   ARRIVE "{$cta} " MULTICAST "b64",          "=u64/sink [rw]/mbarrier " COUNT "?@7.8/90" MASK, "7.0/80", kOrderAndScope},
    {"mbarrier.arrive|mbarrier.arrive_drop", does::kMbarrierArrive,   ARRIVE "shared::cluster " MULTICAST "b64", "_ [rw]/mbarrier " COUNT "?" MASK, "8.0/90", kOrderAndScope},
    {"mbarrier.arrive|mbarrier.arrive_drop", does::kMbarrierArrive,   "noComplete {release@8.0} {cta@8.0} {$cta} b64", "=u64/sink [rw]/mbarrier " COUNT, "7.0/80", kOrderAndScope},
    {"mbarrier.arrive.expect_tx|mbarrier.arrive_drop.expect_tx", does::kMbarrierArrive,   ARRIVE "{$cta} " MULTICAST "b64", "=u64/sink [rw]/mbarrier u32/bytes" MASK, "8.0/90", kOrderAndScope},
    {"mbarrier.arrive.expect_tx|mbarrier.arrive_drop.expect_tx", does::kMbarrierArrive,   ARRIVE "shared::cluster " MULTICAST "b64", "_ [rw]/mbarrier u32/bytes" MASK, "8.0/90", kOrderAndScope},
    {"mbarrier.test_wait",          does::kMbarrierWait,     WAIT,               "=pred [r]/mbarrier u64/phase",           "7.0/80", kOrderAndScope},
    {"mbarrier.test_wait.parity",   does::kMbarrierWait,     CONDITIONAL WAIT,   "=pred [r]/mbarrier u32:0..1/phase",      "7.1/80", kOrderAndScope},
    {"mbarrier.try_wait",           does::kMbarrierWait,     WAIT,               "=pred [r]/mbarrier u64/phase u32?",      "7.8/90", kOrderAndScope},
    {"mbarrier.try_wait.parity",    does::kMbarrierWait,     CONDITIONAL WAIT,   "=pred [r]/mbarrier u32:0..1/phase u32?", "7.8/90", kOrderAndScope},
    {"mbarrier.test_wait",          does::kMbarrierWait,     PRIMARY WAIT,       REPORT "[r]/mbarrier u64/phase",           "9.3/90", kOrderAndScope},
    {"mbarrier.test_wait.parity",   does::kMbarrierWait,     PRIMARY WAIT,       REPORT "[r]/mbarrier u32:0..1/phase",      "9.3/90", kOrderAndScope},
    {"mbarrier.try_wait",           does::kMbarrierWait,     PRIMARY WAIT,       REPORT "[r]/mbarrier u64/phase u32?",      "9.3/90", kOrderAndScope},
    {"mbarrier.try_wait.parity",    does::kMbarrierWait,     PRIMARY WAIT,       REPORT "[r]/mbarrier u32:0..1/phase u32?", "9.3/90", kOrderAndScope},
});
// clang-format on

}  // namespace

Rows synchronization_rows() { return kRows; }

}  // namespace ptxkit::isa
