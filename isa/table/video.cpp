// Video instructions: arithmetic on bytes and halves of a register.
#include <array>

#include "table/row.h"

namespace ptxkit::isa {
namespace {

#define SCALAR "vadd|vsub|vabsdiff|vmin|vmax"
#define THREE_TYPES "$int32 $int32 $int32"
#define COMPARE "$int32 $int32 $equality|$order"

constexpr std::string_view kPlain = "=T T/part T/part T?add|min|max";
constexpr std::string_view kMerging = "=T/part T/part T/part T";
constexpr std::string_view kHalves = "=T/half_mask T/halves/reg T/halves/reg T/reg";
constexpr std::string_view kBytes = "=T/byte_mask T/byte_parts/reg T/byte_parts/reg T/reg";

// clang-format off
constexpr auto kRows = std::to_array<Row>({
    {SCALAR,        THREE_TYPES " {sat} {add|min|max}",                 kPlain,     "2.0/20"},
    {SCALAR,        THREE_TYPES " {sat}",                               kMerging,   "2.0/20"},
    {"vshl|vshr",   "$int32 $int32 u32 {sat} clamp|wrap {add|min|max}", kPlain,     "2.0/20"},
    {"vshl|vshr",   "$int32 $int32 u32 {sat} clamp|wrap",               kMerging,   "2.0/20"},
    {"vset",        COMPARE " {add|min|max}",                           kPlain,     "2.0/20"},
    {"vset",        COMPARE,                                            kMerging,   "2.0/20"},
    {"vmad",        THREE_TYPES " {sat} {shr7|shr15}",      "=T T/part/minus T/part/minus T/minus", "2.0/20"},
    {"vmad",        THREE_TYPES " po {sat} {shr7|shr15}",   "=T T/part T/part T",                   "2.0/20"},

    {"vadd2|vsub2|vavrg2|vabsdiff2|vmin2|vmax2", THREE_TYPES " {sat|add}", kHalves, "3.0/30"},
    {"vset2",                                    COMPARE " {add}",         kHalves, "3.0/30"},
    {"vadd4|vsub4|vavrg4|vabsdiff4|vmin4|vmax4", THREE_TYPES " {sat|add}", kBytes,  "3.0/30"},
    {"vset4",                                    COMPARE " {add}",         kBytes,  "3.0/30"},
});
// clang-format on

}  // namespace

Rows video_rows() { return kRows; }

}  // namespace ptxkit::isa
