// What a directed walk knows that another does not.
#include "analysis/walk/executor.h"

namespace ptxkit::lint {

using isa::Role;

std::optional<Value> Executor::directed_special(isa::Special which, unsigned axis) {
  using enum isa::Special;
  const isa::Extent& cluster = walk_.scenario.cluster;
  const std::uint32_t size = walk_.scenario.cluster_size();
  const std::uint32_t rank = state_.block % size;
  const isa::Extent in_cluster{rank % cluster[0], rank / cluster[0] % cluster[1], rank / cluster[0] / cluster[1]};
  // The clusters lie in a row.
  const std::uint32_t index = axis == 0 ? state_.block / size : 0;
  const std::uint32_t count = axis == 0 ? walk_.scenario.blocks / size : 1;
  if (axis >= cluster.size()) return std::nullopt;
  switch (which) {
    case CtaId: return Value{.offset = index * cluster[axis] + in_cluster[axis]};
    case NCtaId: return Value{.offset = count * cluster[axis]};
    case ClusterId: return Value{.offset = index};
    case NClusterId: return Value{.offset = count};
    case ClusterCtaId: return Value{.offset = in_cluster[axis]};
    case ClusterNCtaId: return Value{.offset = cluster[axis]};
    case ClusterCtaRank: return Value{.offset = rank};
    case ClusterNCtaRank: return Value{.offset = size};
    default: return std::nullopt;
  }
}

// Neighbouring words of global memory get different guesses, since they are often the bounds of a range.
void Executor::guess_loaded(const MemoryAccess& access, Value& loaded) {
  const Type type = instruction_->signature->type();
  const bool is_input = access.space == Space::Param || access.space == Space::Const || access.space == Space::Global;
  if (!is_input || !loaded.is_uniform() || !is_scalar_integer(type)) return;
  if (bits_of(type) == 64) {
    state_.wide_unknowns.insert(loaded.symbol);
    return;
  }
  const std::int64_t factor = access.space == Space::Global ? (access.address.offset >> 2 & 3) + 1 : 1;
  loaded = {.offset = sign_extended(*walk_.scenario.guess * factor, type)};
  registers_.origins |= kFromGuess;
}

Value Executor::as_number(const Value& value) {
  if (!is_directed_ || value.dependence != ThreadDependence::Tabulated || !state_.wide_unknowns.contains(value.symbol))
    return value;
  registers_.origins |= kFromGuess;
  return arithmetic_.add(Value::of({value.offset, value.table}), {.offset = *walk_.scenario.guess});
}

void Executor::map_address() {
  Value address = read_address(module_.operand_of(*instruction_, Role::A));
  const Value rank = read(Role::B);
  if (!rank.is_known() || address.space != Space::Shared) return write_all(fresh_symbol());
  static const isa::Signature multiply_add{.op = isa::Op::MadLo, .types = {Type::S64}};
  constexpr std::int64_t kBlock = std::int64_t{1} << kBlockShift;
  address = arithmetic_.add(address, {.offset = offset_of_blocks(first_of_cluster() - block_named_by(address.offset))});
  write_all(arithmetic_.evaluate(multiply_add, std::array{rank, Value{.offset = kBlock}, address}));
}

std::optional<std::vector<Value>> Executor::targets_of(const Value& shared_address) {
  const std::uint32_t thread = walk_.conditions.threads_of(condition_).first();
  const auto in_block = [&](std::int64_t block) {
    return arithmetic_.add(
        shared_address, {.offset = offset_of_blocks(block - block_named_by(walk_.offset_for(shared_address, thread)))});
  };
  if (shared_address.dependence != ThreadDependence::Tabulated) return std::nullopt;
  if (!instruction_->signature->has(Role::MulticastMask))
    return std::vector{block_named_by(walk_.offset_for(shared_address, thread)) < 0 ? in_block(state_.block)
                                                                                    : shared_address};
  const Value mask = read(Role::MulticastMask);
  if (!mask.is_known()) return std::nullopt;
  std::vector<Value> targets;
  for (auto bits = static_cast<std::uint16_t>(walk_.offset_for(mask, thread)); bits != 0; bits &= bits - 1)
    targets.push_back(in_block(first_of_cluster() + std::countr_zero(bits)));
  return targets;
}

}  // namespace ptxkit::lint
