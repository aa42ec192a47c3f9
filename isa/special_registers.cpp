#include "ptxkit/isa/special_registers.h"

namespace ptxkit::isa {

std::span<const SpecialRegister> special_registers() {
#define PTXKIT_ROW(enumerator, name, type, components, numbered, varies_by, gate) \
  SpecialRegister{name, Type::type, components, numbered, SpecialRegister::VariesBy::varies_by, gate},
  static constexpr std::array kRegisters{PTXKIT_SPECIAL_REGISTERS(PTXKIT_ROW)};
#undef PTXKIT_ROW
  return kRegisters;
}

}  // namespace ptxkit::isa
