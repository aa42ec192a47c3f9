// Comparison and selection.
#include <array>

#include "table/row.h"

namespace ptxkit::isa {
namespace {

// Which comparisons a type has, and where .ftz makes sense, both go by the type of the sources.
std::string check_comparison(Signature& signature) {
  const Type source = signature.types[signature.op == Op::Set ? 1 : 0];
  const TypeClass kind = class_of(source);
  if (kind == TypeClass::Bits && !has_word(signature, "$equality")) {
    return "bit types can only be compared with .eq and .ne; use an integer or floating-point type";
  }
  if (kind != TypeClass::Unsigned && has_word(signature, "$unsigned_order")) {
    return ".lo, .ls, .hi and .hs compare unsigned integers; use .lt, .le, .gt or .ge";
  }
  if (is_integer(source) && has_word(signature, "$unordered")) {
    return "unordered comparisons, .num and .nan are for floating-point types";
  }
  if (signature.has(Mod::Ftz) && (kind != TypeClass::Float || source == Type::F64)) {
    return ".ftz needs sources of type .f32, .f16 or .f16x2";
  }
  signature.effects.may_drop_input = signature.op == Op::Setp && has_word(signature, "$bool");
  return {};
}

constexpr std::string_view kSet = "=T U U pred?$bool";

// clang-format off
constexpr auto kRows = std::to_array<Row>({
    {"setp",                "$compare {$bool} {ftz} $scalar",                  "=pred|p/sink T T pred?$bool", "", "", check_comparison},
    {"setp",                "$compare {$bool} {ftz} f16|bf16@7.8/90",          "=pred/sink T T pred?$bool",   "4.2/53", "", check_comparison},
    {"setp",                "$compare {$bool} {ftz} f16x2|bf16x2@7.8/90",      "=pred&p/sink T T pred?$bool", "4.2/53", "", check_comparison},
    {"set",                 "$compare {$bool} {ftz} $int32|f32 $scalar",       kSet, "",       "", check_comparison},
    {"set",                 "$compare {$bool} {ftz} f16 $scalar|f16",          kSet, "4.2/53", "", check_comparison},
    {"set",                 "$compare {$bool} {ftz} u16|s16|$int32 f16",       kSet, "6.5/53", "", check_comparison},
    {"set",                 "$compare {$bool} {ftz} f16x2|$int32@6.5 f16x2",   kSet, "4.2/53", "", check_comparison},
    {"set",                 "$compare {$bool} bf16 $scalar|f16|bf16",          "=b16 U U pred:0|1?$bool", "7.8/90", "", check_comparison},
    {"set",                 "$compare {$bool} u16|s16|$int32 bf16",            kSet, "7.8/90", "", check_comparison},
    {"set",                 "$compare {$bool} bf16x2|$int32 bf16x2",           kSet, "7.8/90", "", check_comparison},
    {"set",                 "$equality|$order|$unsigned_order u8x4|s8x4|u16x2|s16x2", "=T T T", "9.4/107f", "$unsigned_order->u8x4|u16x2"},
    {"selp", does::kSelect, "$scalar",                                         "=T T T pred"},
    {"slct", does::kSelect, "$scalar s32",                                     "=T T T U"},
    {"slct", does::kSelect, "{ftz} $scalar f32",                               "=T T T U"},
});
// clang-format on

}  // namespace

Rows compare_rows() { return kRows; }

}  // namespace ptxkit::isa
