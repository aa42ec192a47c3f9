// call and ret. A callee's registers lie above its caller's, and so does its local memory.
#include <fmt/format.h>

#include "instructions/builtins.h"
#include "instructions/call_values.h"
#include "instructions/families.h"
#include "ptxkit/support/demangle.h"
#include "ptxkit/support/text.h"
#include "state/faults.h"

namespace ptxkit::emulator {
namespace {

constexpr u32 kMaxStackRows = 128 << 10;

void enter(Warp& warp, const Step& step, const Routine& callee, Mask lanes) {
  const u32 caller = warp.frame_row;
  const u32 frame = caller + warp.block.program.routines[step.function].rows;
  if (frame - warp.block.program.routines[warp.block.program.kernel].rows > kMaxStackRows)
    fail_stack_overflow(warp, first_lane(lanes));
  const CallValues arguments(warp, step.get<CallSite>().arguments, lanes);
  const Row local_top = warp.frame.values[kLocalTop];
  warp.enter_frame(frame, callee.rows);
  warp.open_frame(callee, lanes, local_top);
  blend(warp.frame.values[kReturnStep], broadcast(warp.step_index), lanes);
  arguments.deliver(warp, callee.parameters, lanes);
  warp.go_to(callee.first_step, frame, lanes);
  warp.enter_frame(caller);
}

void call_function(Warp& warp, const Step& step, FunctionId id, Mask lanes) {
  const Program& program = warp.block.program;
  const isa::Function& function = program.module->functions[id];
  const auto& site = step.get<CallSite>();
  const auto name = [&] { return quote(demangled(function.name)); };
  if (!function.is_defined) {
    const Builtin* builtin = find_builtin(function.name, site.arguments.size());
    if (builtin == nullptr)
      fail(warp, first_lane(lanes), {kUnsupported, fmt::format("calls {}, which nothing defines", name())});
    call_builtin(warp, *builtin, site, lanes);
    return warp.go_to(warp.step_index.next(), warp.frame_row, lanes);
  }
  const Routine& callee = program.routines[id];
  const bool fits = callee.parameters.size() >= site.arguments.size() && callee.results.size() == site.results.size();
  if (function.is_entry || callee.first_step == kNone || !fits) {
    fail(warp, first_lane(lanes),
         {kOutOfBounds, fmt::format("calls {}, which is not a function of this prototype", name())});
  }
  enter(warp, step, callee, lanes);
}

void call(Warp& warp, const Step& step, Mask lanes) {
  const Row high_words = warp.rows(step.in(0))[1];
  for_each_value(*warp.rows(step.in(0)), lanes, [&](u32 low, Mask alike) {
    for_each_value(high_words, alike, [&](u32 high, Mask group) {
      const u64 address = u64{high} << 32 | low;
      const u64 id = (address - kFunctionWindow) / kFunctionBytes;
      if (address % kFunctionBytes != 0 || id >= warp.block.program.module->functions.size()) {
        fail(warp, first_lane(group),
             {kOutOfBounds, fmt::format("calls the address {:#x}, where no function is", address)});
      }
      call_function(warp, step, FunctionId(id), group);
    });
  });
}

void leave(Warp& warp, const Step& step, Mask lanes) {
  const Program& program = warp.block.program;
  const CallValues results(warp, program.routines[step.function].results, lanes);
  const Row* frame = warp.frame.values;
  for (const unsigned lane : Each{lanes}) {
    warp.local.close(lane, frame[kLocalBase][lane] - kLocalWindow, frame[kLocalTop][lane] - kLocalWindow);
  }
  // A call's step decides the size of the caller's frame, so its lanes all return to the same one.
  const u32 own_frame = warp.frame_row;
  for_each_value(frame[kReturnStep], lanes, [&](u32 call_step, Mask group) {
    const Step& site = program.steps[call_step];
    warp.enter_frame(own_frame - program.routines[site.function].rows);
    results.deliver(warp, site.get<CallSite>().results, group);
    warp.go_to(StepId(call_step).next(), warp.frame_row, group);
  });
  warp.enter_frame(own_frame);
}

}  // namespace

void emit_return(Lowering& to) {
  if (to.function().is_entry) return emit_exit(to);
  Step& step = to.emit(leave, {}, {});
  step.flow = Flow::Transfer;
  step.effort = kGreatEffort;
}

void lower_call(Lowering& to) {
  using isa::Operand;
  if (to.op() == Op::Ret) return emit_return(to);
  CallSite site{to.locations_of(to.call_operands(Operand::kArguments)),
                to.locations_of(to.call_operands(Operand::kResults))};
  Step& step = to.emit(call, {}, {to.in(to.call_operands(Operand::kCallee).front(), Type::U64)});
  step.flow = Flow::Transfer;
  step.required = 1;
  step.effort = kGreatEffort;
  to.attach(std::move(site));
}

}  // namespace ptxkit::emulator
