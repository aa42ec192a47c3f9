#include <algorithm>
#include <utility>

#include "context.h"
#include "names.h"
#include "rules/registry.h"

namespace ptxkit::lint {
namespace {

using isa::Instruction;
using isa::Op;
using isa::Operand;
using isa::OperandKind;

bool computes_in_f64(const Instruction& instruction) {
  const isa::Signature& signature = *instruction.signature;
  if (signature.types[0] != Type::F64 && signature.types[1] != Type::F64) return false;
  return !signature.effects.only_moves && instruction.effect != isa::Effect::Load &&
         instruction.effect != isa::Effect::Store;
}

bool widens(const Instruction& instruction) {
  return instruction.op == Op::Cvt && instruction.signature->types[1] != Type::F64;
}

// Where the first operand of an f64 instruction that is a literal or a parameter gets its value.
std::optional<Finding::Evidence> literal_or_parameter(FunctionContext& context, const Instruction& instruction) {
  const isa::Module& module = context.module;
  for (const Operand& operand : module.operands_of(instruction)) {
    if (!reads(operand.access) || operand.position == Operand::kGuard || operand.has(Operand::kAddress)) continue;
    if (instruction.rule_of(operand).type != Type::F64) continue;
    const Operand& source = context.definitions().source_of(operand);
    if (source.kind == OperandKind::Constant) return {{source.span, "an f64 literal"}};
    if (source.kind != OperandKind::Register || context.definitions().of(source).size() != 1) continue;
    const Instruction& writer = context.body[context.definitions().of(source).front()];
    const Operand& address = module.operands_of(writer).back();
    const bool is_parameter = writer.effect == isa::Effect::Load && address.kind == OperandKind::Variable &&
                              module.variables[address.id].role != isa::Variable::Role::Plain;
    if (is_parameter) return {{address.span, "an f64 parameter"}};
  }
  return std::nullopt;
}

// The f64 instructions at the highest level that any has. Allowing a statement also allows what is computed from its
// result.
std::vector<const Instruction*> reportable_instructions(FunctionContext& context) {
  std::vector<const Instruction*> work;
  if (!context.file.levels.varies()) {
    for (const Instruction& instruction : context.body) {
      if (computes_in_f64(instruction)) work.push_back(&instruction);
    }
    return work;
  }
  Level highest = Level::Allow;
  std::vector<bool> is_excused(context.function.registers.count);
  for (const Instruction& instruction : context.body) {
    const std::span<const Operand> operands = context.module.operands_of(instruction);
    const bool is_work = computes_in_f64(instruction);
    if (!is_work && instruction.signature->type() != Type::F64 && instruction.signature->type() != Type::B64) continue;
    const Level level = context.file.level_at(context.span_of(instruction));
    const bool excused = level == Level::Allow || std::ranges::any_of(operands, [&](const Operand& each) {
                           return each.reads_register() && is_excused[each.id];
                         });
    for (const Operand& operand : operands) {
      if (operand.writes_register())
        is_excused[operand.id] = excused && bits_of(context.module.register_type(context.function, operand.id)) == 64;
    }
    if (!is_work || excused || level < highest) continue;
    if (std::exchange(highest, level) < level) work.clear();
    work.push_back(&instruction);
  }
  return work;
}

void check_double_precision_use(FunctionContext& context) {
  if (std::ranges::none_of(context.body, computes_in_f64)) return;
  const std::vector<const Instruction*> work = reportable_instructions(context);
  const Options& options = context.file.options;
  if (work.empty() || (!options.extras.double_templates && !options.config->extras.double_templates &&
                       is_instance_for_double(context.function.name)))
    return;

  const Instruction& first = *work.front();
  Finding finding{.span = context.span_of(first),
                  .help =
                      "f64 runs at 1/64 of the f32 rate on most GPUs, and at 1/2 on the best; use f32 (in CUDA, "
                      "1.0f and sqrtf), or allow this rule where the precision is meant",
                  .instruction = &first};
  const auto arithmetic = std::ranges::find_if_not(work, [](const Instruction* each) { return widens(*each); });
  const auto origin = arithmetic == work.end() ? std::nullopt : literal_or_parameter(context, **arithmetic);
  std::string entrance;
  if (widens(first)) {
    finding.span = context.module.operand_of(first, isa::Role::A).span;
    entrance = fmt::format("; it starts where this .{} is widened", name_of(first.signature->types[1]));
    if (origin) finding.notes.push_back({origin->span, origin->message + " may be the reason"});
  } else if (origin) {
    finding.span = origin->span;
    entrance = "; it starts with " + origin->message;
    if (!context.span_of(first).contains(origin->span.begin))
      finding.notes.push_back({context.span_of(first), "first used here"});
  }
  finding.message =
      fmt::format("{} has {}{}", context.name(), counted(work.size(), "double-precision instruction"), entrance);
  context.report(std::move(finding));
}

}  // namespace

const Rule kDoublePrecisionUse{
    .name = "double-precision-use",
    .is_once_a_function = true,
    .summary = "f64 arithmetic and conversions",
    .explanation =
        R"(Finds functions that compute in f64 or convert to or from it. Loads, stores and copies do not count.
There is one finding a function, at the place where the f64 came in: a widening `cvt`, a literal or a parameter.

Most GPUs run f64 at 1/64 of the f32 rate, and each value takes two registers. The usual cause is an accident in
the source, such as `x * 0.1` for `x * 0.1f`. Allowing one statement also allows what is computed from its result.

Found:
```ptx
.func (.reg .f32 %y) tenth(.reg .f32 %x) {
    .reg .f64 %wide;
    cvt.f64.f32    %wide, %x;
    mul.f64        %wide, %wide, 0.1;
    cvt.rn.f32.f64 %y, %wide;
}
```
Better:
```ptx
.func (.reg .f32 %y) tenth(.reg .f32 %x) {
    mul.f32 %y, %x, 0.1;
}
```
)",
    .check_function = check_double_precision_use,
};

}  // namespace ptxkit::lint
