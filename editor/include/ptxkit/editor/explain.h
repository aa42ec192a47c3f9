#pragma once

#include <string>
#include <string_view>

namespace ptxkit::editor {

/// Markdown on an instruction, on the start of one, or on an opcode. Throws an Error that says what is wrong with it.
std::string explain(std::string_view mnemonic);

}  // namespace ptxkit::editor
