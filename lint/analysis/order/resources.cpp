// What the warps of a block take from a common pool: registers, and columns of tensor memory.
#include "analysis/order/schedule.h"

namespace ptxkit::lint {
namespace {

constexpr std::int64_t kColumns = 512;
constexpr std::int64_t kRegisterUnit = 8;

}  // namespace

bool Schedule::use_resources(AgentId agent, const Event& event) {
  const isa::LaunchBounds& bounds = walk_.function.bounds;
  Resources& block = resources_[agents_[agent].block];
  block.warps.resize(agents_.warps_of_a_block(),
                     {(bounds.register_budget() + kRegisterUnit - 1) / kRegisterUnit * kRegisterUnit, EventId(kNone)});
  auto& [registers, last_event] = block.warps[agents_[agent].warp];
  const EventId at = runners_[agent].at;
  if (last_event != kNone && last_event >= at) return true;

  const isa::Signature& signature = *instruction_of(agent).signature;
  const std::int64_t count = number_for(agent, event.signal->count);
  if (event.kind == Event::Kind::Registers) {
    // ptxas ignores the instruction unless a directive says what the kernel starts with.
    if (!bounds.max_registers && !bounds.max_block && !bounds.required_block) return true;
    // With no more than a bound on the block, ptxas may start with fewer.
    const bool is_sure =
        last_event != kNone || !signature.has(isa::Mod::Inc) || bounds.max_registers || bounds.min_blocks_per_sm;
    if (is_sure && (signature.has(isa::Mod::Inc) ? count < registers : count > registers))
      fail(Hazard::Kind::RegistersBackwards, at, {}, registers, count);
    if (count > registers + block.spare_registers) return false;
    block.spare_registers -= count - std::exchange(registers, count);
  } else if (signature.has(isa::Role::Address)) {
    if (block.columns + count > std::max(kColumns, count)) return false;
    block.columns += count;
    block.last_allocation = at;
  } else {
    if (count > block.columns) fail(Hazard::Kind::ColumnsNotHeld, at, {}, block.columns, count);
    block.columns = std::max<std::int64_t>(block.columns - count, 0);
    if (block.columns == 0) graph_.last_frees.push_back(now(agent));
  }
  last_event = at;
  return true;
}

bool Schedule::explain_resources(AgentId agent) {
  const bool wants_registers = waits_at(agent, Event::Kind::Registers);
  if (!wants_registers && !waits_at(agent, Event::Kind::Columns)) return false;
  const Resources& block = resources_[agents_[agent].block];
  fail(wants_registers ? Hazard::Kind::RegistersLacking : Hazard::Kind::ColumnsLacking, runners_[agent].at, {},
       wants_registers ? block.warps[agents_[agent].warp].first + block.spare_registers : kColumns - block.columns,
       number_for(agent, event_of(agent).signal->count));
  return true;
}

void Schedule::check_columns() {
  for (const Resources& block : resources_) {
    if (block.columns > 0) fail(Hazard::Kind::ColumnsKept, block.last_allocation, {}, block.columns);
  }
}

}  // namespace ptxkit::lint
