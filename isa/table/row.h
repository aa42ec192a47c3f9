// The notation of the instruction table. Words are written without their dots, and separated by spaces.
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
//   [r] [w] [rw] [-]   an address in the instruction's state space, and what is done there; [r2] in its second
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

#include <span>
#include <string>
#include <string_view>

#include "ptxkit/isa/table.h"

namespace ptxkit::isa {

struct Row {
  std::string_view names;  ///< "add|sub"
  std::string_view modifiers;
  std::string_view operands;
  std::string_view gate;
  std::string_view conditions;
  /// What data cannot say. It completes the signature's operands, and returns a complaint or nothing.
  std::string (*refine)(Signature& signature) = nullptr;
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

/// The bits of OperandRule::register_types.
std::uint64_t register_types_for(Type type, std::uint32_t flags);

/// The `refine` of instructions that take a tensor map.
std::string count_coordinates(Signature& signature);

// What several families share. They are macros so that they can be joined to string literals.
#define TENSOR_MEMORY_GPUS "/100f,110f"
#define BLACKWELL_GPUS "/100f,110f,120f"
#define MULTICAST_MASK " u16?multicast::cluster|multicast::cluster::16b u32?multicast::cluster::32b"
#define SHAPE_OVERRIDES \
  " ,u16*n?$override_shape ,u32*n/reg?override::global_dim_stride ,u16/reg?override::global_dim_stride"
#define OVERRIDE_CONDITIONS \
  "$override_shape->override::global_address override::global_dim->1d override::global_dim_stride!1d "

}  // namespace ptxkit::isa
