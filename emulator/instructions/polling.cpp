#include "instructions/polling.h"

#include <algorithm>
#include <set>
#include <tuple>

namespace ptxkit::emulator {
namespace {

using isa::Instruction;
using isa::Op;
using isa::Operand;

// The registers whose values can reach a branch, other than through memory.
std::vector<bool> find_steering(const isa::Module& module, const isa::Function& function) {
  std::vector<isa::Adjacency<>::Entry> edges;
  std::vector<std::uint32_t> pending;
  for (const Instruction& instruction : module.body(function)) {
    const std::span<const Operand> operands = module.operands_of(instruction);
    for (const Operand& source : operands) {
      if (!source.reads_register() || source.has(Operand::kAddress)) continue;
      if (instruction.op == Op::Bra) pending.push_back(source.id);
      for (const Operand& result : operands) {
        if (result.writes_register()) edges.emplace_back(result.id, source.id);
      }
    }
  }
  const isa::Adjacency<> sources(function.registers.count, edges);
  std::vector<bool> steers(function.registers.count);
  while (!pending.empty()) {
    const std::uint32_t id = pending.back();
    pending.pop_back();
    if (steers[id]) continue;
    steers[id] = true;
    pending.insert(pending.end(), sources[id].begin(), sources[id].end());
  }
  return steers;
}

}  // namespace

std::vector<bool> find_polling_loads(const isa::Module& module, const isa::Function& function,
                                     const isa::ControlFlow& flow, const isa::Loops& loops) {
  const std::span<const Instruction> body = module.body(function);
  const auto is_candidate = [](const Instruction& each) {
    return each.effects().is_plain(isa::Effect::Load) &&
           (each.effects().is_volatile() || each.signature->has(isa::Mod::Uncached));
  };
  std::vector<bool> polls(body.size());
  if (std::ranges::none_of(body, is_candidate)) return polls;

  const auto address_of = [&](const Instruction& load) {
    const Operand& base = module.operand_of(load, isa::Role::Address);
    return std::tuple(base.kind, base.id, base.value);
  };
  const std::vector<bool> steers = find_steering(module, function);
  const auto is_steering = [&](const Operand& each) { return each.writes_register() && steers[each.id]; };
  std::set<decltype(address_of(body.front()))> polled;
  for (std::size_t at = 0; at < body.size(); ++at) {
    const bool is_in_loop = loops.innermost[flow.block_of[at]] != kNone;
    if (is_candidate(body[at]) && is_in_loop && std::ranges::any_of(module.operands_of(body[at]), is_steering)) {
      polled.insert(address_of(body[at]));
    }
  }
  for (std::size_t at = 0; at < body.size(); ++at)
    polls[at] = is_candidate(body[at]) && polled.contains(address_of(body[at]));
  return polls;
}

}  // namespace ptxkit::emulator
