// The faults of a running kernel, as reports.
#pragma once

#include "state/warp.h"

namespace ptxkit::emulator {

inline constexpr std::string_view kOutOfBounds = "out-of-bounds-access";
inline constexpr std::string_view kMisaligned = "misaligned-access";
inline constexpr std::string_view kRace = "shared-memory-race";
inline constexpr std::string_view kUninitialized = "uninitialized-memory";
inline constexpr std::string_view kDivergentBarrier = "divergent-barrier";
inline constexpr std::string_view kMissingWait = "missing-async-wait";
inline constexpr std::string_view kTrap = "trap";
inline constexpr std::string_view kStepLimit = "step-limit";
inline constexpr std::string_view kUnsupported = "unsupported-instruction";

struct Fault {
  std::string_view name;
  std::string message;
  std::string help = {};
  std::vector<Note> notes = {};
};

/// Throws a KernelFault at the step that the warp is running.
[[noreturn]] void fail(const Warp& warp, unsigned lane, Fault fault);

[[noreturn]] void fail_stack_overflow(const Warp& warp, unsigned lane);
[[noreturn]] void fail_step_limit(const Warp& warp, unsigned lane);
/// `spender` is "a warp", or whatever else has used up its effort.
[[noreturn]] void fail_effort_limit(const Warp& warp, unsigned lane, std::string_view spender);
[[noreturn]] void fail_race(const Warp& warp, const SharedAccess& access, const Race& race);
/// `use` completes "a value from memory that was never written ...".
[[noreturn]] void fail_unwritten(const Warp& warp, unsigned lane, const Slot& value, std::string_view use);
/// Fails if any of the lanes has unwritten bits in the value.
void require_written(const Warp& warp, Mask lanes, const Slot& value, std::string_view use);
/// Adds to a fault where each thread waits.
[[noreturn]] void fail_waiting(Block& block, Fault fault);
[[noreturn]] void fail_deadlock(Block& block);

Note note_at(const Program& program, StepId step, std::string message);
/// The variable of a Placement.
std::string name_placed(const isa::Module& module, VariableId variable);
/// "threads 0-15, 32"
std::string name_threads(const std::vector<unsigned>& threads);
std::string name_threads(const Warp& warp, Mask lanes);

}  // namespace ptxkit::emulator
