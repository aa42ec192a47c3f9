// What an instruction does, in the words of the manual's memory model. The linter and the emulator both go by this.
#pragma once

#include <cstdint>

namespace ptxkit::isa {

enum class Effect : std::uint8_t {
  Compute,   ///< Its results follow from its operands alone.
  Query,     ///< It reads some state of the thread or the GPU, and changes none.
  Hint,      ///< A program cannot tell that it ran.
  Allocate,  ///< It takes or gives back stack, registers or tensor memory.
  Load,
  Store,
  Atomic,
  Copy,      ///< From memory to memory, perhaps with a reduction.
  Exchange,  ///< Between the registers of a warp's lanes.
  MatrixMultiply,
  Commit,  ///< It closes a group of the asynchronous operations that have its Completion.
  Wait,    ///< For such groups.
  Fence,
  Barrier,  ///< It arrives, and waits.
  BarrierArrive,
  BarrierWait,
  MbarrierSetUp,  ///< init and inval
  MbarrierArrive,
  MbarrierTransact,  ///< It changes only the count of bytes.
  MbarrierWait,
  Branch,
  Call,
  Return,
  Exit,
  Anything,  ///< The table lacks it.
};

enum class Order : std::uint8_t { None, Weak, Volatile, Relaxed, Acquire, Release, AcquireRelease, Sequential };

enum class Scope : std::uint8_t { None, Cta, Cluster, Gpu, System };

/// The path by which it reaches memory; for a fence, the one that it orders against the generic.
enum class Proxy : std::uint8_t { Generic, Async, TensorMap, Alias, Texture, Surface, Fabric, ReadOnly };

/// Whose shared memory an address may lie in. None for any other state space.
enum class Window : std::uint8_t { None, Cta, Cluster };

/// How a thread learns that the operation has finished.
enum class Completion : std::uint8_t {
  AtOnce,
  CopyGroup,
  BulkGroup,
  WgmmaGroup,
  FabricGroup,
  Mbarrier,
  TensorMemoryWait,    ///< By tcgen05.wait.
  TensorMemoryCommit,  ///< At the mbarrier of a later tcgen05.commit.
  Never,               ///< Only through the ordering of later operations.
};

/// The threads that run it together.
enum class Participants : std::uint8_t {
  Thread,
  Lanes,  ///< Those of its member mask, or else those that are active.
  Warp,
  Warpgroup,
  Block,  ///< Or as many of its threads as an operand says.
  Cluster,
  Grid,
};

/// The table gives an opcode's defaults, and the modifiers that are written replace them.
struct Effects {
  Effect kind = Effect::Compute;
  Order order = Order::None;
  Scope scope = Scope::None;
  Proxy proxy = Proxy::Generic;
  Window window = Window::None;  ///< Of the first state space. Each address has its own.
  Completion completion = Completion::AtOnce;
  Participants participants = Participants::Thread;
  bool only_moves = false;      ///< Its result is a copy of bits, whatever their type.
  bool may_drop_input = false;  ///< Bits of an input may have no bearing on the bits of the result that are used.
  bool reads_carry = false;
  bool calls_routine = false;  ///< ptxas makes a long routine of it, unless it is `.approx`.

  [[nodiscard]] constexpr bool acquires() const {
    return order == Order::Acquire || order == Order::AcquireRelease || order == Order::Sequential;
  }
  [[nodiscard]] constexpr bool releases() const {
    return order == Order::Release || order == Order::AcquireRelease || order == Order::Sequential;
  }
  /// It has a scope, within which it does not race.
  [[nodiscard]] constexpr bool is_strong() const { return order == Order::Relaxed || acquires() || releases(); }
  [[nodiscard]] constexpr bool is_volatile() const { return order == Order::Volatile; }
  [[nodiscard]] constexpr bool is_asynchronous() const { return completion != Completion::AtOnce; }
  /// One thread moves registers to or from memory, at once: ld, st, atom and the like.
  [[nodiscard]] constexpr bool is_plain_access() const {
    return (kind == Effect::Load || kind == Effect::Store || kind == Effect::Atomic) && !is_asynchronous() &&
           participants == Participants::Thread && proxy != Proxy::Texture && proxy != Proxy::Surface;
  }
  [[nodiscard]] constexpr bool is_plain(Effect access) const { return kind == access && is_plain_access(); }
  [[nodiscard]] constexpr bool is_barrier() const {
    return kind == Effect::Barrier || kind == Effect::BarrierArrive || kind == Effect::BarrierWait;
  }
  [[nodiscard]] constexpr bool transfers_control() const {
    return kind == Effect::Branch || kind == Effect::Call || kind == Effect::Return || kind == Effect::Exit;
  }
  /// What it does to memory and to other threads cannot be told from the instruction.
  [[nodiscard]] constexpr bool is_opaque() const { return kind == Effect::Call || kind == Effect::Anything; }
};

// clang-format off
//  enumerator        as the table writes it
#define PTXKIT_ROLES(X)                                                                                  \
  X(Destination,      "d")                                                                               \
  X(A, "a") X(B, "b") X(C, "c") X(D, "fourth")  /* sources, by the manual's letters */                   \
  X(Address,          "address")     /* that is accessed; of a copy, the destination */                  \
  X(SourceAddress,    "source")                                                                          \
  X(Mbarrier,         "mbarrier")                                                                        \
  X(TensorMap,        "map")                                                                             \
  X(DescriptorA,      "descriptor_a") /* of a matrix in shared memory */                                 \
  X(DescriptorB,      "descriptor_b")                                                                    \
  X(Value,            "value")       /* that is stored, or combined with what is there */                \
  X(NewValue,         "new")         /* that cas stores, or that replaces a field */                     \
  X(ByteCount,        "bytes")                                                                           \
  X(SourceByteCount,  "source_bytes") /* or a predicate, which says to read none */                      \
  X(Alignment,        "alignment")                                                                       \
  X(Stride,           "stride")                                                                          \
  X(Count,            "count")       /* of arrivals, registers or columns */                             \
  X(Phase,            "phase")       /* an mbarrier's state, or a parity */                              \
  X(PendingGroups,    "pending")     /* that a wait leaves */                                            \
  X(Barrier,          "barrier")                                                                         \
  X(ThreadCount,      "threads")                                                                         \
  X(MemberMask,       "members")                                                                         \
  X(MulticastMask,    "multicast")                                                                       \
  X(Predicate,        "predicate")   /* that lop3 combines with its result */                            \
  X(Accumulates,      "accumulates") /* whether a product is added to what the destination holds */      \
  X(ScaleA, "scale_a") X(ScaleB, "scale_b")  /* 1 or -1 */                                               \
  X(TransposeA, "transpose_a") X(TransposeB, "transpose_b")                                              \
  X(Metadata,         "metadata")    /* where the elements of a sparse matrix lie */                     \
  X(Selector,         "selector")    /* of the threads whose metadata count */                           \
  X(Dimension,        "dimension")   /* of a tensor */                                                   \
  X(SkippedBefore, "skipped_before") X(SkippedAfter, "skipped_after")  /* bytes of a copy's source */    \
  X(Report,           "report")      /* of a failure, which an mbarrier's phase may carry */             \
  X(CachePolicy,      "policy")                                                                          \
  X(Target,           "target")
// clang-format on

/// What an operand is for.
enum class Role : std::uint8_t {
#define PTXKIT_ENUMERATOR(name, spelling) name,
  PTXKIT_ROLES(PTXKIT_ENUMERATOR)
#undef PTXKIT_ENUMERATOR
      Guard,
  Other,
};

}  // namespace ptxkit::isa
