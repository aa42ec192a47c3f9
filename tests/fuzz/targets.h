// What the fuzzers call, and the tests with them. Each takes any bytes, and opens no file that they name.
#pragma once

#include <stdexcept>
#include <string>
#include <string_view>

namespace ptxkit::fuzz {

/// The lexer, the parser, the printers, the checker, the splitter and every rule.
void try_ptx(std::string_view input);
/// The preprocessor, and the rules on its output.
void try_expand(std::string_view input);
/// The formatter, and what an editor asks about one place.
void try_editor(std::string_view input);
/// Each kernel of a valid module, for a few steps, with the sanitizer and without.
void try_emulator(std::string_view input);
/// Whether that would run anything.
bool is_runnable(std::string_view input);
/// The test blocks in a file's comments.
void try_blocks(std::string_view input);
/// An argument of the command line, and the text of a data file.
void try_values(std::string_view input);
/// An `.npy` file, gzipped or not.
void try_npy(std::string_view input);
/// An ELF file, an archive or a fatbin, and the text of each module.
void try_binary(std::string_view input);

/// A target throws if a property fails to hold, which ends a fuzzer and fails a test.
inline void require(bool holds, std::string_view property) {
  if (!holds) throw std::logic_error("not so: " + std::string(property));
}

}  // namespace ptxkit::fuzz
