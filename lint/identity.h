#pragma once

#include "ptxkit/isa/module.h"

namespace ptxkit::lint {

/// The identity of a finding at an instruction. Baselines store it, so how it is spelled must never change.
detail::Identity identity_of(const isa::Module& module, const isa::Function& function,
                             const isa::Instruction& instruction);

/// A hash as `digits` hexadecimal digits, at most 16.
std::string digest(std::string_view text, std::size_t digits);

}  // namespace ptxkit::lint
