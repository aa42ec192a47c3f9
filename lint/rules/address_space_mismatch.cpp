#include "context.h"
#include "rules/registry.h"

namespace ptxkit::lint {
namespace {

std::string describe(Space space, bool is_generic) {
  if (space == Space::Generic) return "a generic address";
  return is_generic ? fmt::format("a generic address of .{} memory", name_of(space))
                    : fmt::format("an address in .{} space", name_of(space));
}

void check_address_space_mismatch(FunctionContext& context) {
  const Walk& walk = context.walk();
  for (const MemoryAccess& access : walk.accesses) {
    const Value& address = access.address;
    if (!address.is_address() || address.space == Space::Param || walk.steps[access.step].is_in_callee()) continue;
    const isa::Instruction& instruction = walk.instruction_at(access.step);
    const isa::Op op = instruction.op;
    // A matrix descriptor keeps only the low bits, which both kinds of address have in common.
    if (instruction.effect == isa::Effect::MatrixMultiply) continue;
    // What works on shared memory alone takes either kind of address.
    const bool is_for_shared = instruction.role_of(*access.operand) == isa::Role::Mbarrier ||
                               instruction.effects().is_asynchronous() || op == isa::Op::TensorMapReplace;
    if (access.space == Space::Generic && (is_for_shared || op == isa::Op::Other)) continue;
    const bool is_generic = address.has(Value::kGeneric);
    const bool needs_generic = op == isa::Op::CvtaTo || access.space == Space::Generic;
    const bool has_right_space = access.space == Space::Generic || access.space == address.space;
    // A global address is its own generic one.
    if (has_right_space && (is_generic == needs_generic || address.space == Space::Global)) continue;

    const bool is_conversion = op == isa::Op::Cvta || op == isa::Op::CvtaTo;
    Finding finding{.span = access.operand->span,
                    .message = fmt::format("{} needs {}, but this is {}", quote(instruction.signature->mnemonic),
                                           describe(access.space, needs_generic), describe(address.space, is_generic)),
                    .help = !has_right_space ? "it would reach other memory, or none"
                            : is_conversion  ? "it is converted already; drop this cvta"
                                             : fmt::format("convert it with cvta{}.{} first", is_generic ? ".to" : "",
                                                           name_of(address.space))};
    if (access.operand->kind == isa::OperandKind::Register) {
      if (const auto writers = context.definitions().of(*access.operand); writers.size() == 1)
        finding.notes.push_back({context.span_of(context.body[writers.front()]), "it is made here"});
    }
    if (address.variable != kNone)
      finding.notes.push_back(
          {context.module.syntax_of(context.module.variables[address.variable]).name, "it points into this"});
    context.report_step(access.step, std::move(finding));
  }
}

}  // namespace

const Rule kAddressSpaceMismatch{
    .name = "address-space-mismatch",
    .summary = "an address that is used in another state space than its own",
    .explanation =
        R"(Finds a generic address that is used as a shared, local or constant one, the reverse, an address of one space in
another, and a `cvta` of an address that is converted already. `mov` of a variable gives an address in its own space.

Found:
```ptx
.visible .entry note() {
    .shared .u32 slot;
    .reg .u64 %at;
    mov.u64 %at, slot;
    st.u32  [%at], 1;
}
```
Better:
```ptx
.visible .entry note() {
    .shared .u32 slot;
    .reg .u64 %at;
    cvta.shared.u64 %at, slot;
    st.u32  [%at], 1;
}
```
)",
    .check_function = check_address_space_mismatch,
};

}  // namespace ptxkit::lint
