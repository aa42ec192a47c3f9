// The instructions that use addresses.
#include <algorithm>

#include "analysis/walk/executor.h"

namespace ptxkit::lint {
namespace {

// Of a row of ldmatrix, and the least that a bulk copy or a descriptor covers.
constexpr std::uint32_t kChunkBytes = 16;

bool moves_registers(isa::Op op) {
  return op == isa::Op::Ld || op == isa::Op::Ldu || op == isa::Op::St || op == isa::Op::Atom || op == isa::Op::Red;
}

}  // namespace

void Executor::convert_address() {
  const Space space = instruction_->signature->space();
  const isa::Op op = instruction_->op;
  Value address = read_address(operands_[1]);
  if (op == isa::Op::Isspacep) {
    const bool is_decided = address.has(Value::kGeneric) && address.space != Space::Param && space != Space::Param;
    return write_all(is_decided ? Value{.offset = address.space == space}
                                : Arithmetic::uninterpreted(18 + static_cast<int>(space), {&address, 1}));
  }
  if (address.is_address())
    walk_.accesses.push_back({walk_.steps.last_id(), &operands_[1], space, isa::Access::None, 0, 1, address});
  // A known number is an offset from a base that is not.
  if (address.is_known())
    address = arithmetic_.add(address, Value::unknown(mix(19, static_cast<int>(space)), ThreadDependence::Tabulated));
  address.space = space;
  address.flags = (address.flags & Value::kFromBlockIndex) | (op == isa::Op::Cvta ? Value::kGeneric : 0);
  write_all(address);
}

void Executor::use_memory() {
  using isa::Op;
  const isa::Signature& signature = *instruction_->signature;
  const Op op = signature.op;
  const StepId step = walk_.steps.last_id();
  Value loaded = fresh_symbol();

  for (const isa::Operand& operand : operands_) {
    if (op == Op::WgmmaMma && (operand.position == 1 || operand.position == 2) &&
        signature.operands[operand.position].count == 1) {
      const Value descriptor = read(operand);
      if (descriptor.has(Value::kDescriptor))
        walk_.accesses.push_back(
            {step, &operand, Space::Shared, isa::Access::Read, kChunkBytes, 1, arithmetic_.address_in(descriptor)});
    }
    if (!operand.has(isa::Operand::kAddress)) continue;
    const isa::OperandRule& rule = signature.operands[operand.position];
    if (rule.shape != isa::OperandShape::Address) continue;
    MemoryAccess access{step, &operand, rule.space, rule.access, 0, 1, read_address(operand)};
    if (operand.kind == isa::OperandKind::Variable && rule.space == Space::Generic)
      access.address.flags |= Value::kGeneric;

    if (moves_registers(op)) {
      access.bytes = access.alignment = bytes_of(signature.type()) * signature.vector_size;
      if (op == Op::St) access.stored = read(module_.operands_at(*instruction_, 1).front(), signature.type());
    } else if (op == Op::Ldmatrix || op == Op::Stmatrix) {
      // With fewer than four matrices, the addresses of some lanes mean nothing.
      if (signature.repeats == 4) access.bytes = access.alignment = kChunkBytes;
    } else if (op == Op::CpAsync) {
      access.alignment = read_position(2).offset;
      const bool may_read_nothing = operand.position == 1 && operands_.back().position > 2;
      access.bytes = may_read_nothing ? 0 : access.alignment;
    } else if ((op == Op::CpBulk || op == Op::CpBulkTensor) && operand.position < 2) {
      const Value size = op == Op::CpBulk ? read_position(2) : fresh_symbol();
      access.alignment = op == Op::CpBulk ? kChunkBytes : 8 * kChunkBytes;
      access.bytes = size.is_constant() && size.offset >= 0 ? size.offset : kChunkBytes;
    } else if (op >= Op::MbarrierInit && op <= Op::MbarrierWaitParity) {
      access.alignment = sizeof(std::uint64_t);
    }

    if (op == Op::Ld || op == Op::Ldu) {
      const Value& address = access.address;
      const isa::Variable* variable = address.variable == kNone ? nullptr : &module_.variables[address.variable];
      const bool is_parameter = variable != nullptr && variable->role == isa::Variable::Role::KernelParameter;
      const bool is_fixed = is_parameter || rule.space == Space::Const;
      const bool is_private =
          rule.space == Space::Local || address.space == Space::Local || (rule.space == Space::Param && !is_parameter);
      // Threads often reach the same data in shared memory by different addresses, and the reverse.
      const bool is_unsure = is_private || signature.has(isa::Mod::Volatile) || signature.has(isa::Mod::Ordered) ||
                             (rule.space == Space::Generic && !address.is_address() && !address.is_uniform());
      if (!is_unsure) loaded = Arithmetic::uninterpreted(is_fixed ? access.bytes : loaded.symbol, {&address, 1});
      loaded.flags = 0;
      if (is_parameter && address.offset == 0 && address.symbol == 0 && address.table == 0) {
        const syntax::Variable& written = module_.syntax_of(*variable);
        if (written.pointee_alignment != kNone) loaded.trailing_zeros = std::countr_zero(written.pointee_alignment);
      }
    }
    if (access.address.dependence != ThreadDependence::Unknown || access.address.is_address() ||
        access.address.trailing_zeros > 0 || rule.space == Space::Shared)
      walk_.accesses.push_back(access);
  }
  write_all(loaded);
}

}  // namespace ptxkit::lint
