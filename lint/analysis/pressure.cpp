// Liveness, one register at a time: from each read, walk back to the writes. Most registers never leave their block.
#include "analysis/pressure.h"

#include <algorithm>
#include <cmath>

namespace ptxkit::lint {
namespace {

using isa::Op;
using isa::Operand;
using isa::OperandKind;

// A read or a write of a register: twice the instruction's number, plus one if it replaces the value.
using Event = std::uint32_t;

constexpr std::uint32_t instruction_of(Event event) { return event / 2; }
constexpr bool replaces(Event event) { return event % 2 != 0; }

struct RegisterFacts {
  std::uint32_t writes = 0;
  bool is_free = false;  // Its one write can be repeated wherever it is needed.
};

bool is_free_to_repeat(const isa::Module& module, const isa::Instruction& instruction,
                       std::span<const RegisterFacts> facts) {
  if (instruction.operands.count != 2) return false;
  const Operand& source = module.operands_of(instruction)[1];
  if (instruction.op == Op::Ld) {
    return source.kind == OperandKind::Variable &&
           (instruction.signature->space() == Space::Const ||
            module.variables[source.id].role == isa::Variable::Role::KernelParameter);
  }
  const bool is_copy = instruction.op == Op::Mov || instruction.op == Op::Cvta || instruction.op == Op::CvtaTo;
  return is_copy && (source.kind != OperandKind::Register || facts[source.id].is_free);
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
  void add(std::uint32_t id, std::span<const Event> events, int weight, const OnUnread& on_unread) {
    const bool stays_in_block = block(events.front()) == block(events.back()) && replaces(events.front());
    if (!stays_in_block) find_live_blocks(id, events, weight);

    // Within each block that mentions it, the register is live from a write up to the last read of that value.
    std::uint32_t live_until = kNone;
    for (std::size_t at = events.size(); at-- > 0;) {
      const std::uint32_t here = block(events[at]);
      const Range range = flow_.blocks[here];
      if (at + 1 == events.size() || block(events[at + 1]) != here)
        live_until = marks_[here].live_out == id ? range.end() : kNone;
      if (!replaces(events[at])) {
        if (live_until == kNone) live_until = instruction_of(events[at]);
      } else if (live_until != kNone) {
        cover(instruction_of(events[at]), std::exchange(live_until, kNone), weight);
      } else {
        on_unread(instruction_of(events[at]));
      }
      const bool is_first_in_block = at == 0 || block(events[at - 1]) != here;
      if (is_first_in_block && live_until != kNone) cover(range.first, live_until, weight);
    }
  }

  [[nodiscard]] bool gave_up() const { return steps_left_ < 0; }

  [[nodiscard]] Pressure peak() const {
    Pressure pressure;
    int live = 0;
    for (std::uint32_t at = 0; at < change_.size(); ++at) {
      live += change_[at];
      if (live > static_cast<int>(pressure.peak)) pressure = {static_cast<std::uint32_t>(live), at};
    }
    return pressure;
  }

 private:
  static constexpr std::size_t kStepsPerInstruction = 2000;

  // Each holds the id of the last register for which it was true of the block.
  struct Marks {
    std::uint32_t mentions = kNone;
    std::uint32_t live_out = kNone;
  };

  [[nodiscard]] std::uint32_t block(Event event) const { return flow_.block_of[instruction_of(event)]; }

  void cover(std::uint32_t first, std::uint32_t end, int weight) {
    change_[first] += weight;
    change_[end] -= weight;
  }

  void find_live_blocks(std::uint32_t id, std::span<const Event> events, int weight) {
    for (const Event event : events) {
      Marks& marks = marks_[block(event)];
      if (marks.mentions != id && !replaces(event)) live_in_.push_back(block(event));
      marks.mentions = id;
    }
    // A path on which the register was never written carries no value, so do not follow one above the first write.
    const std::uint32_t first_block = stops_at_first_write_ && replaces(events.front()) ? block(events.front()) : 0;
    while (!live_in_.empty()) {
      const std::uint32_t next = live_in_.back();
      live_in_.pop_back();
      for (const std::uint32_t previous : flow_.predecessors[next]) {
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
  std::vector<Marks> marks_;
  std::vector<std::uint32_t> live_in_;
  std::int64_t steps_left_;
};

}  // namespace

std::vector<std::uint32_t> count_unread_results(const isa::Module& module, const isa::Function& function,
                                                const isa::ControlFlow& flow) {
  const std::span<const isa::Instruction> body = module.body(function);
  std::vector<isa::Adjacency<Event>::Entry> entries;
  for (std::uint32_t at = 0; at < body.size(); ++at) {
    for (const Operand& operand : module.operands_of(body[at])) {
      if (operand.reads_register()) entries.emplace_back(operand.id, 2 * at);
    }
    for (const Operand& operand : module.operands_of(body[at])) {
      // A guarded write lets the old value through, which counts as reading it.
      if (operand.writes_register() && body[at].has_guard) entries.emplace_back(operand.id, 2 * at);
      if (operand.writes_register()) entries.emplace_back(operand.id, 2 * at + 1);
    }
  }
  const isa::Adjacency<Event> events(function.registers.count, entries);
  std::vector<bool> is_result(function.registers.count);
  for (const Operand& result : slice(module.operands, function.results)) {
    if (result.kind == OperandKind::Register) is_result[result.id] = true;
  }
  std::vector<std::uint32_t> unread(body.size());
  Liveness liveness(flow, false);
  for (std::uint32_t id = 0; id < function.registers.count && !liveness.gave_up(); ++id) {
    if (!events[id].empty() && !is_result[id]) liveness.add(id, events[id], 0, [&](std::uint32_t at) { ++unread[at]; });
  }
  return unread;
}

Pressure measure_pressure(const isa::Module& module, const isa::Function& function, const isa::ControlFlow& flow) {
  const std::span<const isa::Instruction> body = module.body(function);
  std::vector<RegisterFacts> facts(function.registers.count);
  std::vector<isa::Adjacency<Event>::Entry> entries;
  entries.reserve(3 * body.size());
  for (std::uint32_t at = 0; at < body.size(); ++at) {
    const std::span<const Operand> operands = module.operands_of(body[at]);
    for (const Operand& operand : operands) {
      if (operand.reads_register()) entries.emplace_back(operand.id, 2 * at);
    }
    for (const Operand& operand : operands) {
      if (!operand.writes_register()) continue;
      const bool is_first = facts[operand.id].writes++ == 0;
      facts[operand.id].is_free = is_first && is_free_to_repeat(module, body[at], facts);
      // A guarded write may leave the old value, if there is one.
      if (is_first || !body[at].has_guard) entries.emplace_back(operand.id, 2 * at + 1);
    }
  }

  const isa::Adjacency<Event> events(facts.size(), entries);
  Liveness liveness(flow, true);
  for (std::uint32_t id = 0; id < facts.size(); ++id) {
    const Type type = module.register_type(function, id);
    if (type == Type::Pred || facts[id].is_free || facts[id].writes == 0) continue;
    liveness.add(id, events[id], static_cast<int>(bits_of(type) + 31) / 32, [](std::uint32_t) {});
    if (liveness.gave_up()) return {};
  }
  return liveness.peak();
}

std::uint32_t register_budget(const isa::Function& function) {
  constexpr std::uint32_t kMost = 255;
  constexpr std::uint32_t kLeast = 24;
  constexpr double kRegisterFile = 65536;
  const isa::LaunchBounds& bounds = function.bounds;
  if (bounds.max_registers) return std::clamp(*bounds.max_registers, kLeast, kMost);
  const std::optional<isa::Extent> block = bounds.required_block ? bounds.required_block : bounds.max_block;
  if (!block) return kMost;
  // Warps are spread over four schedulers, each with a quarter of the file, and get registers eight at a time.
  const double warps =
      std::ceil(1.0 * (*block)[0] * (*block)[1] * (*block)[2] / 32) * bounds.min_blocks_per_sm.value_or(1);
  const auto budget = static_cast<std::uint32_t>(kRegisterFile / (std::ceil(warps / 4) * 4 * 32)) / 8 * 8;
  return std::clamp(budget, kLeast, kMost);
}

}  // namespace ptxkit::lint
