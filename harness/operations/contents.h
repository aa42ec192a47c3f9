// Checks of what tensors hold. The launchers cannot make them without waiting for the device. Each throws an Error.
#pragma once

#include "operations/operands.h"

namespace ptxkit::harness {

void check_cu_seqlens(const Operands& operands, std::int64_t tokens);
void check_slots(const Operands& operands, std::int64_t states);
void check_engram(const Operands& operands, const kernels::EngramHash& arguments);

}  // namespace ptxkit::harness
