#include "state/image.h"

#include <fmt/format.h>

#include <numeric>
#include <set>

#include "ptxkit/diagnostics/limit.h"
#include "ptxkit/isa/initial_values.h"

namespace ptxkit::emulator {
namespace {

constexpr u64 kMaxManagedBytes = u64{4} << 30;

// Through calls, addresses that are taken, and addresses in initialisers.
std::vector<VariableId> variables_in_reach(const isa::Module& module, const isa::Function& kernel) {
  std::set<FunctionId> functions;
  std::set<VariableId> variables;
  for (std::vector pending{slice(module.references, kernel.references)}; !pending.empty();) {
    const std::span<const isa::Operand> names = pending.back();
    pending.pop_back();
    for (const isa::Operand& name : names) {
      if (name.kind == isa::OperandKind::Function && functions.insert(function_of(name)).second)
        pending.push_back(
            slice(module.references, module.functions[definition_of(module, function_of(name))].references));
      if (name.kind == isa::OperandKind::Variable && variables.insert(variable_of(name)).second)
        pending.push_back(slice(module.operands, module.variables[name.id].references));
    }
  }
  return {variables.begin(), variables.end()};
}

std::vector<VariableId> all_variables(const isa::Module& module) {
  std::vector<VariableId> variables(module.variables.size());
  std::iota(variables.begin(), variables.end(), VariableId(0));
  return variables;
}

}  // namespace

FunctionId definition_of(const isa::Module& module, FunctionId function) {
  const FunctionId aliased = module.functions[function].alias_of;
  return aliased == kNone ? function : aliased;
}

Image::Image(const isa::Module& module, GlobalMemory& memory, const isa::Function* only)
    : module(module), memory_(memory) {
  try {
    initialize(only != nullptr ? variables_in_reach(module, *only) : all_variables(module));
  } catch (...) {
    release();
    throw;
  }
}

void Image::initialize(std::span<const VariableId> variables) {
  std::vector<Placement> placements;
  for (const VariableId id : variables) {
    const isa::Variable& variable = module.variables[id];
    if (!variable.is_defined) continue;
    if (module.syntax_of(variable).attributes.managed) {
      addresses_[id] = allocate_managed(variable.size, variable.alignment);
    } else if (variable.space == Space::Global) {
      constexpr u32 kGivenAlignment = 256;
      const u64 slack = variable.alignment > kGivenAlignment ? variable.alignment : 0;
      addresses_[id] = round_up(allocate(variable.size + slack), variable.alignment);
    } else if (variable.space == Space::Const) {
      addresses_[id] = Segment::place(placements, kConstWindow, id, variable.size, variable.alignment);
    }
  }
  constants = Segment(kConstWindow, std::move(placements));
  constants_address_ = allocate(constants.size());
  constants.data = memory_.near(constants_address_).data;

  const auto address_in_initializer = [&](const isa::Operand& name) {
    if (name.kind == isa::OperandKind::Function) return address_of_function(function_of(name));
    const bool is_windowed = name.has(isa::Operand::kGeneric) && module.variables[name.id].space == Space::Const;
    return address_of(variable_of(name)) + (is_windowed ? kGenericWindows : 0);
  };
  for (const VariableId id : variables) {
    if (address_of(id) == 0) continue;
    const u64 address = host_address_of(id);
    const Region region = memory_.near(address);
    const std::span bytes(region.data + (address - region.begin), module.variables[id].size);
    isa::write_initial_value(module, module.variables[id], std::as_writable_bytes(bytes), address_in_initializer);
  }
}

u64 Image::allocate(u64 bytes) {
  return allocations_.emplace_back(memory_.allocate(bytes, GlobalMemory::Contents::Zeros));
}

// The host uses it at the same address. The room around it catches a stray access.
u64 Image::allocate_managed(u64 bytes, u32 alignment) {
  constexpr u32 kGapBytes = 256;
  const u32 gap = std::max(alignment, kGapBytes);
  if (bytes > kMaxManagedBytes)
    throw LimitExceeded(fmt::format("the emulator holds .managed variables of up to {} GiB", kMaxManagedBytes >> 30));
  std::vector<u8> room(bytes + u64{2} * gap);
  const auto start = reinterpret_cast<std::uintptr_t>(room.data());
  const u64 address = round_up(start, gap);
  const std::span variable(room.data() + (address - start), bytes);
  managed_.emplace_back(std::move(room), variable);
  memory_.host.add(variable.data(), bytes);
  return address;
}

void Image::release() {
  for (const auto& [room, variable] : managed_) memory_.host.remove(variable.data(), variable.size());
  for (const u64 address : allocations_) memory_.release(address);
}

u64 Image::address_of(VariableId variable) const {
  const auto found = addresses_.find(variable);
  return found == addresses_.end() ? 0 : found->second;
}

VariableId Image::variable_at(u64 address) const {
  const auto found = std::ranges::find_if(addresses_, [&](const auto& each) { return each.second == address; });
  return found == addresses_.end() ? VariableId() : found->first;
}

u64 Image::host_address_of(VariableId variable) const {
  const bool is_constant = module.variables[variable].space == Space::Const;
  return address_of(variable) + (is_constant ? constants_address_ - kConstWindow : 0);
}

u64 Image::address_of_function(FunctionId function) const {
  return kFunctionWindow + u64{kFunctionBytes} * definition_of(module, function);
}

}  // namespace ptxkit::emulator
