#include "state/faults.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "ptxkit/isa/source_lines.h"
#include "ptxkit/support/demangle.h"
#include "ptxkit/support/text.h"

namespace ptxkit::emulator {
namespace {

Span span_of(const Program& program, const Step& step) {
  const isa::Module& module = *program.module;
  return step.instruction == kNone ? module.syntax_of(module.functions[step.function]).name
                                   : module.syntax_of(module.instructions[step.instruction]).span;
}

std::optional<SourceOrigin> source_of(const Program& program, const Step& step) {
  const isa::Module& module = *program.module;
  if (step.instruction == kNone) return std::nullopt;
  return isa::SourceLines(module).at(module.syntax_of(module.instructions[step.instruction]).span.begin);
}

}  // namespace

Note note_at(const Program& program, StepId step, std::string message) {
  Note note{program.module->tree->source->place(span_of(program, program.steps[step])), std::move(message)};
  if (const std::optional<SourceOrigin> source = source_of(program, program.steps[step])) note.source = *source;
  return note;
}

std::string name_position(const isa::Extent& position) { return fmt::format("({})", fmt::join(position, ", ")); }

std::string name_shared(const Warp& user, const Block& owner, u32 offset) {
  const auto variable =
      std::ranges::find_if(owner.shared.placements(), [&](const Placement& each) { return offset < each.end; });
  return fmt::format("byte {} of {}{}", offset - variable->begin,
                     name_placed(*owner.program.module, variable->variable),
                     &owner == &user.block ? "" : " in block " + name_position(owner.position));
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
                             name_position(position_in(warp.block.launch.shape.block, warp.index * kLanes + lane)),
                             fault.message),
      .file = module.tree->source->name_at(span_of(program, step)),
      .place = module.tree->source->place(span_of(program, step)),
      .function = std::string(function.name),
      .help = std::move(fault.help),
      .notes = std::move(fault.notes)};
  diagnostic.source = source_of(program, step);
  KernelFault error(fmt::format("the kernel {} failed", quote(demangled(module.functions[program.kernel].name))),
                    {std::move(diagnostic)});
  error.address = fault.address;
  error.is_assertion = fault.is_assertion;
  throw std::move(error);
}

void fail_stack_overflow(const Warp& warp, unsigned lane) {
  fail(warp, lane, {kOutOfBounds, "the stack overflows", "look for recursion without an end, or a very large alloca"});
}

void require_running(const Warp& warp, unsigned lane, const Block& owner) {
  if (!owner.has_exited()) return;
  fail(warp, lane,
       {kClusterExit,
        fmt::format("uses the shared memory of block {}, which has exited", name_position(owner.position)),
        "keep that block from exiting until its peers are done with it, as with a last 'barrier.cluster'",
        {note_at(owner.program, owner.warps.back().step_index, "it exits here")}});
}

void fail_unwritten(const Warp& warp, unsigned lane, const Slot& value, std::string_view use) {
  const u32 row = value.row + (value.is_wide && warp.frame.shadows[value.row][lane] == 0 ? 1 : 0);
  const isa::Signature* load = warp.block.program.steps[warp.frame.origins[row]].signature;
  const bool is_from_shared = load != nullptr && load->space() == Space::Shared;
  fail(warp, lane,
       {kUninitialized,
        fmt::format("a value from memory that was never written {}", use),
        is_from_shared ? "write the memory before it is read; if another thread does, put a barrier between the two"
                       : "write the memory before it is read, or leave the value unused",
        {note_at(warp.block.program, warp.frame.origins[row], "the value comes from here")}});
}

void require_written(const Warp& warp, Mask lanes, const Slot& value, std::string_view use) {
  lanes &= warp.unwritten_lanes(value);
  if (lanes != 0) fail_unwritten(warp, first_lane(lanes), value, use);
}

}  // namespace ptxkit::emulator
