// The instructions that use addresses.
#include <algorithm>

#include "analysis/walk/executor.h"

namespace ptxkit::lint {

using isa::Effect;
using isa::Role;

void Executor::convert_address() {
  const Space space = instruction_->signature->space();
  const isa::Op op = instruction_->op;
  const isa::Operand& source = module_.operand_of(*instruction_, Role::A);
  Value address = read_address(source);
  if (op == isa::Op::Isspacep) {
    const bool is_decided = address.has(Value::kGeneric) && address.space != Space::Param && space != Space::Param;
    return write_all(is_decided ? Value{.offset = address.space == space}
                                : Arithmetic::uninterpreted(18 + static_cast<int>(space), {&address, 1}));
  }
  if (address.is_address())
    walk_.accesses.push_back({walk_.steps.last_id(), &source, space, isa::Access::None, 0, 1, address});
  // A known number is an offset from a base that is not.
  if (address.is_known())
    address = arithmetic_.add(address, Value::unknown(mix(19, static_cast<int>(space)), ThreadDependence::Tabulated));
  address.space = space;
  address.flags = (address.flags & Value::kFromBlockIndex) | (op == isa::Op::Cvta ? Value::kGeneric : 0);
  write_all(address);
}

void Executor::size_access(MemoryAccess& access, const isa::OperandRule& rule) {
  const isa::Signature& signature = *instruction_->signature;
  // With fewer than four matrices, the addresses of some lanes mean nothing.
  if (signature.effects.participants == isa::Participants::Warp && signature.repeats < 4) return;
  access.bytes = rule.bytes;
  access.alignment = std::max<std::uint32_t>(rule.alignment, 1);
  if (instruction_->effect != Effect::Copy || rule.role == Role::Mbarrier || !signature.has(Role::ByteCount)) return;
  const Value size = read(Role::ByteCount);
  if (!size.is_constant() || size.offset < 0) return;
  if (rule.alignment == 0 && signature.effects.completion == isa::Completion::CopyGroup) access.alignment = size.offset;
  const bool may_read_nothing = rule.role == Role::SourceAddress && signature.has(Role::SourceByteCount);
  access.bytes = may_read_nothing ? 0 : size.offset;
}

// `unknown` is a value that nothing else equals.
Value Executor::loaded_value(const MemoryAccess& access, Value unknown) {
  const isa::Effects& effects = instruction_->effects();
  const Value& address = access.address;
  const isa::Variable* variable = address.variable == kNone ? nullptr : &module_.variables[address.variable];
  const bool is_parameter = variable != nullptr && variable->role == isa::Variable::Role::KernelParameter;
  const bool is_fixed = is_parameter || access.space == Space::Const;
  const bool is_private =
      access.space == Space::Local || address.space == Space::Local || (access.space == Space::Param && !is_parameter);
  // Threads often reach the same data in shared memory by different addresses, and the reverse.
  const bool is_unsure = is_private || effects.order != isa::Order::Weak ||
                         (access.space == Space::Generic && !address.is_address() && !address.is_uniform());
  Value loaded =
      is_unsure ? unknown : Arithmetic::uninterpreted(is_fixed ? access.bytes : unknown.symbol, {&address, 1});
  loaded.flags = 0;
  if (is_parameter && address.offset == 0 && address.symbol == 0 && address.table == 0) {
    const syntax::Variable& written = module_.syntax_of(*variable);
    if (written.pointee_alignment != kNone) loaded.trailing_zeros = std::countr_zero(written.pointee_alignment);
  }
  return loaded;
}

void Executor::use_memory() {
  constexpr std::uint32_t kLeastMatrixBytes = 16;
  const isa::Effects& effects = instruction_->effects();
  const StepId step = walk_.steps.last_id();
  Value loaded = fresh_symbol();

  if (effects.completion == isa::Completion::WgmmaGroup) {
    for (const Role role : {Role::DescriptorA, Role::DescriptorB}) {
      for (const isa::Operand& operand : module_.operands_of(*instruction_, role)) {
        if (const Value descriptor = read(operand); descriptor.has(Value::kDescriptor))
          walk_.accesses.push_back({step, &operand, Space::Shared, isa::Access::Read, kLeastMatrixBytes, 1,
                                    arithmetic_.address_in(descriptor)});
      }
    }
  }
  for (const isa::Operand& operand : operands_) {
    if (!operand.has(isa::Operand::kAddress)) continue;
    const isa::OperandRule& rule = instruction_->rule_of(operand);
    if (rule.shape != isa::OperandShape::Address) continue;
    MemoryAccess access{step, &operand, rule.space, rule.access, 0, 1, read_address(operand)};
    if (operand.kind == isa::OperandKind::Variable && rule.space == Space::Generic)
      access.address.flags |= Value::kGeneric;
    size_access(access, rule);
    if (effects.is_plain(Effect::Store) && instruction_->signature->has(Role::Value)) access.stored = read(Role::Value);
    if (effects.is_plain(Effect::Load)) loaded = loaded_value(access, loaded);
    if (access.address.dependence != ThreadDependence::Unknown || access.address.is_address() ||
        access.address.trailing_zeros > 0 || rule.space == Space::Shared)
      walk_.accesses.push_back(access);
  }
  write_all(loaded);
}

}  // namespace ptxkit::lint
