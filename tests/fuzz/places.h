#pragma once

#include <span>

#include "fuzz/targets.h"
#include "ptxkit/diagnostics/render.h"
#include "ptxkit/diagnostics/source.h"

namespace ptxkit::fuzz {

inline void require_inside(std::string_view text, Span span) {
  require(span.begin <= span.end && span.end <= text.size(), "a span lies inside its text");
}

inline void require_inside(const SourceFile& source, const Place& place) {
  const auto offset = [&](std::uint32_t line, std::uint32_t column) {
    const std::uint32_t at = source.line_span(line).begin + column - 1;
    require(column > 0 && source.line_of(at) == line, "a column lies inside its line");
    return at;
  };
  require_inside(source.text(), {offset(place.line, place.column), offset(place.end_line, place.end_column)});
}

/// Each lies inside the file, and prints without a code for the terminal.
inline void require_sound(const SourceFile& source, std::span<const Diagnostic> diagnostics) {
  for (const Diagnostic& each : diagnostics) {
    require(!each.rule.empty() && !each.message.empty(), "a diagnostic has a rule and a message");
    require_inside(source, each.place);
    for (const Note& note : each.notes) require_inside(source, note.place);
    require(render_text(each).find('\x1B') == std::string::npos, "a report has no escape character");
  }
  render_json(diagnostics);
}

}  // namespace ptxkit::fuzz
