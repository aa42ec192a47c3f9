// PTX's types and state spaces, which both declarations and instructions name.
#pragma once

#include <array>
#include <cstdint>
#include <string_view>

namespace ptxkit {

enum class TypeClass : std::uint8_t {
  None,
  Predicate,
  Bits,
  Unsigned,
  Signed,
  Float,
  Format,  ///< Named only by instructions; such values live in bit-typed registers.
  Opaque,
};

// clang-format off
//  enumerator  spelling      bits  class
#define PTXKIT_TYPES(X)                        \
  X(None,       "",           0,    None)      \
  X(Pred,       "pred",       1,    Predicate) \
  X(B8,         "b8",         8,    Bits)      \
  X(B16,        "b16",        16,   Bits)      \
  X(B32,        "b32",        32,   Bits)      \
  X(B64,        "b64",        64,   Bits)      \
  X(B128,       "b128",       128,  Bits)      \
  X(U8,         "u8",         8,    Unsigned)  \
  X(U16,        "u16",        16,   Unsigned)  \
  X(U32,        "u32",        32,   Unsigned)  \
  X(U64,        "u64",        64,   Unsigned)  \
  X(S8,         "s8",         8,    Signed)    \
  X(S16,        "s16",        16,   Signed)    \
  X(S32,        "s32",        32,   Signed)    \
  X(S64,        "s64",        64,   Signed)    \
  X(F16,        "f16",        16,   Float)     \
  X(F16x2,      "f16x2",      32,   Float)     \
  X(F32,        "f32",        32,   Float)     \
  X(F64,        "f64",        64,   Float)     \
  X(BF16,       "bf16",       16,   Format)    \
  X(BF16x2,     "bf16x2",     32,   Format)    \
  X(TF32,       "tf32",       32,   Format)    \
  X(F32x2,      "f32x2",      64,   Format)    \
  X(U16x2,      "u16x2",      32,   Format)    \
  X(S16x2,      "s16x2",      32,   Format)    \
  X(U8x4,       "u8x4",       32,   Format)    \
  X(S8x4,       "s8x4",       32,   Format)    \
  X(E4M3,       "e4m3",       8,    Format)    \
  X(E5M2,       "e5m2",       8,    Format)    \
  X(E3M2,       "e3m2",       8,    Format)    \
  X(E2M3,       "e2m3",       8,    Format)    \
  X(E2M1,       "e2m1",       4,    Format)    \
  X(UE8M0,      "ue8m0",      8,    Format)    \
  X(UE4M3,      "ue4m3",      8,    Format)    \
  X(E4M3x2,     "e4m3x2",     16,   Format)    \
  X(E5M2x2,     "e5m2x2",     16,   Format)    \
  X(E3M2x2,     "e3m2x2",     16,   Format)    \
  X(E2M3x2,     "e2m3x2",     16,   Format)    \
  X(E2M1x2,     "e2m1x2",     8,    Format)    \
  X(UE8M0x2,    "ue8m0x2",    16,   Format)    \
  X(UE5M3x2,    "ue5m3x2",    16,   Format)    \
  X(S2F6x2,     "s2f6x2",     16,   Format)    \
  X(E4M3x4,     "e4m3x4",     32,   Format)    \
  X(E5M2x4,     "e5m2x4",     32,   Format)    \
  X(E3M2x4,     "e3m2x4",     32,   Format)    \
  X(E2M3x4,     "e2m3x4",     32,   Format)    \
  X(E2M1x4,     "e2m1x4",     16,   Format)    \
  X(E2M1P4x4,   "e2m1p4x4",   32,   Format)    \
  X(UE8M0x4,    "ue8m0x4",    32,   Format)    \
  X(B1,         "b1",         1,    Format)    \
  X(B2,         "b2",         2,    Format)    \
  X(B4,         "b4",         4,    Format)    \
  X(U2,         "u2",         2,    Format)    \
  X(S2,         "s2",         2,    Format)    \
  X(U4,         "u4",         4,    Format)    \
  X(S4,         "s4",         4,    Format)    \
  X(TexRef,     "texref",     64,   Opaque)    \
  X(SamplerRef, "samplerref", 64,   Opaque)    \
  X(SurfRef,    "surfref",    64,   Opaque)
// clang-format on

enum class Type : std::uint8_t {
#define PTXKIT_ENUMERATOR(name, spelling, bits, type_class) name,
  PTXKIT_TYPES(PTXKIT_ENUMERATOR)
#undef PTXKIT_ENUMERATOR
};

struct TypeInfo {
  std::string_view spelling;
  std::uint8_t bits;
  TypeClass type_class;
};

#define PTXKIT_INFO(name, spelling, bits, type_class) TypeInfo{spelling, bits, TypeClass::type_class},
inline constexpr std::array kTypeInfo{PTXKIT_TYPES(PTXKIT_INFO)};
#undef PTXKIT_INFO

constexpr std::string_view name_of(Type type) { return kTypeInfo[static_cast<std::size_t>(type)].spelling; }
constexpr unsigned bits_of(Type type) { return kTypeInfo[static_cast<std::size_t>(type)].bits; }
constexpr unsigned bytes_of(Type type) { return (bits_of(type) + 7) / 8; }
constexpr TypeClass class_of(Type type) { return kTypeInfo[static_cast<std::size_t>(type)].type_class; }
constexpr bool is_integer(Type type) {
  return class_of(type) == TypeClass::Signed || class_of(type) == TypeClass::Unsigned;
}
constexpr bool is_integer_or_bits(Type type) { return is_integer(type) || class_of(type) == TypeClass::Bits; }

/// The type with this spelling (no dot), or None.
Type type_named(std::string_view spelling);

enum class Space : std::uint8_t { Generic, Reg, Global, Const, Shared, Local, Param, Tex };

std::string_view name_of(Space space);

/// The space with this spelling (no dot), or Generic.
Space space_named(std::string_view spelling);

}  // namespace ptxkit
