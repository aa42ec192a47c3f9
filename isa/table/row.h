// The notation of the instruction table. Words are written without their dots, and separated by spaces.
//
// effects     One of does.h. A row that has none only computes.
//
// modifiers   One slot a word. Types, state spaces and layouts must be written in the order of their slots.
//   a|b         one of these                 {a|b}     at most one of these
//   $set        a list from sets.cpp         a@7.8/90  a choice with a Gate (see target.h)
//   =a          implied, never written       (a)       required, but for files that ptxas 13.0 reads, which lets it go
//
// operands
//   T           read                         =T  written         +T  read and written
//               The type is T, U, V, W (the instruction's first to fourth), wide, half, quarter (of T), or a name.
//   T*4         a vector; T*v has the size of .v2, .v4 or .v8, T*x of .x1, .x2, ..., and T*n what `refine` says
//   #T          a constant                   T:4|8, T:0..7, T:0..64%8, T:1..64^ (powers of two)  its values
//   =T|p, =T&p  with a second result, a predicate: optional, required
//   T/flag      see kFlags in operand_rules.cpp
//   T/role      see PTXKIT_ROLES in effects.h. Without one, the first result is the destination, [r2] the source, any
//               other address the address, and the sources of an instruction that has no address are a, b and c.
//   [r] [w] [rw] [-]   an address in the instruction's state space, and what is done there; [r2] in its second
//   [r]:16%128  at least 16 bytes, aligned to 128; [r]:16 is aligned to 16. A single thread's value needs none of this.
//   [tmem] [map] [fabric] [texture] [surface] [handle] label targets _
//   ,a          stands in the brackets before it: after a map, or after a fabric address's offset
//   a?          optional                     a?b|c     there exactly when modifier b or c is
//   a@7.8/90    with a Gate
//
// gate        A Gate, then "until" and another if the form was removed.
//
// conditions  Each starts with lists joined by "&", and applies when every list has a word in the instruction.
//             "generic" counts as written when no state space is, and "scalar" when no vector size is.
//   a|b->c|d    needs one of                 a!c|d     excludes            a&b@8.4  has a Gate
#pragma once

#include <algorithm>
#include <array>
#include <span>
#include <string>
#include <string_view>

#include "ptxkit/isa/table.h"
#include "table/does.h"

namespace ptxkit::isa {

struct Row {
  /// What data cannot say. It completes the signature's operands, and returns a complaint or nothing.
  using Refine = std::string (*)(Signature& signature);

  constexpr Row(std::string_view names, Effects effects, std::string_view modifiers, std::string_view operands,
                std::string_view gate = {}, std::string_view conditions = {}, Refine refine = nullptr)
      : names(names),
        effects(effects),
        modifiers(modifiers),
        operands(operands),
        gate(gate),
        conditions(conditions),
        refine(refine) {}
  /// For an instruction that only computes.
  constexpr Row(std::string_view names, const char* modifiers, std::string_view operands, std::string_view gate = {},
                std::string_view conditions = {}, Refine refine = nullptr)
      : Row(names, Effects{}, modifiers, operands, gate, conditions, refine) {}

  std::string_view names;  ///< "add|sub"
  Effects effects;
  std::string_view modifiers;
  std::string_view operands;
  std::string_view gate;
  std::string_view conditions;
  Refine refine;
};

using Rows = std::span<const Row>;

Rows async_copy_rows();
Rows atomic_rows();
Rows compare_rows();
Rows control_rows();
Rows convert_rows();
Rows fabric_rows();
Rows floating_rows();
Rows integer_rows();
Rows matrix_rows();
Rows memory_rows();
Rows sparse_rows();
Rows synchronization_rows();
Rows tcgen05_rows();
Rows tensor_copy_rows();
Rows texture_rows();
Rows video_rows();
Rows wgmma_rows();

/// The text of `$name`.
std::string_view set_named(std::string_view name);

/// Whether the signature has one of the modifiers in "a|b|c".
bool has_word(const Signature& signature, std::string_view alternatives);

/// The operand lists that a row allows for these modifiers: one for each choice of its optional operands.
std::vector<std::vector<OperandRule>> operand_lists(const Row& row, const Signature& signature);

/// Applies a modifier to the effects. Returns whether that is all that it means.
bool read_effect(std::string_view word, Effects& effects);
/// The last step in making a signature.
void assign_roles(Signature& signature);

template <typename Value>
using Named = std::pair<std::string_view, Value>;

template <typename Value, std::size_t kSize>
const Value* find_named(const std::array<Named<Value>, kSize>& table, std::string_view name) {
  const auto* found = std::ranges::find(table, name, &Named<Value>::first);
  return found == table.end() ? nullptr : &found->second;
}

/// The bits of OperandRule::register_types.
std::uint64_t register_types_for(Type type, std::uint32_t flags);

/// The `refine` of instructions that take a tensor map.
std::string count_coordinates(Signature& signature);

// What several families share. They are macros so that they can be joined to string literals.
#define TENSOR_MEMORY_GPUS "/100f,110f"
#define BLACKWELL_GPUS "/100f,110f,120f"
#define CACHE_POLICY " u64/policy?L2::cache_hint"
#define MULTICAST_MASK " u16/multicast?multicast::cluster|multicast::cluster::16b u32/multicast?multicast::cluster::32b"
#define SHAPE_OVERRIDES \
  " ,b16*n?$override_shape ,u32*n/reg?override::global_dim_stride ,u16/reg?override::global_dim_stride"
#define OVERRIDE_CONDITIONS \
  "$override_shape->override::global_address override::global_dim->1d override::global_dim_stride!1d "

}  // namespace ptxkit::isa
