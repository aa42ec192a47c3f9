// Integer arithmetic, carry chains, logic and bit manipulation.
#include <array>

#include "table/row.h"

namespace ptxkit::isa {
namespace {

// clang-format off
constexpr auto kRows = std::to_array<Row>({
    {"add|sub",                           "{sat} $int",                   "=T T T",           "",         "sat->s32"},
    {"add",                               "u16x2|s16x2",                  "=T T T",           "8.0/90"},
    {"add",                               "sat u32|u16x2|s16x2",          "=T T T",           "9.2/107f,120f"},
    {"add|sub",                           "{sat} u8x4|s8x4",              "=T T T",           "9.2/107f,120f"},
    {"mul.lo|mul.hi",                     "$int",                         "=T T T"},
    {"mul.wide",                          "u16|s16|$int32",               "=wide T T"},
    {"mad.lo",                            "$int",                         "=T T T T"},
    {"mad.hi",                            "{sat} $int",                   "=T T T T",         "",         "sat->s32"},
    {"mad.wide",                          "u16|s16|$int32",               "=wide T T wide"},
    {"mul24.lo|mul24.hi",                 "$int32",                       "=T T T"},
    {"mad24.lo",                          "$int32",                       "=T T T T"},
    {"mad24.hi",                          "{sat} $int32",                 "=T T T T",         "",         "sat->s32"},
    {"clmad",                             "lo|hi $int64",                 "=T T T T",         "9.3/80"},
    {"sad",                               "$int",                         "=T T T T"},
    {"div|rem",           does::kRoutine, "$int",                         "=T T T"},
    {"abs",                               "$signed",                      "=T T"},
    {"neg",                               "$signed|s8x4@9.2/107f,120f",        "=T T"},
    {"min|max",                           "{relu@8.0/90} $int|u16x2@8.0/90|s16x2@8.0/90|u8x4@9.2/107f,120f|s8x4@9.2/107f,120f",
                                                                          "=T T T",           "",         "relu->s32|s16x2|s8x4"},
    {"dp4a|dp2a.lo|dp2a.hi",                 "$int32 $int32",             "=u32 T U u32",     "5.0/61"},

    {"add|sub",                         "cc $int32|$int64@4.3/20",      "=T T T",           "1.2"},
    {"addc|subc",         does::kCarry, "{cc} $int32|$int64@4.3/20",    "=T T T",           "1.2"},
    {"mad.lo|mad.hi",                   "cc $int32|$int64@4.3",         "=T T T T",         "3.0/20"},
    {"madc.lo|madc.hi",   does::kCarry, "{cc} $int32|$int64@4.3",       "=T T T T",         "3.0/20"},

    {"and|or",            does::kMask, "pred|$bits",                   "=T T T"},
    {"xor",                            "pred|$bits",                   "=T T T"},
    {"not",                            "pred|$bits",                   "=T T"},
    {"cnot",                           "$bits",                        "=T T"},
    {"lop3",              does::kMask, "b32",                          "=T T T T #u32", "4.3/50"},
    {"lop3",              does::kMask, "and|or b32",                   "=T&p/sink T T T #u32 pred/predicate", "8.2/70"},
    {"shl",                            "$bits",                        "=T T u32"},
    {"shr",                            "$bits|$int",                   "=T T u32"},
    {"shf.l|shf.r",       does::kMask, "clamp|wrap b32",               "=T T T u32",       "3.1/32"},
    {"popc|clz",                       "b32|b64",                      "=u32 T",           "2.0/20"},
    {"bfind",                          "{shiftamt} $int32|$int64",     "=u32 T",           "2.0/20"},
    {"fns",                            "b32",                          "=T T T T",         "6.0/30"},
    {"brev",                           "b32|b64",                      "=T T",             "2.0/20"},
    {"bfe",                            "$int32|$int64",                "=T T u32:0..255 u32:0..255",   "2.0/20"},
    {"bfi",               does::kMask, "b32|b64",                      "=T T T u32:0..255 u32:0..255", "2.0/20"},
    {"szext",                          "clamp|wrap $int32",            "=T T u32",         "7.6/70"},
    {"bmsk",                           "clamp|wrap b32",               "=u32 u32 u32",     "7.6/70"},
    {"prmt",              does::kMask, "b32 {f4e|b4e|rc8|ecl|ecr|rc16}", "=T T T T",       "2.0/20"},
});
// clang-format on

}  // namespace

Rows integer_rows() { return kRows; }

}  // namespace ptxkit::isa
