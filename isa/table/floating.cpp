// Floating-point arithmetic in single, double, half and mixed precision.
#include <array>

#include "table/row.h"

namespace ptxkit::isa {
namespace {

// clang-format off
constexpr auto kRows = std::to_array<Row>({
    {"add|sub|mul", "{rn|rz|rm@/20|rp@/20} {ftz} {sat} f32",    "=T T T"},
    {"add|sub|mul", "{$round} f64",                             "=T T T"},
    {"add|sub|mul", "{$round} {ftz} f32x2",                     "=T T T",   "8.6/100"},
    {"add|sub|mul", "{rn} {ftz} {sat} $half",                   "=T T T",   "4.2/53"},
    {"add|sub|mul", "{rn} $bhalf",                              "=T T T",   "7.8/90"},
    {"add|sub",     "{$round} {sat} f32 f16",                   "=T U T",   "8.6/100"},
    {"add|sub",     "{$round} {sat} f32 bf16",                  "=T b16 T", "8.6/100"},
    {"add|sub",     "{$round} f32x2 f16x2|bf16x2 f32x2",        "=T U V",   "9.4/107f"},
    {"add|sub",     "{rz} {ftz} f16x2|bf16x2 f32x2 f32x2",      "=T U V",   "9.4/107f", "f16x2->ftz bf16x2!ftz"},
    {"mul",         "rz {ftz} f16x2|bf16x2 f32x2 f32x2",        "=T U V",   "9.4/107f", "f16x2->ftz bf16x2!ftz"},
    {"mul",         "f16x2 f16x2 bf16x2",                       "=T U V",   "9.4/107f"},
    {"mul",         "bf16x2 bf16x2 f16x2",                      "=T U V",   "9.4/107f"},
    {"add|sub",     "{rn} {satfinite} $fp8x4 $fp864x4",         "=T U T",   "9.4/100a,103a"},
    {"mul",         "{rn} {satfinite} $fp8x4 $fp864x4 $fp864x4", "=T U V",  "9.4/100a,103a"},

    {"fma|mad",     "$round {ftz} {sat} f32",                   "=T T T T", "2.0/20"},
    {"fma|mad",     "$round f64",                               "=T T T T", "1.4"},
    {"fma",         "$round {ftz} f32x2",                       "=T T T T", "8.6/100"},
    {"fma",         "rn {ftz} {sat|relu@7.0/80} {oob@8.1/90} $half", "=T T T T", "4.2/53", "oob!ftz"},
    {"fma",         "$round {relu} {oob@8.1/90} $bhalf",        "=T T T T", "7.0/80"},
    {"fma",         "$round {sat} f32 f16",                     "=T U U T", "8.6/100"},
    {"fma",         "$round {sat} f32 bf16",                    "=T b16 b16 T", "8.6/100"},
    {"fma",         "$round f32x2 f16x2|bf16x2 f32x2 f32x2",    "=T U V W", "9.4/107f"},
    {"fma",         "{rn} {satfinite} $fp8x4 $fp864x4 $fp864x4", "=T U V T", "9.4/100a,103a"},
    {"mad",         "{ftz@1.4} {sat} f32",                      "=T T T T", "until 3.2/20"},
    {"mad",         "{$round} f64",                             "=T T T T", "until 1.4"},

    {"div",         does::kRoutine, "approx|$round@/20 {ftz} f32",              "=T T T",   "1.4"},
    {"div.full",                    "{ftz} f32",                                "=T T T",   "1.4"},
    {"div",         does::kRoutine, "rn|rz@/20|rm@/20|rp@/20 f64",              "=T T T",   "1.4"},
    {"div",         does::kRoutine, "$float",                                   "=T T T",   "until 1.4"},
    {"rcp|sqrt",    does::kRoutine, "approx|$round@2.0/20 {ftz} f32",           "=T T",     "1.4"},
    {"rcp",         does::kRoutine, "rn|rz@2.0/20|rm@2.0/20|rp@2.0/20 {ftz} f64",  "=T T",  "1.4"},
    {"sqrt",        does::kRoutine, "rn|rz@2.0/20|rm@2.0/20|rp@2.0/20 f64",     "=T T",     "1.4"},
    {"rcp",                         "approx ftz f64",                           "=T T",     "2.1/20"},
    {"rsqrt",                       "approx {ftz} $float",                      "=T T",     "1.4",      "ftz&f64@4.0/20"},
    {"sqrt|rsqrt",                  "$float",                                   "=T T",     "until 1.4"},
    {"sin|cos|lg2|ex2",                 "approx {ftz} f32",                     "=T T",     "1.4"},
    {"sin|cos",                     "approx ftz 2pi f32",                       "=T T",     "9.5"},
    {"rcp|sin|cos|lg2|ex2",                 "f32",                              "=T T",     "until 1.4"},
    {"ex2",                         "approx $half",                             "=T T",     "7.0/75"},
    {"ex2",                         "approx ftz $bhalf",                        "=T T",     "7.8/90"},
    {"tanh",                        "approx f32|$half|$bhalf@7.8/90",           "=T T",     "7.0/75"},

    {"abs",         "{ftz} $float|$half@6.5/53|$bhalf@7.0/80",  "=T T",     "",         "ftz->f32|$half"},
    {"neg",         "{ftz} $float|$half@6.0/53|$bhalf@7.0/80",  "=T T",     "",         "ftz->f32|$half"},
    {"min|max",     "{ftz} {NaN@7.0/80} {xorsign@7.2/86} {abs} f32|$half@7.0/80|$bhalf@7.0/80",
                                                                "=T T T",   "", "xorsign->abs abs->xorsign ftz!$bhalf"},
    {"min|max",     "{ftz} {NaN} {abs} f32",                    "=T T T T", "8.8/100"},
    {"min|max",     "f64",                                      "=T T T"},
    {"copysign",    "$float",                                   "=T T T",   "2.0/20"},
    {"testp",       "{finite|infinite|number|notanumber|normal|subnormal} $float", "=pred T", "2.0/20"},
});
// clang-format on

}  // namespace

Rows floating_rows() { return kRows; }

}  // namespace ptxkit::isa
