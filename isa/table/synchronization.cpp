// Barriers, fences, mbarriers and warp-wide operations.
#include <array>

#include "table/row.h"

namespace ptxkit::isa {
namespace {

#define BARRIER "u32:0..15 "
#define THREADS "u32:0..4294967295%32"
#define ARRIVALS "u32:32..4294967295%32"
#define COUNT "u32:1..4294967295"
#define ARRIVE "{release@8.0|relaxed@8.6/90} {cta@8.0|cluster@8.0/90} "
#define WAIT "{acquire@8.0|relaxed@8.6/90} {cta@8.0|cluster@8.0/90} {$cta} b64"
#define CONDITIONAL "{phase_type::conditional@9.3/90} "
#define PRIMARY "phase_type::primary "
#define REPORT "=pred|p/sink =b8? "
#define MULTICAST "{multicast::cluster::32b@9.4/107f} "
#define MASK " u32?multicast::cluster::32b"

constexpr std::string_view kOrderAndScope =
    "release|acquire|relaxed->cta|cluster cta|cluster->release|acquire|relaxed multicast::cluster::32b!$cta";

// clang-format off
constexpr auto kRows = std::to_array<Row>({
    {"bar",                 "sync =aligned",            BARRIER THREADS "?"},
    {"bar.cta",             "sync =aligned",            BARRIER THREADS "?",            "7.8"},
    {"barrier",             "sync {aligned}",           BARRIER THREADS "?",            "6.0/30"},
    {"barrier.cta",         "sync {aligned}",           BARRIER THREADS "?",            "7.8/30"},
    {"bar.arrive",          "=aligned",                 BARRIER ARRIVALS,               "2.0/20"},
    {"bar.cta.arrive",      "=aligned",                 BARRIER ARRIVALS,               "7.8/20"},
    {"barrier.arrive",      "{aligned}",                BARRIER ARRIVALS,               "6.0/30"},
    {"barrier.cta.arrive",  "{aligned}",                BARRIER ARRIVALS,               "7.8/30"},
    {"bar.red",             "popc|and|or =aligned u32|pred",  "=T " BARRIER THREADS "? pred", "2.0/20", "popc->u32 u32->popc"},
    {"bar.cta.red",         "popc|and|or =aligned u32|pred",  "=T " BARRIER THREADS "? pred", "7.8/20", "popc->u32 u32->popc"},
    {"barrier.red",         "popc|and|or {aligned} u32|pred", "=T " BARRIER THREADS "? pred", "6.0/30", "popc->u32 u32->popc"},
    {"barrier.cta.red",     "popc|and|or {aligned} u32|pred", "=T " BARRIER THREADS "? pred", "7.8/30", "popc->u32 u32->popc"},
    {"bar.warp",            "sync",                     "u32",                          "6.0/30"},
    {"barrier.cluster.arrive", "{release@8.0|relaxed@8.0} {aligned}", "",               "7.8/90"},
    {"barrier.cluster.wait",   "{acquire@8.0} {aligned}",             "",               "7.8/90"},

    {"membar",       "cta|gl|sys@2.0/20",                                           "", "1.4"},
    {"membar.proxy", "alias",                                                       "", "7.5/60"},
    {"fence",        "{sc|acq_rel|acquire|release} $scope",                         "", "6.0/70"},
    {"fence",        "mbarrier_init release cluster",                               "", "8.0/90"},
    {"fence",        "acquire sync_restrict::shared::cluster cluster",              "", "8.6/90"},
    {"fence",        "release sync_restrict::shared::cta cluster",                  "", "8.6/90"},
    {"fence",        "alias sync_restrict::read release sys",                       "", "9.5/90"},
    {"fence.proxy",  "alias acquire|release sys",                                   "", "9.4/90"},
    {"fence.proxy",  "fabric::fabric|fabric::generic|generic::fabric alias acquire|release|acq_rel gpu|sys", "", "9.3/100", "gpu->acq_rel"},
    {"fence.proxy",  "alias",                                                       "", "7.5/70"},
    {"fence.proxy",  "async {global|shared::cta|shared::cluster}",                  "", "8.0/90"},
    {"fence.proxy",  "tensormap::generic release $scope",                           "", "8.3/90"},
    {"fence.proxy",  "tensormap::generic acquire $scope",               "[-] #u32:128", "8.3/90"},
    {"fence.proxy",  "async::generic acquire sync_restrict::shared::cluster cluster", "", "8.6/90"},
    {"fence.proxy",  "async::generic release sync_restrict::shared::cta cluster",   "", "8.6/90"},
    {"fence.proxy",  "async::generic release sync_restrict::shared::cluster::read cta|cluster", "", "9.4/90"},

    {"shfl",         "sync up|down|bfly|idx b32",       "=T|p T T T u32",   "6.0/30"},
    {"shfl",         "up|down|bfly|idx b32",            "=T|p T T T",       "3.0/30 until 6.4/70"},
    {"vote",         "sync all|any|uni pred",           "=T pred u32",      "6.0/30"},
    {"vote",         "sync ballot b32",                 "=T pred u32",      "6.0/30"},
    {"vote",         "all|any|uni pred",                "=T pred",          "1.2/12 until 6.4/70"},
    {"vote",         "ballot b32",                      "=T pred",          "2.0/20 until 6.4/70"},
    {"match",        "any sync b32|b64",                "=u32 T u32",       "6.0/70"},
    {"match",        "all sync b32|b64",                "=u32|p/sink T u32", "6.0/70"},
    {"activemask",   "b32",                             "=T",               "6.2/30"},
    {"redux",        "sync add|min|max $int32",         "=u32 u32 u32",     "7.0/80"},
    {"redux",        "sync $bool b32",                  "=u32 u32 u32",     "7.0/80"},
    {"redux",        "sync min|max {abs} {NaN} f32",    "=T T u32",         "8.6/100f"},
    {"elect",        "sync",                            "=u32&p/sink u32",  "8.0/90"},

    {"mbarrier.init",           "{layout::v0@9.3/90|layout::v1@9.3/90} {$cta} b64", "[w] u32", "7.0/80"},
    {"mbarrier.inval",          "{$cta} b64",                       "[w]",          "7.0/80"},
    {"mbarrier.check_layout",   "layout::v0|layout::v1 {$cta} b64", "=pred [r]",    "9.3/90"},
    {"mbarrier.pending_count",  "{layout::v0@9.3/90} b64",          "=u32 u64",     "7.0/80"},
    {"mbarrier.expect_tx|mbarrier.complete_tx", "{relaxed} {cta|cluster} {$shared} " MULTICAST "b64", "[rw] u32" MASK, "8.0/90", kOrderAndScope},
    {"mbarrier.arrive|mbarrier.arrive_drop", ARRIVE "{$cta} " MULTICAST "b64",          "=u64/sink [rw] " COUNT "?@7.8/90" MASK, "7.0/80", kOrderAndScope},
    {"mbarrier.arrive|mbarrier.arrive_drop", ARRIVE "shared::cluster " MULTICAST "b64", "_ [rw] " COUNT "?" MASK, "8.0/90", kOrderAndScope},
    {"mbarrier.arrive|mbarrier.arrive_drop", "noComplete {release@8.0} {cta@8.0} {$cta} b64", "=u64/sink [rw] " COUNT, "7.0/80", kOrderAndScope},
    {"mbarrier.arrive.expect_tx|mbarrier.arrive_drop.expect_tx", ARRIVE "{$cta} " MULTICAST "b64", "=u64/sink [rw] u32" MASK, "8.0/90", kOrderAndScope},
    {"mbarrier.arrive.expect_tx|mbarrier.arrive_drop.expect_tx", ARRIVE "shared::cluster " MULTICAST "b64", "_ [rw] u32" MASK, "8.0/90", kOrderAndScope},
    {"mbarrier.test_wait",          WAIT,               "=pred [r] u64",           "7.0/80", kOrderAndScope},
    {"mbarrier.test_wait.parity",   CONDITIONAL WAIT,   "=pred [r] u32:0..1",      "7.1/80", kOrderAndScope},
    {"mbarrier.try_wait",           WAIT,               "=pred [r] u64 u32?",      "7.8/90", kOrderAndScope},
    {"mbarrier.try_wait.parity",    CONDITIONAL WAIT,   "=pred [r] u32:0..1 u32?", "7.8/90", kOrderAndScope},
    {"mbarrier.test_wait",          PRIMARY WAIT,       REPORT "[r] u64",           "9.3/90", kOrderAndScope},
    {"mbarrier.test_wait.parity",   PRIMARY WAIT,       REPORT "[r] u32:0..1",      "9.3/90", kOrderAndScope},
    {"mbarrier.try_wait",           PRIMARY WAIT,       REPORT "[r] u64 u32?",      "9.3/90", kOrderAndScope},
    {"mbarrier.try_wait.parity",    PRIMARY WAIT,       REPORT "[r] u32:0..1 u32?", "9.3/90", kOrderAndScope},
});
// clang-format on

}  // namespace

Rows synchronization_rows() { return kRows; }

}  // namespace ptxkit::isa
