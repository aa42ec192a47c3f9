// Conversions between number formats.
#include <fmt/format.h>

#include <array>

#include "table/row.h"

namespace ptxkit::isa {
namespace {

bool holds_every_value(Type to, Type from) {
  if (class_of(to) == class_of(from)) return bits_of(to) >= bits_of(from);
  return class_of(to) == TypeClass::Signed && bits_of(to) > bits_of(from);
}

// A conversion needs a rounding mode exactly when it can be inexact, and an integer one when its result is whole.
std::string check_conversion(Signature& signature) {
  const Type to = signature.types[0];
  const Type from = signature.types[1];
  const bool rounds = has_word(signature, "$round");
  const bool rounds_to_integer = has_word(signature, "$round_int");
  const std::string what = fmt::format("converting .{} to .{}", name_of(from), name_of(to));
  const bool is_between_halves = to != from && bits_of(to) == 16 && bits_of(from) == 16;

  if (is_integer(to) && is_integer(from)) {
    if (rounds || rounds_to_integer) return what + " takes no rounding modifier";
    if (signature.has(Mod::Sat) && holds_every_value(to, from)) return what + " cannot overflow, so it takes no .sat";
    signature.operands[1].flags |= OperandRule::kSpecial;
  } else if (is_integer(to)) {
    if (!rounds_to_integer) return what + " needs .rni, .rzi, .rmi or .rpi";
  } else if (is_integer(from) || bits_of(to) < bits_of(from)) {
    if (!rounds) return what + " needs .rn, .rz, .rm or .rp";
  } else if (to == from) {
    if (rounds) return what + " can only round to an integer: .rni, .rzi, .rmi or .rpi";
  } else if (rounds_to_integer || (rounds && !is_between_halves && from != Type::BF16)) {
    return what + " is exact, so it takes no rounding modifier";
  }
  return {};
}

#define NARROW "e2m1x2|e2m3x2|e3m2x2"
#define PZO "{pzo@9.4/107f} "
#define SCALED_ONCE "{scaled::n1::ue8m0}"
#define ONE_SCALE " b8/reg?scaled::n1::ue8m0"
#define SCALED "{scaled::n2::ue8m0}"
#define SCALE " b16/reg?scaled::n2::ue8m0"
// Plain rounding to nearest has rows of its own, for more targets.
constexpr std::string_view kBeyondNearest = "rn->pzo|scaled::n1::ue8m0";
constexpr std::string_view kFp8Gate = "7.8/90;8.1/89";
constexpr std::string_view kFixedPointGate = "9.1/100a,103a,107a,110a,120a,121a";

// clang-format off
constexpr auto kRows = std::to_array<Row>({
    {"cvt",              "{$round|$round_int} {ftz} {sat} $any_int|f16|$float $any_int|f16|$float", "=T/wider U/wider", "",
     "ftz->f32", check_conversion},
    {"cvt",              "{$round|$round_int} bf16 $any_int|f16|bf16|f64",       "=T U",     "7.8/90", "", check_conversion},
    {"cvt",              "{$round|$round_int} $any_int|f16|f64 bf16",            "=T U",     "7.8/90", "", check_conversion},
    {"cvt",              "{$round} {ftz@7.8/90} f32 bf16",                       "=T U",     "7.1/80"},
    {"cvt",              "$round {ftz} " PZO "bf16 f32",                         "=T U",     "7.0/80"},
    {"cvt",              "rn|rz {relu} {satfinite@8.1} " PZO "f16 f32",                 "=T/wider U/wider", "7.0/80"},
    {"cvt",              "rn|rz {relu} {satfinite@8.1} " PZO "bf16 f32",                "=T U",     "7.0/80"},
    {"cvt", does::kMask, "rn|rz {relu} {satfinite@8.1} " PZO "f16x2 f32",               "=T/wider U/wider U/wider", "7.0/80"},
    {"cvt", does::kMask, "rn|rz {relu} {satfinite@8.1} " PZO "bf16x2 f32",              "=T U U",   "7.0/80"},
    {"cvt", does::kMask, "rs {relu} {satfinite} f16x2|bf16x2 f32",               "=T U U b32/reg", "8.7/100a,103a,107a"},
    {"cvt",              "rna {satfinite@8.1} tf32 f32",                         "=T U",     "7.0/80"},
    {"cvt",              "rn|rz {relu} {satfinite@8.6/100} " PZO "tf32 f32",            "=T U",     "7.8/90"},

    {"cvt", does::kMask, "rn satfinite {relu} e4m3x2|e5m2x2 f32",                "=T U U",   kFp8Gate},
    {"cvt",              "rn satfinite {relu} e4m3x2|e5m2x2 f16x2",              "=T U",     kFp8Gate},
    {"cvt",              "rn {relu} f16x2 e4m3x2|e5m2x2",                        "=T U",     kFp8Gate},
    {"cvt", does::kMask, "rn satfinite {relu} " NARROW " f32",                   "=T U U",   "8.6" BLACKWELL_GPUS},
    {"cvt",              "rn {relu} f16x2 " NARROW,                              "=T U",     "8.6" BLACKWELL_GPUS},
    {"cvt",              "rn satfinite {relu} e4m3x2|e5m2x2 bf16x2",             "=T U",     "9.1" BLACKWELL_GPUS},
    {"cvt",              "rn satfinite {relu} " NARROW " f16x2|bf16x2",          "=T U",     "9.1" BLACKWELL_GPUS},
    {"cvt",              "rn {relu} {satfinite} " SCALED " bf16x2 e4m3x2|e5m2x2|" NARROW, "=T U" SCALE, "9.2" BLACKWELL_GPUS},
    {"cvt", does::kMask, "rn|rz satfinite {relu} {pzo} " SCALED_ONCE " e4m3x2|e5m2x2|" NARROW " f32",          "=T U U" ONE_SCALE, "9.4/107f", kBeyondNearest},
    {"cvt",              "rn|rz satfinite {relu} {pzo} " SCALED_ONCE " e4m3x2|e5m2x2|" NARROW " f16x2|bf16x2", "=T U" ONE_SCALE,   "9.4/107f", kBeyondNearest},
    {"cvt", does::kMask, "rn|rz|rp {satfinite} " SCALED_ONCE " ue5m3x2 f32",          "=T U U" ONE_SCALE, "9.4/107f", "rp!scaled::n1::ue8m0"},
    {"cvt",              "rn|rz|rp {satfinite} " SCALED_ONCE " ue5m3x2 f16x2|bf16x2", "=T U" ONE_SCALE,   "9.4/107f", "rp!scaled::n1::ue8m0"},
    {"cvt",              "rn f16x2 ue5m3x2",                                     "=T U",     "9.4/107f"},
    {"cvt",              "rn {satfinite} " SCALED " bf16x2 ue5m3x2",             "=T U" SCALE, "9.4/107f"},
    {"cvt", does::kMask, "rs satfinite {relu} e4m3x4|e5m2x4|e2m1x4|e2m3x4|e3m2x4 f32", "=T U*4 b32/reg", "8.7/100a,103a,107a"},
    {"cvt", does::kMask, "rz|rp {satfinite} ue8m0x2 f32",                        "=T U U",   "8.6" BLACKWELL_GPUS},
    {"cvt",              "rz|rp {satfinite} ue8m0x2 bf16x2",                     "=T b32/reg",    "8.6" BLACKWELL_GPUS},
    {"cvt",              "rn bf16x2 ue8m0x2",                                    "=b32 U",   "8.6" BLACKWELL_GPUS},
    {"cvt", does::kMask, "rn|rz@9.4/107a satfinite {relu} " SCALED " s2f6x2 f32",            "=T U U" SCALE, kFixedPointGate},
    {"cvt",              "rn|rz@9.4/107a satfinite {relu} " SCALED " s2f6x2 bf16x2",         "=T U" SCALE,   kFixedPointGate},
    {"cvt",              "rn {satfinite} {relu} " SCALED " bf16x2 s2f6x2",       "=T U" SCALE,   kFixedPointGate},

    {"cvt.pack", does::kMask, "sat u16|s16 s32",                                 "=u32/wider U/wider U/wider", "6.5/72"},
    {"cvt.pack", does::kMask, "sat u8|s8|u4@/75|s4@/75|u2@/75|s2@/75 s32 b32",   "=u32/wider U/wider U/wider V/wider", "6.5/72"},
});
// clang-format on

}  // namespace

Rows convert_rows() { return kRows; }

}  // namespace ptxkit::isa
