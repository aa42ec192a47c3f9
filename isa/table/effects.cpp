// Completes a signature's effects from its modifiers, and its operands' roles and sizes from its effects.
#include <algorithm>

#include "table/row.h"

namespace ptxkit::isa {
namespace {

constexpr auto kOrders = std::to_array<Named<Order>>({
    {"weak", Order::Weak},
    {"volatile", Order::Volatile},
    {"relaxed", Order::Relaxed},
    {"acquire", Order::Acquire},
    {"release", Order::Release},
    {"acq_rel", Order::AcquireRelease},
    {"sc", Order::Sequential},
});

constexpr auto kScopes = std::to_array<Named<Scope>>({
    {"cta", Scope::Cta},
    {"cluster", Scope::Cluster},
    {"gpu", Scope::Gpu},
    {"gl", Scope::Gpu},
    {"sys", Scope::System},
});

constexpr auto kProxies = std::to_array<Named<Proxy>>({
    {"async", Proxy::Async},
    {"async::generic", Proxy::Async},
    {"tensormap::generic", Proxy::TensorMap},
    {"alias", Proxy::Alias},
    {"fabric::fabric", Proxy::Fabric},
    {"fabric::generic", Proxy::Fabric},
    {"generic::fabric", Proxy::Fabric},
    {"proxy::readonly", Proxy::ReadOnly},
});

constexpr auto kCompletions = std::to_array<Named<Completion>>({
    {"bulk_group", Completion::BulkGroup},
    {"mbarrier::complete_tx::bytes", Completion::Mbarrier},
    {"mbarrier::complete_tx::16B", Completion::Mbarrier},
});

template <typename Value, std::size_t kSize>
bool assign_if_named(const std::array<Named<Value>, kSize>& table, std::string_view word, Value& field) {
  const Value* found = find_named(table, word);
  if (found != nullptr) field = *found;
  return found != nullptr;
}

Role default_role(const OperandRule& rule) {
  switch (rule.shape) {
    case OperandShape::Value: return writes(rule.access) ? Role::Destination : Role::Other;
    case OperandShape::Address: return Role::Address;
    case OperandShape::TensorMap: return Role::TensorMap;
    case OperandShape::Label:
    case OperandShape::BranchTargets: return Role::Target;
    default: return Role::Other;
  }
}

void size_address(OperandRule& address, const Signature& signature) {
  if (address.shape != OperandShape::Address || address.alignment != 0) return;
  if (address.role == Role::Mbarrier) {
    address.bytes = address.alignment = sizeof(std::uint64_t);
  } else if (address.role == Role::Address && signature.effects.participants == Participants::Thread &&
             (signature.has(Role::Value) ||
              (signature.effects.kind == Effect::Load && signature.has(Role::Destination)))) {
    address.bytes = address.alignment = bytes_of(signature.type()) * signature.vector_size;
  }
}

}  // namespace

bool read_effect(std::string_view word, Effects& effects) {
  if (assign_if_named(kOrders, word, effects.order) || assign_if_named(kScopes, word, effects.scope)) return true;
  // A fence between the generic and the fabric proxy also says `.alias`.
  if (effects.proxy != Proxy::Fabric) assign_if_named(kProxies, word, effects.proxy);
  assign_if_named(kCompletions, word, effects.completion);
  return false;
}

void assign_roles(Signature& signature) {
  std::vector<OperandRule>& operands = signature.operands;
  const bool has_letters =
      !signature.effects.is_asynchronous() &&
      std::ranges::none_of(operands, [](const OperandRule& rule) { return rule.shape == OperandShape::Address; });
  constexpr std::array kLetters{Role::A, Role::B, Role::C, Role::D};
  std::size_t sources = 0;
  for (std::size_t position = 0; position < operands.size(); ++position) {
    OperandRule& rule = operands[position];
    if (rule.role == Role::Other) rule.role = default_role(rule);
    if (rule.role == Role::Other && rule.shape == OperandShape::Value && has_letters && sources < kLetters.size())
      rule.role = kLetters[sources++];
    if (rule.role == Role::Destination && signature.has(Role::Destination)) rule.role = Role::Other;
    if (rule.role != Role::Other) signature.give(rule.role, position);
  }
  for (OperandRule& rule : operands) size_address(rule, signature);
}

}  // namespace ptxkit::isa
