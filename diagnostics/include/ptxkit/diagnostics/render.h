#pragma once

#include <span>
#include <string>

#include "ptxkit/diagnostics/diagnostic.h"

namespace ptxkit {

/// Several lines, with the source underlined, the notes and the help.
std::string render_text(const Diagnostic& diagnostic, bool color = false);

/// One line: `file:line:column: severity[rule]: message`.
std::string render_short(const Diagnostic& diagnostic);

/// A whole report: `{"version": 1, "diagnostics": [...]}`.
std::string render_json(std::span<const Diagnostic> diagnostics);

}  // namespace ptxkit
