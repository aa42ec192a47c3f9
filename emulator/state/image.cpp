#include "state/image.h"

#include "ptxkit/isa/initial_values.h"

namespace ptxkit::emulator {

u32 definition_of(const isa::Module& module, u32 function) {
  const u32 aliased = module.functions[function].alias_of;
  return aliased == kNone ? function : aliased;
}

Image::Image(const isa::Module& module, GlobalMemory& memory)
    : module(module), memory_(memory), addresses_(module.variables.size()) {
  try {
    initialize();
  } catch (...) {
    release();
    throw;
  }
}

void Image::initialize() {
  std::vector<Placement> placements;
  for (u32 id = 0; id < module.variables.size(); ++id) {
    const isa::Variable& variable = module.variables[id];
    if (!variable.is_defined) continue;
    if (variable.space == Space::Global) {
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
    if (name.kind == isa::OperandKind::Function) return address_of_function(name.id);
    const bool is_windowed = name.has(isa::Operand::kGeneric) && module.variables[name.id].space == Space::Const;
    return addresses_[name.id] + (is_windowed ? kGenericWindows : 0);
  };
  for (u32 id = 0; id < module.variables.size(); ++id) {
    if (addresses_[id] == 0) continue;
    const u64 address = host_address_of(id);
    const Region region = memory_.near(address);
    const std::span bytes(region.data + (address - region.begin), module.variables[id].size);
    isa::write_initial_value(module, module.variables[id], std::as_writable_bytes(bytes), address_in_initializer);
  }
}

u64 Image::allocate(u64 bytes) {
  return allocations_.emplace_back(memory_.allocate(bytes, GlobalMemory::Contents::Zeros));
}

void Image::release() {
  for (const u64 address : allocations_) memory_.release(address);
}

u64 Image::host_address_of(u32 variable) const {
  const bool is_constant = module.variables[variable].space == Space::Const;
  return addresses_[variable] + (is_constant ? constants_address_ - kConstWindow : 0);
}

u64 Image::address_of_function(u32 function) const {
  return kFunctionWindow + u64{kFunctionBytes} * definition_of(module, function);
}

}  // namespace ptxkit::emulator
