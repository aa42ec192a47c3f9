#include "sanitizer/conflict.h"

#include <fmt/format.h>

#include "state/access.h"
#include "state/faults.h"

namespace ptxkit::emulator {
namespace {

using isa::Completion;

// Nothing for an asynchronous operation.
std::optional<std::string> name_other(const Warp& warp, const Conflict& conflict) {
  const Launch& launch = warp.block.launch;
  const u32 index = conflict.other / kLanes - 1;
  if (index >= warp.block.cluster.warps.size()) return std::nullopt;
  const isa::Extent block = launch.block_position(conflict.other_cluster.value_or(warp.block.cluster.number),
                                                  index / launch.warps_of_a_block);
  const u32 thread = index % launch.warps_of_a_block * kLanes + conflict.other % kLanes;
  return fmt::format("thread {}{}", name_position(position_in(launch.shape.block, thread)),
                     block == warp.block.position ? "" : " of block " + name_position(block));
}

std::string_view how_to_wait(const Step& other, bool is_in_global) {
  switch (other.effects().completion) {
    case Completion::CopyGroup:
      return "the copying thread must commit the copy and wait for its group first; other threads then need a barrier";
    case Completion::WgmmaGroup:
      return "the warpgroup must run 'wgmma.commit_group' and 'wgmma.wait_group' first; other threads then need a "
             "barrier or an mbarrier";
    case Completion::BulkGroup:
      return is_in_global ? "the copying thread must commit the copy and run 'cp.async.bulk.wait_group' without .read "
                            "first; other threads then need a barrier or a flag"
                          : "the copying thread must commit the copy and run 'cp.async.bulk.wait_group' first; other "
                            "threads then need a barrier";
    default: return "wait for the phase of the mbarrier that it completes on first, with that phase's parity";
  }
}

std::string_view how_to_order(const Warp& warp, const Conflict& conflict) {
  const u32 index = conflict.other / kLanes - 1;
  if (conflict.other_cluster) {
    return "use atomics; or let one block fence and then set a flag, and the other read the flag and then fence, both "
           "at .gpu scope";
  }
  if (index == warp.index_in_cluster)
    return "lanes of a warp do not run in lockstep; put 'bar.warp.sync' between the accesses";
  return index / warp.block.launch.warps_of_a_block == warp.block.rank
             ? "put a barrier between the accesses"
             : "put 'barrier.cluster' or an mbarrier between the accesses, with release and acquire";
}

std::string_view fence_for(const Accessor& accessor, const Conflict& conflict) {
  if (conflict.kind == Conflict::Kind::Unacquired) return "fence.proxy.tensormap::generic.acquire";
  return accessor.needs == Plane::TensorMap ? "fence.proxy.tensormap::generic.release" : "fence.proxy.async";
}

}  // namespace

void fail_conflict(const Warp& warp, const Block* owner, const Accessor& accessor, const Conflict& conflict) {
  const Program& program = warp.block.program;
  const Step& other_step = program.steps[conflict.other_step];
  const std::string place =
      owner != nullptr ? name_shared(warp, *owner, conflict.address) : name_global(warp.block.launch, conflict.address);
  const std::string what = fmt::format("{} {}", writes(accessor.kind) ? "writes" : "reads", place);
  const std::string_view verb = conflict.other_writes ? "writes" : "reads";
  const std::string_view operation = other_step.op() == isa::Op::WgmmaMma ? "wgmma" : "copy";
  const std::optional<std::string> thread = name_other(warp, conflict);
  const std::string other = thread.value_or(fmt::format("a {}", operation));
  const Note note = note_at(program, conflict.other_step, fmt::format("{} {} it here", other, verb));
  const std::string_view race = owner != nullptr ? kSharedRace : kGlobalRace;

  Fault fault{race,
              fmt::format("{}, which {} {} with nothing to order the two", what, other, verb),
              std::string(how_to_order(warp, conflict)),
              {note}};
  switch (conflict.kind) {
    case Conflict::Kind::Unordered:
      if (other_step.op() != isa::Op::MbarrierInit || accessor.kind == AccessKind::Read) break;
      fault = {kMbarrierMisuse,
               fmt::format("uses the mbarrier at {} with nothing to order that after its set-up", place),
               "put a barrier after 'mbarrier.init'; for other blocks, 'fence.mbarrier_init' and 'barrier.cluster'",
               {note}};
      break;
    case Conflict::Kind::Pending:
      fault = {kMissingWait,
               fmt::format("{} while a {} {} it may still be under way", what, operation,
                           conflict.other_writes ? "into" : "that reads"),
               std::string(how_to_wait(other_step, owner == nullptr)),
               {note_at(program, conflict.other_step,
                        thread ? fmt::format("{} starts the {} here", *thread, operation)
                               : fmt::format("the {} starts here", operation))}};
      break;
    case Conflict::Kind::Unfenced:
    case Conflict::Kind::Unacquired:
      fault = {kMissingFence,
               fmt::format("{} through another proxy than {} wrote it by, with no '{}' between", what, other,
                           fence_for(accessor, conflict)),
               "a barrier is not enough; run the fence after the write, and before this",
               {note}};
      break;
    case Conflict::Kind::Scope:
      fault = {race,
               fmt::format("{}, which {} {}, and the scope of one leaves out the other", what, other, verb),
               "give both accesses a scope that holds both threads, such as .gpu",
               {note}};
      break;
    case Conflict::Kind::ReadOnly:
      fault = {kReadOnlyViolation,
               conflict.other_writes ? fmt::format("{} as read-only, but {} of this launch writes it", what, other)
                                     : fmt::format("{}, which {} reads as read-only", what, other),
               "the read-only cache may hold the old value; load without .nc, or drop __restrict__ or __ldg",
               {note}};
      break;
    case Conflict::Kind::Mbarrier:
      fault = {kMbarrierMisuse,
               fmt::format("{}, where an mbarrier lies", what),
               "run 'mbarrier.inval' before its bytes are used for anything else",
               {note_at(program, conflict.other_step, "it is set up here")}};
  }
  if (owner == nullptr) fault.address = conflict.address;
  fail(warp, conflict.lane, std::move(fault));
}

}  // namespace ptxkit::emulator
