// Lays out a kernel's variables and frames, and lowers its blocks in an order that makes lanes reconverge.
#include "instructions/draft.h"

#include <set>

#include "instructions/families.h"
#include "instructions/polling.h"
#include "instructions/register_rows.h"
#include "instructions/wgmma_registers.h"

namespace ptxkit::emulator {
namespace {

using isa::Operand;
using isa::OperandKind;

// Visits the operands of a function's header and body.
template <typename Visit>
void for_each_operand(const isa::Module& module, const isa::Function& function, const Visit& visit) {
  for (const Range formals : {function.parameters, function.results})
    std::ranges::for_each(slice(module.operands, formals), visit);
  for (const isa::Instruction& each : module.body(function)) std::ranges::for_each(module.operands_of(each), visit);
}

// The kernel comes first. Any function whose address is taken may be the target of an indirect call.
std::vector<FunctionId> reachable_functions(const isa::Module& module, FunctionId kernel) {
  std::vector<FunctionId> found{kernel};
  std::vector<bool> is_found(module.functions.size());
  const auto reach = [&](FunctionId named) {
    const FunctionId id = definition_of(module, named);
    if (is_found[id] || !module.functions[id].is_defined || module.functions[id].is_entry) return;
    is_found[id] = true;
    found.push_back(id);
  };
  bool calls_indirectly = false;
  for (std::size_t next = 0; next < found.size();) {
    for (const isa::Instruction& instruction : module.body(module.functions[found[next++]])) {
      if (instruction.op != Op::Call) continue;
      const Operand& callee = module.operands_at(instruction, Operand::kCallee).front();
      if (callee.kind == OperandKind::Function) {
        reach(function_of(callee));
      } else if (!std::exchange(calls_indirectly, true)) {
        for (FunctionId id(0); id < module.functions.size(); ++id) {
          if (module.functions[id].is_address_taken) reach(id);
        }
      }
    }
  }
  return found;
}

bool reads_reserved_offset(const isa::Module& module, const isa::Function& function) {
  return std::ranges::any_of(module.body(function), [&](const isa::Instruction& instruction) {
    return std::ranges::any_of(module.operands_of(instruction), [](const Operand& operand) {
      return operand.kind == OperandKind::Special && is_reserved_offset(static_cast<isa::Special>(operand.id));
    });
  });
}

void place_shared_variables(ProgramDraft& draft, const std::vector<FunctionId>& functions) {
  const isa::Module& module = draft.image.module;
  std::set<VariableId> used;
  for (const FunctionId function : functions) {
    for (const Operand& name : slice(module.references, module.functions[function].references)) {
      if (name.kind == OperandKind::Variable && module.variables[name.id].space == Space::Shared)
        used.insert(variable_of(name));
    }
  }
  std::vector<Placement>& shared = draft.program.shared;
  // It comes first, where the special registers look for it.
  if (std::ranges::any_of(functions, [&](u32 id) { return reads_reserved_offset(module, module.functions[id]); })) {
    Segment::place(shared, kSharedWindow, Placement::kReserved, Placement::kReservedBytes, 16);
  }
  u32 dynamic_alignment = 1;
  u64 packed_bytes = 0;
  for (const VariableId id : used) {
    const isa::Variable& variable = module.variables[id];
    if (variable.is_defined) {
      draft.places[id] = Segment::place(shared, kSharedWindow, id, variable.size, variable.alignment);
      packed_bytes = round_up(packed_bytes, variable.alignment) + variable.size;
    } else {
      dynamic_alignment = std::max(dynamic_alignment, variable.alignment);
    }
  }
  const u32 dynamic = Segment::place(shared, kSharedWindow, VariableId(), 0, dynamic_alignment);
  draft.program.static_shared_bytes = round_up(packed_bytes, dynamic_alignment);
  for (const VariableId id : used) draft.places.try_emplace(id, dynamic);
}

void place_parameters(ProgramDraft& draft, const isa::Function& kernel) {
  const isa::Module& module = draft.image.module;
  for (const Operand& name : slice(module.operands, kernel.parameters)) {
    const isa::Variable& variable = module.variables[name.id];
    draft.places[variable_of(name)] =
        Segment::place(draft.program.parameters, kParamWindow, variable_of(name), variable.size, variable.alignment);
  }
}

FunctionDraft lay_out_frame(ProgramDraft& draft, FunctionId id, const isa::ControlFlow& flow) {
  const isa::Module& module = draft.image.module;
  const isa::Function& function = module.functions[id];
  Routine& routine = draft.program.routines[id];
  FunctionDraft frame{.id = id, .is_read = std::vector<bool>(function.registers.count)};
  frame.rows = assign_rows(module, function, flow, routine.rows);
  frame.first_temporary = routine.rows;

  std::set<VariableId> locals;
  for_each_operand(module, function, [&](const Operand& operand) {
    if (operand.reads_register()) frame.is_read[operand.id] = true;
    if (operand.kind == OperandKind::Variable && is_in_frame(module.variables[operand.id]))
      locals.insert(variable_of(operand));
  });
  // A frame that is too large overflows the stack when it is entered.
  const auto capped = [](u64 offset) { return static_cast<u32>(std::min<u64>(offset, LocalMemory::kMaxOffset + 1)); };
  for (const VariableId local : locals) {
    const isa::Variable& variable = module.variables[local];
    const u32 begin = draft.places[local] = capped(round_up(routine.local_bytes, variable.alignment));
    routine.locals.push_back({begin, capped(begin + variable.size), local});
    routine.local_bytes = capped(begin + variable.size + LocalMemory::kGapBytes);
    routine.local_alignment = std::max(routine.local_alignment, variable.alignment);
  }
  if (!function.is_entry) {
    Lowering header(draft, frame);
    routine.parameters = header.locations_of(slice(module.operands, function.parameters));
    routine.results = header.locations_of(slice(module.operands, function.results));
  }
  return frame;
}

void lower_instruction(ProgramDraft& draft, FunctionDraft& function, u32 instruction) {
  const std::size_t first = draft.program.steps.size();
  announce_wgmma_registers(draft, function, instruction);
  Lowering to(draft, function, instruction);
  try {
    const Family lower = family_of(to.signature());
    if (lower == nullptr) throw Unsupported{unsupported_reason(to.signature())};
    lower(to);
  } catch (Unsupported& unsupported) {
    emit_unsupported(to, std::move(unsupported.reason));
  }
  draft.program.steps[first].starts_instruction = true;
}

// The scheduler always runs the lanes at the lowest step. With every block after those that lead to it, and every loop
// in one piece, lanes therefore wait for each other wherever their paths join.
void lower_function(ProgramDraft& draft, FunctionId id) {
  const isa::Module& module = draft.image.module;
  const isa::Function& function = module.functions[id];
  const isa::ControlFlow flow(module, function);
  const isa::Loops loops(flow);
  FunctionDraft frame = lay_out_frame(draft, id, flow);
  frame.polls = find_polling_loads(module, function, flow, loops);
  if (draft.options.sanitize) frame.is_for_wgmma = find_wgmma_registers(module, function);

  std::vector<Step>& steps = draft.program.steps;
  const StepId first_step = draft.program.routines[id].first_step = StepId(steps.size());
  std::vector<u32> step_of_block(flow.blocks.size());
  for (const u32 block : loops.order) {
    step_of_block[block] = steps.size();
    const Range range = flow.blocks[block];
    for (u32 at = range.first; at < range.end(); ++at)
      lower_instruction(draft, frame, function.instructions.first + at);

    Lowering to(draft, frame);
    const bool is_last = block + 1 == flow.blocks.size();
    const bool goes_on = std::ranges::count(flow.successors[block], block + 1) > 0;
    if (goes_on && loops.rank[block + 1] != loops.rank[block] + 1) emit_branch(to, range.end());
    // The end of the body returns, and so does a .noreturn function's caller if it comes back all the same.
    if (is_last || (!goes_on && module.body(function)[range.end() - 1].op == Op::Call)) {
      emit_return(to);
    }
  }
  for (Step& step : std::span(steps).subspan(first_step)) {
    if (step.flow == Flow::Branch) step.immediate = step_of_block[flow.block_of[step.immediate]];
  }
}

}  // namespace

Program build_program(const Image& image, const CpuOptions& options, FunctionId kernel) {
  const isa::Module& module = image.module;
  ProgramDraft draft{image, options};
  Program& program = draft.program;
  program.module = &module;
  program.kernel = kernel;

  const std::vector<FunctionId> functions = reachable_functions(module, kernel);
  place_shared_variables(draft, functions);
  place_parameters(draft, module.functions[kernel]);
  for (const FunctionId function : functions) lower_function(draft, function);
  program.effort_before.push_back(0);
  for (std::size_t at = 0; at < program.steps.size(); ++at) {
    program.effort_before.push_back(program.effort_before.back() + program.steps[at].effort);
    program.steps[at].slots = program.slots.data() + draft.first_slots[at];
  }
  hoist_unsupported(program);
  return std::move(program);
}

}  // namespace ptxkit::emulator
