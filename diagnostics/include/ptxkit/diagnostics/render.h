#pragma once

#include <cstdio>
#include <span>
#include <string>

#include "ptxkit/diagnostics/diagnostic.h"

namespace ptxkit {

/// `file:line:column`, without a column that is not known.
std::string name_of(const SourcePosition& position);
/// `file:line:column (i = 3)`.
std::string name_of(const Place::Use& use);

/// The place in the PTX. The file of one in a binary reads `libk.so(k.cu@sm_80)`.
SourcePosition ptx_position(const Diagnostic& diagnostic);

/// The message without the listing that may follow its first line.
std::string_view headline(const Diagnostic& diagnostic);

/// Whether it is a terminal, and NO_COLOR is not set.
bool wants_color(std::FILE* stream);

/// Several lines, with the source underlined, the notes and the help. `repeats` says where else it was found.
std::string render_text(const Diagnostic& diagnostic, bool color = false, std::string_view repeats = {});

/// One line: `file:line:column: severity[rule]: message`.
std::string render_short(const Diagnostic& diagnostic, std::string_view repeats = {});

/// A whole report: `{"version": 1, "diagnostics": [...]}`.
std::string render_json(std::span<const Diagnostic> diagnostics);

}  // namespace ptxkit
