// Atomic operations and reductions, on one GPU and across several.
#include <array>

#include "table/row.h"

namespace ptxkit::isa {
namespace {

#define ATOM \
  "{relaxed@6.0/70|acquire@6.0/70|release@6.0/70|acq_rel@6.0/70} {cta@5.0/60|cluster@7.8/90|gpu@5.0/60|sys@5.0/60} "
#define RED "{relaxed@6.0/70|release@6.0/70} {cta@5.0/60|cluster@7.8/90|gpu@5.0/60|sys@5.0/60} "
#define SCALAR "{global@/11|shared@1.2/12|shared::cta@7.8/30|$cluster} {$hint} {noftz} "
#define VECTOR "{global} {$hint} {noftz} add|min|max v2|v4|v8 f32|$half|$bhalf"
#define NUMBER "b32|b64|$int32|$int64|f32@2.0/20|f64@5.0/60|f16@6.3/70|f16x2@6.2/60|$bhalf@7.8/90"
#define OPERATION_TYPES "$bool->b32|b64 inc|dec->u32 $half|$bhalf->noftz noftz->$half|$bhalf|f32 noftz&f32@9.4/90 "

constexpr std::string_view kScalarConditions = OPERATION_TYPES
    "add!b32|b64|s64 min|max->$int32|$int64 generic@2.0/20 $hint->global|generic "
    "$size64@1.2/12 $size64&shared@2.0/20 $size64&$bool|min|max@3.1/32";
constexpr std::string_view kVectorConditions = "f32->add noftz&f32@9.4 $half|$bhalf->noftz v8->f16|bf16";

#define FP8_LANES "e4m3|e5m2|e4m3x2|e5m2x2|e4m3x4|e5m2x4"
#define MULTIMEM_TYPE "{v2|v4|v8} b32|b64|$int32|$int64|$half|$bhalf|f32|f64"
#define MULTIMEM_CONDITIONS                                                                            \
  "relaxed|acquire|release->$scope $scope->relaxed|acquire|release b32|b64|$int32|$int64|f64->scalar " \
  "f16|bf16|e4m3x2|e5m2x2!scalar e4m3|e5m2->v4|v8 v8!f32|f16x2|bf16x2|e4m3x4|e5m2x4 " FP8_LANES        \
  "@8.6/100f,110f,120a,121a "
#define MULTIMEM_OPERATIONS "$bool->b32|b64 b32|b64->$bool add!s64 f32|f64->add "

// clang-format off
constexpr auto kRows = std::to_array<Row>({
    {"atom", does::kAtomic, ATOM SCALAR "$reduce " NUMBER,     "=T/sink [rw] T/value" CACHE_POLICY, "1.1", kScalarConditions},
    {"red",  does::kAtomic, RED SCALAR "$reduce " NUMBER,      "[rw] T/value" CACHE_POLICY,         "1.2", kScalarConditions},
    {"atom", does::kAtomic, ATOM "{global|$shared} {$hint} exch b32|b64|b128@8.3/90", "=T/sink [rw] T/value" CACHE_POLICY, "1.1/11",
             "b128&sys@8.4 $hint->global|generic"},
    {"atom", does::kAtomic, ATOM "{global|$shared} cas b16@6.3/70|b32|b64|b128@8.3/90", "=T/sink [rw] T/value T/new", "1.1/11", "b128&sys@8.4"},
    {"atom", does::kAtomic, ATOM VECTOR,                       "=T*v/sink [rw] T*v/value" CACHE_POLICY, "8.1/90", kVectorConditions},
    {"red",  does::kAtomic, RED VECTOR,                        "[rw] T*v/value" CACHE_POLICY,           "8.1/90", kVectorConditions},

    {"red.async", does::kAsyncAtomic, "relaxed cluster {shared::cluster} $complete_tx $reduce b32|$int32|u64", "[rw] T/value [rw]/mbarrier", "8.1/90",
                  "$bool->b32 b32->$bool inc|dec->u32 u64->add"},
    {"red.async", does::kAsyncAtomic, "{mmio} release gpu|sys {global} add $int32|$int64", "[rw] T/value", "8.7/100", "mmio->sys"},
    {"st.async",  does::kAsyncStore,  "{weak|cluster@8.7} {shared::cluster} $complete_tx {v2|v4} $size32|$size64|b128@9.2",
                  "[w] T*v/value [rw]/mbarrier", "8.1/90", "v4!$size64 b128->scalar"},
    {"st.async",  does::kAsyncStore,  "{weak|cluster@8.7} {shared::cluster} $complete_tx $size32|$size64", "[w] T/value", "8.1/90"},
    {"st.async",  does::kAsyncStore,  "{mmio} {release} gpu|sys {global} $size8|$scalar", "[w] T/value", "8.7/100", "mmio->sys mmio->release"},

    {"multimem.ld_reduce", does::kLoad,         "{weak|relaxed|acquire} {$scope} {global} $bool|add|min|max {acc::f32@8.2|acc::f16@8.6} "
                           MULTIMEM_TYPE "|" FP8_LANES, "=T*v [r]", "8.1/90",
                           MULTIMEM_CONDITIONS MULTIMEM_OPERATIONS "acc::f32|acc::f16->add acc::f32->$half|$bhalf acc::f16->" FP8_LANES},
    {"multimem.st.async",  does::kAsyncStore,   "release gpu|sys {global} $size8|$scalar", "[w] T/value/wider", "9.3/100"},
    {"multimem.red.async", does::kAsyncAtomic,  "release gpu|sys {global} add $int32|u64", "[rw] T/value",      "9.3/100"},
    {"multimem.st",  does::kStore,        "{weak|relaxed|release} {$scope} {global} " MULTIMEM_TYPE "|" FP8_LANES, "[w] T*v/value", "8.1/90",
                     MULTIMEM_CONDITIONS},
    {"multimem.red", does::kSystemAtomic, "{relaxed|release} {$scope} {global} $bool|add|min|max " MULTIMEM_TYPE, "[rw] T*v/value", "8.1/90",
                     MULTIMEM_CONDITIONS MULTIMEM_OPERATIONS "$half|$bhalf->add"},
});
// clang-format on

}  // namespace

Rows atomic_rows() { return kRows; }

}  // namespace ptxkit::isa
