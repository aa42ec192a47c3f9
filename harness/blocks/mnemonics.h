// The instructions that `structure` names.
#pragma once

#include <string>

namespace ptxkit::harness {

/// Whether `actual` has the opcode of `wanted` and all its modifiers, in any order. `shared` covers `shared::cta`.
bool is_instance_of(std::string_view wanted, std::string_view actual);

/// Why no PTX instruction could be an instance, or nothing. A misspelling would else pass for a count of 0.
std::string problem_with_mnemonic(std::string_view wanted);

}  // namespace ptxkit::harness
