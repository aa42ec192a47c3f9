// The families of instructions, one a file, and the pieces that they lend each other.
#pragma once

#include "instructions/lowering.h"
#include "ptxkit/emulator/formats.h"

namespace ptxkit::emulator {

using Family = void (*)(Lowering& to);

/// Null for what cannot be run.
Family family_of(const isa::Signature& signature);

void lower_approximate(Lowering& to);
void lower_async_copy(Lowering& to);
void lower_async_store(Lowering& to);
void lower_atomic(Lowering& to);
void lower_barrier(Lowering& to);
void lower_bits(Lowering& to);
void lower_bulk_copy(Lowering& to);
void lower_call(Lowering& to);
void lower_cluster(Lowering& to);
void lower_compare(Lowering& to);
void lower_control(Lowering& to);
void lower_convert(Lowering& to);
void lower_fence(Lowering& to);
void lower_floating(Lowering& to);
void lower_fragment_move(Lowering& to);
void lower_group(Lowering& to);
void lower_integer(Lowering& to);
void lower_matrix_product(Lowering& to);
void lower_mbarrier(Lowering& to);
void lower_memory(Lowering& to);
void lower_move(Lowering& to);
void lower_register_count(Lowering& to);
void lower_stack(Lowering& to);
void lower_tensor_copy(Lowering& to);
void lower_tensor_map(Lowering& to);
void lower_video(Lowering& to);
void lower_warp_wide(Lowering& to);
void lower_wgmma(Lowering& to);

/// What a tensor copy fills with, in each 16 bits. The manual does not give its value.
inline constexpr u16 kOutOfBoundsNan = 0x7FF7;

inline bool is_signed(Type type) { return class_of(type) == TypeClass::Signed; }

// integer.cpp
Slot add(Lowering& to, const Slot& a, const Slot& b);
/// The nearest value that an integer type has.
u64 saturate(Type type, __int128 value);

// bits.cpp. Truth tables are as lop3's.
inline constexpr u8 kA = 0xF0, kB = 0xCC, kC = 0xAA, kNotA = 0x0F;
Slot logic(Lowering& to, u8 table, Type type, const Slots& inputs);
/// With the instruction's .and, .or or .xor.
Slot combine(Lowering& to, const Slot& predicate, const Slot& other);

// move.cpp
Slot select(Lowering& to, const Slot& predicate, const Slot& if_true, const Slot& if_false);
/// Part `index` of a value that is made of parts of this type.
Slot part_of(Lowering& to, const Slot& whole, Type part, unsigned index);
/// The first part goes lowest.
Slot packed(Lowering& to, const Slots& parts);

// compare.cpp
/// Bits 0 to 3: whether the instruction's comparison holds for less, equal, greater and unordered.
u32 outcomes_of(const isa::Signature& signature);

// floating.cpp
Rounding rounding_of(const isa::Signature& signature);
/// Flushes a subnormal value to zero, if the instruction has .ftz and the type is one that it covers.
Slot flushed(Lowering& to, const Slot& value);
/// Applies .sat and .relu.
Slot limited(Lowering& to, const Slot& value);
/// Makes the last step round as the instruction says.
void apply_rounding(Lowering& to);
/// `lower` gets the elements of the sources, once for each element of a packed type.
void lower_elementwise(Lowering& to, Slot (*lower)(Lowering& to, const Slots& inputs));

// convert.cpp
/// A half as an .f32; anything else as it is.
Slot widened(Lowering& to, const Slot& value);

// specials.cpp
Slot read_special(Lowering& to, const isa::Operand& operand);
Slot read_own_rank(Lowering& to);

// memory.cpp
void emit_load(Lowering& to, const Slots& values, const Address& address, AccessKind kind = AccessKind::Read);
void emit_store(Lowering& to, const Slots& values, const Address& address, AccessKind kind = AccessKind::Write);

// control.cpp, calls.cpp
/// `instruction` counts from 0 in the function.
void emit_branch(Lowering& to, u32 instruction);
void emit_exit(Lowering& to);
void emit_return(Lowering& to);
void emit_unsupported(Lowering& to, std::string reason);
/// Makes each step from which an unsupported one cannot be avoided fault in its stead, before it changes memory.
void hoist_unsupported(Program& program);

// warp_wide.cpp
/// A handler that orders the lanes' earlier accesses before their later ones.
void synchronize_lanes(Warp& warp, const Step& step, Mask lanes);

// atomic.cpp
/// The instruction's .add, .min or the like. With `flushes`, subnormal .f32 values count as zero.
u64 reduced(const Step& step, Type type, u64 old, u64 operand, bool flushes);

// mbarrier.cpp
/// Checks one lane's use of the mbarrier at an address.
Mbarrier& mbarrier_at(Warp& warp, unsigned lane, Space space, u64 address);

// cluster.cpp
void open_cluster_barrier(Cluster& cluster);

// barrier.cpp
/// Opens the barriers that have all their arrivals. A warp that exits may be the last that one waited for.
void open_barriers(Block& block);

}  // namespace ptxkit::emulator
