#pragma once

#include <functional>

#include "ptxkit/isa/module.h"

namespace ptxkit::isa {

/// Writes a variable's initialiser into `bytes`, which has the variable's size and is zero.
/// `address_of` places the variables and functions that it names; their offsets are added here.
void write_initial_value(const Module& module, const Variable& variable, std::span<std::byte> bytes,
                         const std::function<std::uint64_t(const Operand&)>& address_of);

}  // namespace ptxkit::isa
