// Moves, loads, stores, addresses and cache control.
#include <array>

#include "table/row.h"

namespace ptxkit::isa {
namespace {

#define WIDE_ACCESS "{$l1_evict@7.4/70} {$l2_evict@8.8/100} {$hint} {v2|v4|v8@8.8/100} $memory"
#define ACCESS_CONDITIONS                                                                                      \
  "generic@2.0/20 b128&sys@8.4 b128->scalar "                                                                  \
  "v4&$size64@8.8/100 v4&$size64->global|generic v8->$size32 v8->global|generic "                              \
  "$l2_evict->v4|v8 $l2_evict&v4->$size64 "                                                                    \
  "$l1_evict|$l2_evict|$hint|$prefetch|mmio->global|generic "                                                  \
  "relaxed|acquire|release->$scope $scope->relaxed|acquire|release "                                           \
  "relaxed|acquire|release->global|generic|$shared volatile->global|generic|local|$shared volatile&local@9.1 " \
  "volatile|mmio!$l1_evict|$l2_evict|$hint mmio->relaxed|acquire|release mmio&acquire|release@9.3 mmio->sys "  \
  "mmio->scalar mmio!$prefetch "                                                                               \
  "$load_cache|$store_cache!volatile|relaxed|acquire|release|$l1_evict|$l2_evict "
#define ANY_SPACE "global|local|$shared|const@3.1|param@7.7/70|param::entry@8.3/70"

// clang-format off
constexpr auto kRows = std::to_array<Row>({
    {"mov", does::kMove,   "pred|$scalar|b128@8.3/70",     "=T T/sreg/var/func"},
    {"mov", does::kSelect, "v2|v4 $scalar",                "=T*v T*v/sreg",        "", "v4!$size64"},
    {"mov", does::kSelect, "$bits|b128@8.3/70",            "=T half*2/sreg"},
    {"mov", does::kSelect, "b32|b64|b128@8.3/70",          "=T quarter*4/sreg"},
    {"mov", does::kSelect, "$bits|b128@8.3/70",            "=half*2 T"},
    {"mov", does::kSelect, "b32|b64|b128@8.3/70",          "=quarter*4 T"},

    {"ld",  does::kLoad,  "{weak@6.0/70|volatile@1.1|relaxed@6.0/70|acquire@6.0/70} {mmio@8.2/70} {$scope} "
            "{global|const|local|param|param::entry@8.3|param::func@8.3|$shared} {nc@3.1/32} {$load_cache@2.0/20} "
            "{$prefetch} " WIDE_ACCESS,
            "=T*v/wider [r]/unified" CACHE_POLICY, "",
            ACCESS_CONDITIONS "nc->global nc!weak|volatile|relaxed|acquire|lu|cv"},
    {"ld",  does::kLoad,  "{global} {nc} proxy::readonly {v2|v4|v8@/100} b8|u8|s8|$scalar", "=T*v/wider [r]/unified", "9.4/90",
            "nc->global v8->$size32 v4&$size64@/100"},
    {"st",  does::kStore, "{weak@6.0/70|volatile@1.1|relaxed@6.0/70|release@6.0/70} {mmio@8.2/70} {$scope} "
            "{global|local|param|param::func@8.3|$shared} {$store_cache@2.0/20} " WIDE_ACCESS,
            "[w] T*v/value/wider" CACHE_POLICY, "", ACCESS_CONDITIONS},
    {"ldu", does::kLoad,  "{global} {v2|v4} $memory",     "=T*v/wider [r]",       "2.0/20", "v4!$size64 b128->scalar"},
    {"st.bulk", does::kStore, "{weak} {shared::cta}",     "[w] u64:0..16777216%8/bytes #u64:0", "8.6/100"},
    {"st.bulk", does::kStore, "{weak} {shared::cta}",     "[w] u32/bytes/reg #u64:0",   "9.0/100"},

    {"cvta",                     ANY_SPACE " u64",        "=T T/var",             "2.0/20"},
    {"cvta.to",                  ANY_SPACE " u64",        "=T T",                 "2.0/20"},
    {"isspacep",   does::kQuery, ANY_SPACE,               "=pred u32/wider",        "2.0/20"},
    {"mapa",       does::kQuery, "{shared::cluster} $address", "=T T/var u32",    "7.8/90"},
    {"getctarank", does::kQuery, "{shared::cluster} $address", "=u32 T/var",      "7.8/90"},

    {"prefetch",      does::kHint,  "{global|local} L1|L2",                   "[-]",          "2.0/20"},
    {"prefetch",      does::kHint,  "{global} L2::evict_last|L2::evict_normal", "[-]",        "7.4/80"},
    {"prefetch",      does::kHint,  "{const|param} tensormap",                "[-]/widened",  "8.0/90"},
    {"prefetch",      does::kHint,  "{global} L1::32B valid_addr",            "[-]",          "9.4/90"},
    {"prefetchu",     does::kHint,  "L1",                                     "[-]",          "2.0/20"},
    {"applypriority", does::kHint,  "{global} L2::evict_normal",              "[-] #u32:128/bytes", "7.4/80"},
    {"discard",       does::kStore, "{global} L2",                            "[w] #u32:128/bytes", "7.4/80"},
    {"createpolicy.range", does::kQuery, "{global} $l2_evict|L2::evict_unchanged {L2::evict_first|L2::evict_unchanged} b64",
                                                                              "=u64 [-] u32 u32", "7.4/80"},
    {"createpolicy.range", does::kQuery, "fabric {global} $l2_evict|L2::evict_unchanged {L2::evict_first|L2::evict_unchanged} b64",
                                                                              "=u64 [fabric] u32 u32", "9.4/100"},
    {"createpolicy.fractional", does::kQuery, "$l2_evict|L2::evict_unchanged {L2::evict_first|L2::evict_unchanged} b64",
                                                                              "=u64 f32?",     "7.4/80"},
    {"createpolicy.cvt", does::kQuery, "L2 b64",                              "=u64 u64",     "7.4/80"},

    {"alloca",       does::kAllocate, "$address",            "=T T/bytes #u32:1..8388608^/alignment?", "7.3/52"},
    {"stacksave",    does::kQuery,    "$address",            "=T",                   "7.3/52"},
    {"stackrestore", does::kAllocate, "$address",            "T/reg",                "7.3/52"},
});
// clang-format on

}  // namespace

Rows memory_rows() { return kRows; }

}  // namespace ptxkit::isa
