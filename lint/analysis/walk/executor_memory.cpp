// The instructions that use addresses.
#include <algorithm>

#include "analysis/walk/executor.h"
#include "ptxkit/isa/matrix_descriptor.h"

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
  if (instruction_->effect == Effect::Allocate) {
    access.bytes = sizeof(std::uint32_t);
    return;
  }
  // With fewer than four matrices, the addresses of some lanes mean nothing.
  if (signature.effects.participants == isa::Participants::Warp && signature.repeats < 4) return;
  access.bytes = rule.bytes;
  access.alignment = std::max<std::uint32_t>(rule.alignment, 1);
  if (instruction_->effect != Effect::Copy || rule.role == Role::Mbarrier || !signature.has(Role::ByteCount)) return;
  const Value size = read(Role::ByteCount);
  if (!size.is_constant() || size.offset < 0 || (registers_.origins & kFromGuess) != 0) return;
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

// Each thread of a wgmma stands for one chunk of the matrix, and together they span it from its first to its last.
void Executor::use_matrix(Role role) {
  constexpr std::uint32_t kWarpgroup = 4 * kWarpSize;
  const isa::Signature& signature = *instruction_->signature;
  const isa::Operand& operand = module_.operand_of(*instruction_, role);
  registers_.origins = 0;
  const Value descriptor = read(operand);
  if (!descriptor.has(Value::kDescriptor)) return;
  MemoryAccess access{walk_.steps.last_id(),
                      &operand,
                      Space::Shared,
                      isa::Access::Read,
                      isa::kChunkBytes,
                      1,
                      arithmetic_.address_in(descriptor)};
  access.origins = registers_.origins;
  if (signature.op != isa::Op::WgmmaMma || descriptor.dependence != ThreadDependence::Tabulated ||
      descriptor.symbol != 0 || walk_.threads.count < kWarpgroup)
    return record(access);

  const bool is_a = role == Role::DescriptorA;
  const Role transposes = is_a ? Role::TransposeA : Role::TransposeB;
  const bool is_transposed = signature.has(transposes) && module_.operand_of(*instruction_, transposes).value != 0;
  const std::uint32_t rows = is_a ? signature.shape.m : signature.shape.n;
  const std::uint32_t k = signature.shape.k / (is_a && signature.has(isa::Mod::Sparse) ? 2 : 1);
  const std::uint32_t bits = bits_of(signature.types[is_a ? 1 : 2]);
  const std::uint32_t line_chunks = std::max(1U, (is_transposed ? rows : k) * bits / 8 / isa::kChunkBytes);
  const std::uint32_t chunks = (is_transposed ? k : rows) * line_chunks;
  const std::uint64_t key = mix(mix(23 + descriptor.hash(), chunks), 2 * line_chunks + (is_transposed ? 1 : 0));
  const auto offsets = walk_.threads.tabulate(key, [&](std::uint32_t thread) {
    const std::uint32_t chunk = thread % kWarpgroup * (chunks - 1) / (kWarpgroup - 1);
    return isa::MatrixDescriptor(Arithmetic::bits_of_descriptor(walk_.offset_for(descriptor, thread)))
        .offset_of(chunk / line_chunks, chunk % line_chunks * isa::kChunkBytes, is_transposed);
  });
  if (offsets && access.address.offset + walk_.threads[access.address.table].most >= 0)
    std::tie(access.address.offset, access.address.table) = std::tie(offsets->offset, offsets->table);
  record(access);
}

void Executor::record(MemoryAccess access) {
  access.block = state_.block;
  if (!is_directed_ || access.address.space != Space::Shared) return walk_.accesses.push_back(access);
  state_.failed_polls.clear();
  for (const Value& target : targets_of(access.address).value_or(std::vector<Value>())) {
    access.address = target;
    walk_.accesses.push_back(access);
  }
}

// A store that may not be the only one leaves an unknown.
void Executor::use_parameter(const MemoryAccess& access, Value& loaded) {
  const std::pair place(access.address.variable, access.address.offset);
  if (access.address.symbol != 0 || instruction_->signature->vector_size > 1) return;
  if (access.mode == isa::Access::Write) {
    const BlockState::Passed passed{access.stored, registers_.origins};
    const auto [known, is_new] = state_.arguments.try_emplace(place, passed);
    if (!is_new && known->second.value != passed.value) known->second.value = fresh_symbol();
  } else if (const auto known = state_.arguments.find(place); known != state_.arguments.end() && access.bytes >= 4) {
    loaded = known->second.value;
    registers_.origins = known->second.origins;
  }
}

void Executor::use_memory() {
  const isa::Effects& effects = instruction_->effects();
  const StepId step = walk_.steps.last_id();
  Value loaded = fresh_symbol();

  if (effects.kind == Effect::MatrixMultiply && effects.is_asynchronous()) {
    for (const Role role : {Role::DescriptorA, Role::DescriptorB}) {
      if (instruction_->signature->has(role)) use_matrix(role);
    }
  }
  for (const isa::Operand& operand : operands_) {
    if (!operand.has(isa::Operand::kAddress)) continue;
    const isa::OperandRule& rule = instruction_->rule_of(operand);
    if (rule.role == Role::TensorMap ||
        ((effects.proxy == isa::Proxy::TensorMap || instruction_->op == isa::Op::TensorMapReplace) &&
         rule.space != Space::Shared))
      walk_.map_uses.push_back({step, read_address(operand)});
    if (rule.shape != isa::OperandShape::Address) continue;
    if (is_directed_ && rule.role == Role::Mbarrier) continue;
    registers_.origins = 0;
    MemoryAccess access{step, &operand, rule.space, rule.access, 0, 1, read_address(operand)};
    access.origins = registers_.origins;
    if (operand.kind == isa::OperandKind::Variable && rule.space == Space::Generic)
      access.address.flags |= Value::kGeneric;
    size_access(access, rule);
    if (effects.is_plain(Effect::Store) && instruction_->signature->has(Role::Value)) access.stored = read(Role::Value);
    if (effects.is_plain(Effect::Load)) loaded = loaded_value(access, loaded);
    if (rule.space == Space::Param && access.address.variable != kNone &&
        module_.variables[access.address.variable].role != isa::Variable::Role::KernelParameter) {
      use_parameter(access, loaded);
    } else if (is_directed_ && effects.is_plain(Effect::Load)) {
      guess_loaded(access, loaded);
    }

    if (access.address.dependence != ThreadDependence::Unknown || access.address.is_address() ||
        access.address.trailing_zeros > 0 || rule.space == Space::Shared)
      record(access);
  }
  write_all(loaded);
}

}  // namespace ptxkit::lint
