// Liveness, one register at a time: from each read, walk back to the writes. Most registers never leave their block.
#include "analysis/pressure.h"

#include <algorithm>
#include <numeric>

namespace ptxkit::lint {
namespace {

using isa::Op;
using isa::Operand;
using isa::OperandKind;

// A read or a write of a register: twice the instruction's number, plus one if it replaces the value.
using Touch = std::uint32_t;

constexpr InstructionId instruction_of(Touch touch) { return InstructionId(touch / 2); }
constexpr bool replaces(Touch touch) { return touch % 2 != 0; }

bool is_not_floating(Type type) { return is_integer_or_bits(type) || type == Type::Pred || type == Type::None; }

// Whether ptxas can make the result again from its operands, or else keep it in one of the warp's uniform registers.
bool is_cheap(const isa::Module& module, const isa::Instruction& instruction) {
  const isa::Effects& effects = instruction.effects();
  if (effects.is_plain(isa::Effect::Load)) {
    const Operand& address = module.operand_of(instruction, isa::Role::Address);
    return instruction.signature->space() == Space::Const ||
           (address.kind == OperandKind::Variable &&
            module.variables[address.id].role == isa::Variable::Role::KernelParameter);
  }
  if (effects.only_moves) return true;
  return instruction.only_computes() && !effects.calls_routine &&
         std::ranges::all_of(instruction.signature->types, is_not_floating);
}

// The registers that ptxas needs at an instruction, when `live` are live after it. The numbers are fitted to
// what ptxas 13 does with cuBLAS.
std::uint32_t registers_needed(const isa::Module& module, const isa::Instruction& instruction, InstructionId at,
                               std::uint32_t live) {
  constexpr std::uint32_t kAroundLoop = 2, kForDivision = 6, kForWideDivision = 10;
  const isa::Effects& effects = instruction.effects();
  if (effects.calls_routine && !instruction.signature->has(isa::Mod::Approx))
    return live + (bits_of(instruction.signature->type()) == 64 ? kForWideDivision : kForDivision);
  if (instruction.op == Op::Bra && module.operand_of(instruction, isa::Role::Target).id <= at)
    return live + kAroundLoop;
  const bool keeps_order = effects.kind == isa::Effect::Branch || effects.is_plain(isa::Effect::Store) ||
                           effects.is_volatile() || effects.kind == isa::Effect::Exchange ||
                           effects.kind == isa::Effect::Barrier;
  // Between the instructions that keep their order, ptxas moves the others so that fewer values are live.
  return keeps_order ? live - live / 16 : live / 2;
}

class Liveness {
 public:
  Liveness(const isa::ControlFlow& flow, bool stops_at_first_write)
      : flow_(flow),
        stops_at_first_write_(stops_at_first_write),
        change_(flow.block_of.size() + 1),
        marks_(flow.blocks.size()),
        steps_left_(static_cast<std::int64_t>(kStepsPerInstruction * flow.block_of.size())) {}

  /// `on_unread` gets each instruction that writes a value which nothing reads.
  template <typename OnUnread>
  void add(RegisterId id, std::span<const Touch> touches, int weight, const OnUnread& on_unread) {
    assert(!touches.empty());
    const bool stays_in_block = block(touches.front()) == block(touches.back()) && replaces(touches.front());
    if (!stays_in_block) find_live_blocks(id, touches, weight);

    // Within each block that mentions it, the register is live from a write up to the last read of that value.
    std::uint32_t live_until = kNone;
    for (std::size_t at = touches.size(); at-- > 0;) {
      const BlockId here = block(touches[at]);
      const Range range = flow_.blocks[here];
      if (at + 1 == touches.size() || block(touches[at + 1]) != here)
        live_until = marks_[here].live_out == id ? range.end() : kNone;
      if (!replaces(touches[at])) {
        if (live_until == kNone) live_until = instruction_of(touches[at]);
      } else if (live_until != kNone) {
        cover(instruction_of(touches[at]), std::exchange(live_until, kNone), weight);
      } else {
        on_unread(instruction_of(touches[at]));
      }
      const bool is_first_in_block = at == 0 || block(touches[at - 1]) != here;
      if (is_first_in_block && live_until != kNone) cover(range.first, live_until, weight);
    }
  }

  /// Ask before each register.
  bool has_work_left(Cutoffs& cutoffs) const {
    if (steps_left_ < 0) cutoffs.record(Cutoff::Liveness);
    return steps_left_ >= 0;
  }

  /// The weight of what is live after each instruction.
  std::vector<int> totals() && {
    std::partial_sum(change_.begin(), change_.end(), change_.begin());
    return std::move(change_);
  }

 private:
  static constexpr std::size_t kStepsPerInstruction = 300;

  // Each holds the id of the last register for which it was true of the block.
  struct Marks {
    RegisterId mentions;
    RegisterId live_out;
  };

  [[nodiscard]] BlockId block(Touch touch) const { return flow_.block_of[instruction_of(touch)]; }

  void cover(std::uint32_t first, std::uint32_t end, int weight) {
    change_[first] += weight;
    change_[end] -= weight;
  }

  void find_live_blocks(RegisterId id, std::span<const Touch> touches, int weight) {
    for (const Touch touch : touches) {
      Marks& marks = marks_[block(touch)];
      if (marks.mentions != id && !replaces(touch)) live_in_.push_back(block(touch));
      marks.mentions = id;
    }
    // A path on which the register was never written carries no value, so do not follow one above the first write.
    const BlockId first_block =
        stops_at_first_write_ && replaces(touches.front()) ? block(touches.front()) : BlockId(0);
    while (!live_in_.empty()) {
      const BlockId next = live_in_.back();
      live_in_.pop_back();
      for (const std::uint32_t predecessor : flow_.predecessors[next]) {
        const BlockId previous(predecessor);
        --steps_left_;
        Marks& marks = marks_[previous];
        if (marks.live_out == id || previous < first_block) continue;
        marks.live_out = id;
        if (marks.mentions == id) continue;  // If it does not replace the value, it was on the list from the start.
        cover(flow_.blocks[previous].first, flow_.blocks[previous].end(), weight);
        live_in_.push_back(previous);
      }
    }
  }

  const isa::ControlFlow& flow_;
  bool stops_at_first_write_;
  std::vector<int> change_;
  IdVector<BlockId, Marks> marks_;
  std::vector<BlockId> live_in_;
  std::int64_t steps_left_;
};

}  // namespace

IdVector<InstructionId, std::uint32_t> count_unread_results(const isa::Module& module, const isa::Function& function,
                                                            const isa::ControlFlow& flow, Cutoffs& cutoffs) {
  const std::span<const isa::Instruction> body = module.body(function);
  std::vector<isa::Adjacency<Touch>::Entry> entries;
  for (InstructionId at{0}; at < body.size(); ++at) {
    for (const Operand& operand : module.operands_of(body[at])) {
      if (operand.reads_register()) entries.emplace_back(operand.id, 2 * at);
    }
    for (const Operand& operand : module.operands_of(body[at])) {
      // A guarded write lets the old value through, which counts as reading it.
      if (operand.writes_register() && body[at].has_guard) entries.emplace_back(operand.id, 2 * at);
      if (operand.writes_register()) entries.emplace_back(operand.id, 2 * at + 1);
    }
  }
  const isa::Adjacency<Touch> touches(function.registers.count, entries);
  std::vector<bool> is_result(function.registers.count);
  for (const Operand& result : slice(module.operands, function.results)) {
    if (result.kind == OperandKind::Register) is_result[result.id] = true;
  }
  IdVector<InstructionId, std::uint32_t> unread(body.size());
  Liveness liveness(flow, false);
  for (RegisterId id{0}; id < function.registers.count && liveness.has_work_left(cutoffs); ++id) {
    if (!touches[id].empty() && !is_result[id])
      liveness.add(id, touches[id], 0, [&](InstructionId at) { ++unread[at]; });
  }
  return unread;
}

Pressure measure_pressure(const isa::Module& module, const isa::Function& function, const isa::ControlFlow& flow,
                          Cutoffs& cutoffs) {
  const std::span<const isa::Instruction> body = module.body(function);
  // Unset and Free take no register of the thread's. Free has one write, which is the same for all threads.
  enum class Storage : std::uint8_t { Unset, Free, InRegister };
  IdVector<RegisterId, Storage> kept(function.registers.count, Storage::Unset);
  for (const Operand& parameter : slice(module.operands, function.parameters)) {
    if (parameter.kind == OperandKind::Register) kept[register_of(parameter)] = Storage::InRegister;
  }
  std::vector<isa::Adjacency<Touch>::Entry> entries;
  entries.reserve(3 * body.size());
  for (InstructionId at{0}; at < body.size(); ++at) {
    const std::span<const Operand> operands = module.operands_of(body[at]);
    bool is_free = true;
    for (const Operand& operand : operands) {
      is_free &= operand.kind != OperandKind::Special || static_cast<isa::Special>(operand.id) != isa::Special::Tid;
      if (!operand.reads_register()) continue;
      is_free &= kept[register_of(operand)] == Storage::Free;
      if (kept[register_of(operand)] != Storage::Unset) entries.emplace_back(operand.id, 2 * at);
    }
    for (const Operand& operand : operands) {
      if (!operand.writes_register()) continue;
      const bool is_first = kept[register_of(operand)] == Storage::Unset;
      kept[register_of(operand)] =
          is_first && is_free && is_cheap(module, body[at]) ? Storage::Free : Storage::InRegister;
      // A guarded write may leave the old value, if there is one.
      if (is_first || !body[at].has_guard) entries.emplace_back(operand.id, 2 * at + 1);
    }
  }

  const isa::Adjacency<Touch> touches(kept.size(), entries);
  Liveness liveness(flow, true);
  for (RegisterId id{0}; id < kept.size() && liveness.has_work_left(cutoffs); ++id) {
    const Type type = module.register_type(function, id);
    if (kept[id] == Storage::InRegister && type != Type::Pred && !touches[id].empty())
      liveness.add(id, touches[id], static_cast<int>(bits_of(type) + 31) / 32, [](std::uint32_t) {});
  }

  const std::vector<int> totals = std::move(liveness).totals();
  Pressure pressure;
  for (InstructionId at{0}; at < body.size(); ++at) {
    assert(totals[at] >= 0);
    const auto live = static_cast<std::uint32_t>(totals[at]);
    pressure.needed = std::max(pressure.needed, registers_needed(module, body[at], at, live));
    if (live > pressure.peak) pressure = {live, at, pressure.needed};
  }
  return pressure;
}

bool may_need_more_than(const isa::Module& module, const isa::Function& function, std::uint32_t budget) {
  // Going backwards, a register counts from a read on, until a write of it is met.
  std::vector<std::uint8_t> words(function.registers.count);
  std::uint32_t live = 0;
  const std::span<const isa::Instruction> body = module.body(function);
  for (auto instruction = body.rbegin(); instruction != body.rend(); ++instruction) {
    for (const Operand& operand : module.operands_of(*instruction)) {
      if (operand.kind != OperandKind::Register) continue;
      live -= words[operand.id];
      words[operand.id] = reads(operand.access) ? (bits_of(module.register_type(function, operand.id)) + 16) / 32 : 0;
      live += words[operand.id];
    }
    // That leaves out what a loop keeps for its next trip, which seldom doubles it.
    if (2 * live > budget) return true;
  }
  return false;
}

std::uint32_t raised_register_budget(const isa::Module& module, const isa::Function& function) {
  std::uint32_t budget = function.bounds.register_budget();
  for (const isa::Instruction& instruction : module.body(function)) {
    if (instruction.op == Op::SetMaxNReg)
      budget = std::max<std::uint32_t>(budget, module.operand_of(instruction, isa::Role::Count).value);
  }
  return budget;
}

}  // namespace ptxkit::lint
