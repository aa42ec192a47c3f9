// Textures and surfaces.
#include <array>

#include "table/row.h"

namespace ptxkit::isa {
namespace {

// Vectors of coordinates, offsets and gradients have one, two or four elements, whatever of them is used.
std::string size_coordinates(Signature& signature) {
  if (has_word(signature, "cube|acube") && signature.types[1] != Type::F32) return "a cube map needs .f32 coordinates";
  if (has_word(signature, "2dms|a2dms") && signature.types[1] != Type::S32)
    return "a multi-sample texture needs .s32 coordinates";
  const int spatial = has_word(signature, "1d|a1d") ? 1 : has_word(signature, "3d|cube|acube") ? 4 : 2;
  const int all = has_word(signature, "1d") ? 1 : has_word(signature, "2d|a1d") ? 2 : 4;
  for (OperandRule& rule : signature.operands) {
    if (rule.shape == OperandShape::Texture || rule.shape == OperandShape::Surface) {
      rule.type = rule.shape == OperandShape::Texture ? signature.types[1] : Type::S32;
      rule.count = all;
      rule.max_count = 4;
      if (has_word(signature, "a1d|a2d|acube|a2dms")) rule.flags |= OperandRule::kIndexFirst;
    } else if (rule.count == 0) {
      if (rule.type == Type::S32 && has_word(signature, "cube|acube")) return "a cube map takes no offsets";
      rule.count = spatial;
    } else if (rule.type == Type::F32 && !rule.gate.empty()) {
      if (signature.types[1] != Type::F32 || has_word(signature, "3d"))
        return "only 1d, 2d and cube textures with .f32 coordinates take a depth to compare with";
    }
  }
  return {};
}

#define GEOMETRY "1d|2d|3d|a1d@2.3|a2d@2.3|cube@3.0|acube@3.0/20"
#define TEXEL " v2|v4 $int32|f32|$half@4.2/53 s32|f32"
#define FETCH "=T*v|p [texture] "
#define OFFSET_AND_DEPTH "s32*n/bare?@4.3/30 f32?@4.3/30"
#define SURFACE "1d|2d|3d@3.0/20|a1d@3.0/20|a2d@3.0/20 {v2|v4} b8|$bits $clamp"
#define SIZES "width|height|depth"
#define FORMAT "channel_data_type@2.1|channel_order@2.1|array_size@4.1"

constexpr std::string_view kTexel = "v2->f16x2 f16x2->v2";

// clang-format off
constexpr auto kRows = std::to_array<Row>({
    {"tex",       does::kTextureLoad, GEOMETRY "|2dms@3.2/30|a2dms@3.2/30" TEXEL, FETCH OFFSET_AND_DEPTH, "",       kTexel, size_coordinates},
    {"tex.base",  does::kTextureLoad, GEOMETRY "|2dms@3.2/30|a2dms@3.2/30" TEXEL, FETCH OFFSET_AND_DEPTH, "3.1/20", kTexel, size_coordinates},
    {"tex.level", does::kTextureLoad, GEOMETRY TEXEL, FETCH "U " OFFSET_AND_DEPTH,           "3.1/20", kTexel, size_coordinates},
    {"tex.grad",  does::kTextureLoad, GEOMETRY TEXEL, FETCH "f32*n f32*n " OFFSET_AND_DEPTH, "3.1/20", kTexel, size_coordinates},
    {"tld4",      does::kTextureLoad, "r|g|b|a 2d|a2d@4.3/30|cube@4.3/30|acube@4.3/30 v4 $int32|f32 f32", FETCH OFFSET_AND_DEPTH, "2.2/20", "",
                  size_coordinates},
    {"txq",       does::kQuery,       SIZES "|" FORMAT "|normalized_coords|num_mipmap_levels@4.1/20|num_samples@4.1/30|"
                  "force_unnormalized_coords@2.2|filter_mode|addr_mode_0|addr_mode_1|addr_mode_2 b32", "=T [handle]", "1.5"},
    {"txq.level", does::kQuery,       SIZES " b32",                                 "=T [handle] s32",  "4.3/30"},
    {"istypep",   does::kQuery,       "texref|samplerref|surfref",                  "=pred u64/var",    "4.0/30"},

    {"suld.b",    does::kSurfaceLoad,   SURFACE " {ca@2.0/20|cg@2.0/20|cs@2.0/20|cv@2.0/20}", "=T*v/wider [surface]", "1.5", "v4!b64", size_coordinates},
    {"sust.b",    does::kSurfaceStore,  SURFACE " {$store_cache@2.0/20}",             "[surface] T*v/value/wider", "1.5", "v4!b64", size_coordinates},
    {"sust.p",    does::kSurfaceStore,  "1d|2d|3d {v2|v4} b32 $clamp",                "[surface] T*v/value/wider",  "2.0/20", "", size_coordinates},
    {"sured.b",   does::kSurfaceAtomic, "add|min|max|and|or 1d|2d|3d b32|$int32|$int64 $clamp", "[surface] T/value/wider", "2.0/20",
                  "and|or->b32 b32->and|or add!s64 min|max&$int64@8.1/50", size_coordinates},
    {"sured.p",   does::kSurfaceAtomic, "add|min|max|and|or 1d|2d|3d b32|b64@8.1/50 $clamp", "[surface] T/value/wider", "2.0/20", "b64->min|max", size_coordinates},
    {"suq",       does::kQuery,         SIZES "|" FORMAT "|memory_layout@4.2 b32",    "=T [handle]",      "1.5"},
});
// clang-format on

}  // namespace

Rows texture_rows() { return kRows; }

}  // namespace ptxkit::isa
