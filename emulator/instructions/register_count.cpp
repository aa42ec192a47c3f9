// setmaxnreg. A warp that asks for more registers waits until others have given back enough; exiting gives back none.
#include <fmt/format.h>

#include "instructions/families.h"
#include "state/faults.h"

namespace ptxkit::emulator {
namespace {

constexpr u32 kRegisterUnit = 8;

void grant_registers(Block& block) {
  for (Warp& warp : block.warps) {
    if (warp.wait != Wait::Registers || warp.registers_wanted > warp.registers + block.spare_registers) continue;
    block.spare_registers -= warp.registers_wanted - std::exchange(warp.registers, warp.registers_wanted);
    warp.wait = Wait::None;
  }
}

void set_register_count(Warp& warp, const Step& step, Mask lanes) {
  const auto wanted = static_cast<u32>(step.immediate);
  if (warp.registers == 0) {
    warp.registers = step.get<u32>();
  } else if (step.has(Mod::Inc) ? wanted < warp.registers : wanted > warp.registers) {
    fail(warp, first_lane(lanes),
         {kRegisterBudget,
          fmt::format("{} its registers from {} to {}", step.has(Mod::Inc) ? "raises" : "lowers", warp.registers,
                      wanted),
          "use 'setmaxnreg.inc' to get more, and 'setmaxnreg.dec' to keep fewer"});
  }
  warp.registers_wanted = wanted;
  warp.start_waiting(Wait::Registers);
  grant_registers(warp.block);
  // What it gave back may be what an earlier warp waits for.
  grant_registers(warp.block);
}

}  // namespace

void lower_register_count(Lowering& to) {
  const isa::LaunchBounds& bounds = to.module.functions[to.draft.program.kernel].bounds;
  // ptxas ignores the instruction unless a directive says what the kernel starts with.
  if (!bounds.max_registers && !bounds.max_block && !bounds.required_block) return lower_control(to);
  Step& step = to.emit(set_register_count, {}, {});
  step.flow = Flow::Aligned;
  step.immediate = static_cast<s64>(to.literal(Role::Count).value_or(0));
  to.attach(static_cast<u32>(round_up(bounds.register_budget(), kRegisterUnit)));
}

}  // namespace ptxkit::emulator
