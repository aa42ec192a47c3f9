// What the walk knows of a register.
#pragma once

#include "analysis/walk/threads.h"

namespace ptxkit::lint {

/// How a value may differ between the threads of a block.
enum class ThreadDependence : std::uint8_t {
  Tabulated,  ///< Exactly as its table says; with table 0 it is uniform.
  Derived,    ///< By an unknown function of its table, such as a load from those addresses.
  Unknown,
};

/// What a value was computed from, of what a scenario may decide.
enum Origin : std::uint8_t { kFromGuess = 1 << 0, kFromBlockSize = 1 << 1 };

/// The address of `variable` + `offset` + an unknown part + the thread's entry in `table`, if that is Tabulated.
/// A predicate is 0 or 1; if it has an unknown part, an offset of 1 negates it.
struct Value {
  enum Flag : std::uint8_t {
    kGeneric = 1 << 0,         ///< It points into `space`, but by a generic address.
    kDescriptor = 1 << 1,      ///< It is that address in units of 16 bytes. `offset` has the other fields too.
    kFromBlockIndex = 1 << 2,  ///< It depends on the block's index.
    kThreshold = 1 << 3,       ///< A predicate that compares a Tabulated number with a uniform bound.
    kWarpAligned = 1 << 4,     ///< That bound is a multiple of 32.
    kChoice = 1 << 5,          ///< It may be a Choice.
  };

  std::int64_t offset = 0;
  /// A hash that stands for the unknown part, or 0. Sums and multiples of unknowns have those of their hashes.
  std::uint64_t symbol = 0;
  TableId table = kZeroTable;
  VariableId variable;
  ConjunctionId conjunction;  ///< Of a predicate: where the two that it is the `and` of are kept.
  ThreadDependence dependence = ThreadDependence::Tabulated;
  std::uint8_t trailing_zeros = 64;  ///< The low bits that are 0 in the unknown part.
  Space space = Space::Reg;          ///< Reg for what is not known to be an address.
  std::uint8_t flags = 0;

  bool operator==(const Value&) const = default;

  [[nodiscard]] bool has(Flag flag) const { return (flags & flag) != 0; }
  [[nodiscard]] bool is_address() const { return space != Space::Reg; }
  [[nodiscard]] bool is_uniform() const { return dependence == ThreadDependence::Tabulated && table == 0; }
  /// Whether each thread's number is known.
  [[nodiscard]] bool is_known() const { return symbol == 0 && !is_address(); }
  [[nodiscard]] bool is_constant() const { return is_known() && table == 0; }
  /// Equal for equal values.
  [[nodiscard]] std::uint64_t hash() const {
    return mix(symbol + (std::uint64_t{table} << 32 | variable) * 0xC2B2AE3D27D4EB4F, offset);
  }

  static Value of(Threads::PerThread numbers) { return {.offset = numbers.offset, .table = numbers.table}; }
  static Value unknown(std::uint64_t symbol, ThreadDependence dependence = ThreadDependence::Unknown) {
    return {.symbol = symbol | 1, .dependence = dependence, .trailing_zeros = 0};
  }

  /// Makes an unknown value vary as one more of its inputs does.
  void depend_on(const Value& input) {
    flags |= input.flags & kFromBlockIndex;
    if (input.dependence == ThreadDependence::Unknown) {
      dependence = ThreadDependence::Unknown;
      table = kZeroTable;
    } else if (is_uniform() && input.table != 0) {
      dependence = ThreadDependence::Derived;
      table = input.table;
    }
  }

  /// Makes an unknown value point into what another does.
  void copy_provenance(const Value& other) {
    space = other.space;
    variable = other.variable;
    flags |= other.flags & (kGeneric | kDescriptor);
  }
};

/// One of two constants, such as a flag that is set on one side of a branch.
struct Choice {
  Value predicate;
  std::int64_t if_true, if_false;
};

/// The comparison `less` < `more`, with an unknown that is the same for all threads.
struct Threshold {
  std::uint64_t predicate;  ///< Its symbol.
  Value less, more;
};

}  // namespace ptxkit::lint
