// The faults of a running kernel, as reports.
#pragma once

#include "state/cluster.h"

namespace ptxkit::emulator {

inline constexpr std::string_view kOutOfBounds = "out-of-bounds-access";
inline constexpr std::string_view kMisaligned = "misaligned-access";
inline constexpr std::string_view kSharedRace = "shared-memory-race";
inline constexpr std::string_view kGlobalRace = "global-memory-race";
inline constexpr std::string_view kReadOnlyViolation = "read-only-violation";
inline constexpr std::string_view kUninitialized = "uninitialized-memory";
inline constexpr std::string_view kDivergentBarrier = "divergent-barrier";
inline constexpr std::string_view kMissingWait = "missing-async-wait";
inline constexpr std::string_view kMissingFence = "missing-fence";
inline constexpr std::string_view kMbarrierMisuse = "mbarrier-misuse";
inline constexpr std::string_view kClusterExit = "cluster-exit";
inline constexpr std::string_view kRegisterBudget = "register-budget";
inline constexpr std::string_view kTrap = "trap";
inline constexpr std::string_view kStepLimit = "step-limit";
inline constexpr std::string_view kUnsupported = "unsupported-instruction";

struct Fault {
  std::string_view name;
  std::string message;
  std::string help = {};
  std::vector<Note> notes = {};
  u64 address = 0;  ///< As in a KernelFault.
  bool is_assertion = false;
};

/// Throws a KernelFault at the step that the warp is running.
[[noreturn]] void fail(const Warp& warp, unsigned lane, Fault fault);

[[noreturn]] void fail_stack_overflow(const Warp& warp, unsigned lane);
/// `use` completes "a value from memory that was never written ...".
[[noreturn]] void fail_unwritten(const Warp& warp, unsigned lane, const Slot& value, std::string_view use);
/// Fails if any of the lanes has unwritten bits in the value.
void require_written(const Warp& warp, Mask lanes, const Slot& value, std::string_view use);
/// Fails if a block whose shared memory the warp uses is gone.
void require_running(const Warp& warp, unsigned lane, const Block& owner);

Note note_at(const Program& program, StepId step, std::string message);
/// The variable of a Placement.
std::string name_placed(const isa::Module& module, VariableId variable);
/// "byte 8 of 'tile'", and the block if it is not the user's.
std::string name_shared(const Warp& user, const Block& owner, u32 offset);
/// "(4, 0, 0)"
std::string name_position(const isa::Extent& position);
/// "threads 0-15, 32"
std::string name_threads(const std::vector<unsigned>& threads);
std::string name_threads(const Warp& warp, Mask lanes);

}  // namespace ptxkit::emulator
