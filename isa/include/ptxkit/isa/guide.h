// What the table can tell a person who is writing an instruction.
#pragma once

#include <optional>

#include "ptxkit/isa/table.h"

namespace ptxkit::isa {

/// One line on what an opcode of the table does.
std::string_view summary_of(std::string_view opcode);

/// A valid instruction of this form whose modifiers start with `written`, if there is one.
std::optional<Signature> complete(const Form& form, const std::vector<std::string_view>& written,
                                  const Platform& platform);

/// The longest opcode that starts a mnemonic, and the words after it. No forms if there is none.
struct OpcodeAndModifiers {
  std::span<const Form> forms;
  std::vector<std::string_view> modifiers;
};
OpcodeAndModifiers split_mnemonic(std::string_view mnemonic);

/// The opcodes that have a valid instruction on this platform.
std::vector<std::string_view> usable_opcodes(const Platform& platform);

/// Each word that can follow the start of a mnemonic, after a dot, in some valid instruction.
std::vector<std::string_view> next_words(std::string_view start, const Platform& platform);

/// Whether a word is an opcode, or the first of one.
bool starts_opcode(std::string_view word);

}  // namespace ptxkit::isa
