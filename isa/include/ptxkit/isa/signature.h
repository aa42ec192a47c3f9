// A decoded mnemonic: what the table says about `ld.global.v4.f32`. All uses in a module share one.
#pragma once

#include <array>
#include <bitset>
#include <cassert>
#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "ptxkit/isa/effects.h"
#include "ptxkit/isa/opcodes.h"
#include "ptxkit/isa/target.h"
#include "ptxkit/parser/types.h"

namespace ptxkit::isa {

/// What an instruction does to a register, or to the memory at an address.
enum class Access : std::uint8_t { None, Read, Write, ReadWrite };

constexpr bool reads(Access access) { return access == Access::Read || access == Access::ReadWrite; }
constexpr bool writes(Access access) { return access == Access::Write || access == Access::ReadWrite; }

enum class OperandShape : std::uint8_t {
  Value,         ///< A register, a constant or a vector of them.
  Address,       ///< [base+offset]
  TensorMemory,  ///< [register+offset] in tensor memory
  TensorMap,     ///< [map, {coordinates}]
  Fabric,        ///< [endpoint, offset]
  Texture,       ///< [texture, sampler?, {coordinates}]
  Surface,       ///< [surface, {coordinates}]
  Handle,        ///< [texture], [sampler] or [surface]
  Label,
  BranchTargets,
};

/// What may stand as one operand.
struct OperandRule {
  enum Flag : std::uint32_t {
    kNoFlags = 0,
    kWider = 1 << 0,     ///< The register may be wider than the type.
    kSpecial = 1 << 1,   ///< A special register will do.
    kVariable = 1 << 2,  ///< So will a variable's address,
    kFunction = 1 << 3,  ///< and a function's.
    kRegister = 1 << 4,  ///< No constant.
    kConstant = 1 << 5,  ///< No register.
    kSink = 1 << 6,      ///< `_` will do.
    kOnlySink = 1 << 7,
    kMinus = 1 << 8,    ///< `-a` will do.
    kMayPair = 1 << 9,  ///< `d|p`
    kMustPair = 1 << 10,
    kUnified = 1 << 11,      ///< `[a].unified`
    kBraces = 1 << 12,       ///< Even one element is written in braces.
    kExact = 1 << 13,        ///< Integer registers do not pass for bits, as they do in other vectors.
    kMayBeBare = 1 << 14,    ///< A single coordinate needs no braces, and an address no brackets.
    kFixedType = 1 << 15,    ///< The type is not one of the instruction's own.
    kWidened = 1 << 16,      ///< A 32-bit register will do for a 64-bit address.
    kIndexFirst = 1 << 17,   ///< The first coordinate is an integer index, whatever the type of the rest.
    kAddressPart = 1 << 18,  ///< It stands in the brackets of the operand before it.
  };
  /// The parts of a register that a video instruction may select.
  enum class Selector : std::uint8_t { None, Scalar, HalfMask, Halves, ByteMask, Bytes };

  OperandShape shape = OperandShape::Value;
  Role role = Role::Other;
  Access access = Access::Read;
  Type type = Type::None;
  Space space = Space::Generic;  ///< Of an address, or of a variable whose address is taken.
  Window window = Window::None;
  std::uint8_t bytes = 0;      ///< The least that is accessed at an address; 0 if the table does not say.
  std::uint8_t alignment = 0;  ///< That an address needs; 0 likewise.
  Selector selector = Selector::None;
  std::uint8_t count = 1;      ///< Of a vector's elements or of coordinates.
  std::uint8_t max_count = 0;  ///< If more than `count`, powers of two up to it will do too.
  std::uint32_t flags = 0;
  std::uint64_t register_types = 0;  ///< One bit for each Type that a register here may have.
  std::string_view values;  ///< What a constant may be: "4|8|16", "0..7", "24..256%8", "1..64^". Empty for any.
  Gate gate;

  [[nodiscard]] bool has(Flag flag) const { return (flags & flag) != 0; }
  [[nodiscard]] bool takes_count(unsigned given) const {
    return given == count || (given > count && given <= max_count && (given & (given - 1)) == 0);
  }
  [[nodiscard]] bool takes(Type register_type) const {
    return (register_types >> static_cast<unsigned>(register_type) & 1) != 0;
  }
};

/// The `m16n8k16` of a matrix instruction.
struct MatrixShape {
  unsigned m = 0;
  unsigned n = 0;
  unsigned k = 0;
};

struct Form;

struct Signature {
  static constexpr std::size_t kMaxTypes = 5;

  Op op = Op::Other;
  Effects effects;
  std::uint8_t vector_size = 1;  ///< `.v4`
  std::uint8_t repeats = 1;      ///< `.x4`
  std::array<Type, kMaxTypes> types{};
  std::array<Space, 2> spaces{};
  std::array<Window, 2> windows{};
  std::array<Mod, 2> layouts{};  ///< Row or Col.
  MatrixShape shape;
  std::bitset<static_cast<std::size_t>(Mod::Other) + 1> modifiers;
  std::vector<OperandRule> operands;
  /// What a tensor map or a fabric address has in its brackets, after its start and before any coordinates.
  std::vector<OperandRule> address_parts;
  std::string mnemonic;
  std::vector<std::string_view> words;  ///< The modifiers as the table spells them, in written order.
  const Form* form = nullptr;
  std::array<std::uint8_t, static_cast<std::size_t>(Role::Guard)> places{};  ///< By role: its position plus 1, or 0.

  void give(Role role, std::size_t position) {
    assert(!has(role));
    places[static_cast<std::size_t>(role)] = position + 1;
  }
  [[nodiscard]] bool has(Role role) const { return places[static_cast<std::size_t>(role)] != 0; }
  [[nodiscard]] std::uint8_t position_of(Role role) const {
    assert(has(role));
    return places[static_cast<std::size_t>(role)] - 1;
  }
  [[nodiscard]] const OperandRule& rule_of(Role role) const { return operands[position_of(role)]; }
  [[nodiscard]] bool has(Mod modifier) const { return modifiers[static_cast<std::size_t>(modifier)]; }
  [[nodiscard]] Type type() const { return types[0]; }
  [[nodiscard]] Space space() const { return spaces[0]; }
};

}  // namespace ptxkit::isa
