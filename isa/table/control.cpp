// Control flow and miscellany. The operands of a call depend on its callee, so check/calls.cpp reads them.
#include <array>

#include "table/row.h"

namespace ptxkit::isa {
namespace {

// clang-format off
constexpr auto kRows = std::to_array<Row>({
    {"bra",            does::kBranch,          "{uni}",                     "label"},
    {"brx.idx",        does::kBranch,          "{uni}",                     "u32 targets",  "6.0/30"},
    {"call",           does::kCall,            "{uni}",                     ""},
    {"ret",            does::kReturn,          "{uni}",                     ""},
    {"exit|trap",      does::kExit,            "",                          ""},
    {"brkpt",          does::kHint,            "",                          "",             "/11"},
    {"nanosleep",      does::kHint,            "u32",                       "u32",          "6.3/70"},
    {"pmevent",        does::kHint,            "",                          "#u32:0..15",   "1.4"},
    {"pmevent.mask",   does::kHint,            "",                          "#u32:0..65535", "3.0/20"},
    {"trace.mark",     does::kHint,            "{cond} {b32|b64}",          "#u32:0..4095 pred?cond T?b32|b64", "9.5/107f"},
    {"griddepcontrol", does::kStartNextGrid,   "launch_dependents", "", "7.8/90"},
    {"griddepcontrol", does::kWaitForGrid,     "wait", "", "7.8/90"},
    {"setmaxnreg.inc", does::kAllocateInGroup, "sync aligned =inc u32", "#T:24..256%8/count", "8.0/90a,100f,110f,120f"},
    {"setmaxnreg.dec", does::kAllocateInGroup, "sync aligned =dec u32", "#T:24..256%8/count", "8.0/90a,100f,110f,120f"},

    {"clusterlaunchcontrol.try_cancel.async",
     does::kCancelCluster, "{shared::cta} $complete_tx {multicast::cluster::all@" BLACKWELL_GPUS "} b128", "[w]:16 [rw]/mbarrier", "8.6/100"},
    {"clusterlaunchcontrol.query_cancel", "is_canceled pred b128",          "=T U",     "8.6/100"},
    {"clusterlaunchcontrol.query_cancel", "get_first_ctaid v4 b32 b128",    "=T*v U",   "8.6/100"},
    {"clusterlaunchcontrol.query_cancel", "get_first_ctaid::x|get_first_ctaid::y|get_first_ctaid::z b32 b128",
                                                                            "=T U",     "8.6/100"},
});
// clang-format on

}  // namespace

Rows control_rows() { return kRows; }

}  // namespace ptxkit::isa
