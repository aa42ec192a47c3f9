#include "state/faults.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "ptxkit/isa/source_lines.h"
#include "ptxkit/support/demangle.h"
#include "ptxkit/support/text.h"

namespace ptxkit::emulator {
namespace {

std::string name_position(const isa::Extent& position) { return fmt::format("({})", fmt::join(position, ", ")); }

Place place_of(const Program& program, const Step& step) {
  const isa::Module& module = *program.module;
  return module.tree->source->place(step.instruction == kNone
                                        ? module.syntax_of(module.functions[step.function]).name
                                        : module.syntax_of(module.instructions[step.instruction]).span);
}

}  // namespace

Note note_at(const Program& program, StepId step, std::string message) {
  return {place_of(program, program.steps[step]), std::move(message)};
}

std::string name_placed(const isa::Module& module, VariableId variable) {
  if (variable == Placement::kReserved) return "reserved shared memory";
  return variable == kNone ? "dynamic shared memory" : quote(demangled(module.name_of(module.variables[variable])));
}

std::string name_threads(const std::vector<unsigned>& threads) {
  constexpr std::size_t kMostRuns = 8;
  std::vector<std::string> runs;
  for (std::size_t first = 0, last = 0; first < threads.size(); first = ++last) {
    while (last + 1 < threads.size() && threads[last + 1] == threads[last] + 1) ++last;
    if (runs.size() == kMostRuns) {
      runs.push_back(fmt::format("and {} more", threads.size() - first));
      break;
    }
    runs.push_back(first == last ? std::to_string(threads[first])
                                 : fmt::format("{}-{}", threads[first], threads[last]));
  }
  return fmt::format("thread{} {}", threads.size() == 1 ? "" : "s", fmt::join(runs, ", "));
}

std::string name_threads(const Warp& warp, Mask lanes) {
  std::vector<unsigned> threads;
  for (const unsigned lane : Each{lanes}) threads.push_back(warp.index * kLanes + lane);
  return name_threads(threads);
}

void fail(const Warp& warp, unsigned lane, Fault fault) {
  const Program& program = warp.block.program;
  const isa::Module& module = *program.module;
  const Step& step = program.steps[warp.step_index];
  const isa::Function& function = module.functions[step.function];
  Diagnostic diagnostic{
      .rule = std::string(fault.name),
      .message = fmt::format("block {}, thread {}: {}", name_position(warp.block.position),
                             name_position(warp.block.thread_position(warp.index * kLanes + lane)), fault.message),
      .file = module.tree->source->name(),
      .place = place_of(program, step),
      .function = std::string(function.name),
      .help = std::move(fault.help),
      .notes = std::move(fault.notes)};
  if (step.instruction != kNone)
    diagnostic.source = isa::SourceLines(module).at(module.syntax_of(module.instructions[step.instruction]).span.begin);
  throw KernelFault(fmt::format("the kernel {} failed", quote(demangled(module.functions[program.kernel].name))),
                    {std::move(diagnostic)});
}

void fail_stack_overflow(const Warp& warp, unsigned lane) {
  fail(warp, lane, {kOutOfBounds, "the stack overflows", "look for recursion without an end, or a very large alloca"});
}

void fail_step_limit(const Warp& warp, unsigned lane) {
  fail(
      warp, lane,
      {kStepLimit, fmt::format("is still running at the limit of {} instructions", warp.block.launch.options.max_steps),
       "look for a loop without an end, or raise the limit with --max-steps"});
}

void fail_effort_limit(const Warp& warp, unsigned lane, std::string_view spender) {
  fail(warp, lane,
       {kStepLimit,
        fmt::format("is still running after {} instructions, at the default limit on the work of {}",
                    warp.run.steps - warp.steps_excused, spender),
        "look for a loop without an end, or replace the limit with --max-steps, such as --max-steps 1000000000"});
}

void fail_race(const Warp& warp, const SharedAccess& access, const Race& race) {
  const Block& block = warp.block;
  const u32 offset = access.offsets[race.lane];
  const auto variable =
      std::ranges::find_if(block.shared.placements(), [&](const Placement& each) { return offset < each.end; });
  const std::string what = fmt::format(
      "{} byte {} of {}", access.kind == AccessKind::Read || access.kind == AccessKind::StrongRead ? "reads" : "writes",
      offset - variable->begin, name_placed(*block.program.module, variable->variable));
  const std::string other = "thread " + name_position(block.thread_position(race.other_thread));
  if (race.is_pending) {
    fail(warp, race.lane,
         {kMissingWait,
          fmt::format("{} while a copy into it may still be under way", what),
          "the copying thread must commit the copy and wait for its group first; other threads then need a barrier",
          {note_at(block.program, race.other_step, fmt::format("{} starts the copy here", other))}});
  }
  const std::string_view verb = race.other_writes ? "writes" : "reads";
  fail(warp, race.lane,
       {kRace,
        fmt::format("{}, which {} {} with nothing to order the two", what, other, verb),
        race.other_thread / kLanes == warp.index
            ? "lanes of a warp do not run in lockstep; put 'bar.warp.sync' between the accesses"
            : "put a barrier between the accesses",
        {note_at(block.program, race.other_step, fmt::format("{} {} it here", other, verb))}});
}

void fail_unwritten(const Warp& warp, unsigned lane, const Slot& value, std::string_view use) {
  const u32 row = value.row + (value.is_wide && warp.frame.shadows[value.row][lane] == 0 ? 1 : 0);
  fail(warp, lane,
       {kUninitialized,
        fmt::format("a value from memory that was never written {}", use),
        "write the memory before it is read, or leave the value unused",
        {note_at(warp.block.program, warp.frame.origins[row], "the value comes from here")}});
}

void require_written(const Warp& warp, Mask lanes, const Slot& value, std::string_view use) {
  lanes &= warp.unwritten_lanes(value);
  if (lanes != 0) fail_unwritten(warp, first_lane(lanes), value, use);
}

void fail_waiting(Block& block, Fault fault) {
  std::map<std::pair<StepId, std::string_view>, std::vector<unsigned>> places;
  Warp* first = nullptr;
  unsigned first_waiting_lane = 0;
  for (Warp& warp : block.warps) {
    for (const unsigned lane : Each{warp.live}) {
      const Path& path =
          *std::ranges::find_if(warp.paths, [&](const Path& each) { return has_lane(each.lanes, lane); });
      const bool is_at_barrier = warp.barrier != kNone;
      const StepId step = is_at_barrier ? warp.barrier_step : path.step;
      const std::string_view state = is_at_barrier     ? "waiting at this barrier"
                                     : path.is_waiting ? "waiting here for other lanes of the warp"
                                                       : "polling here for a change that cannot come";
      places[{step, state}].push_back(warp.index * kLanes + lane);
      if (first != nullptr) continue;
      first = &warp;
      first_waiting_lane = lane;
      warp.step_index = step;
    }
  }
  for (const auto& [place, threads] : places) {
    fault.notes.push_back(
        note_at(block.program, place.first, fmt::format("{}: {}", name_threads(threads), place.second)));
  }
  fail(*first, first_waiting_lane, std::move(fault));
}

void fail_deadlock(Block& block) {
  fail_waiting(block, {kDivergentBarrier, "deadlock: every thread that has not exited waits for another",
                       "all threads that a barrier or a member mask names must reach it, the same number of times"});
}

}  // namespace ptxkit::emulator
