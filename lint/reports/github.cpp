// The workflow commands that GitHub Actions turns into annotations.
#include <fmt/format.h>

#include "ptxkit/diagnostics/render.h"
#include "ptxkit/support/text.h"
#include "reports/formats.h"

namespace ptxkit::lint {
namespace {

std::string percent_escaped(std::string_view text, std::string_view special) {
  std::string escaped;
  for (const char byte : printable(text))
    escaped += special.find(byte) == std::string_view::npos ? std::string(1, byte) : fmt::format("%{:02X}", byte);
  return escaped;
}

std::string command_for(const Entry& entry) {
  const Diagnostic& diagnostic = entry.diagnostic;
  const SourcePosition position = position_in_project(entry);
  std::string command =
      fmt::format("::{} file={}", diagnostic.severity == Severity::Note ? "notice" : name_of(diagnostic.severity),
                  percent_escaped(position.file, "%:,"));
  if (position.line > 0) command += fmt::format(",line={}", position.line);
  if (position.column > 0) command += fmt::format(",col={}", position.column);

  // The log shows only the message, so that names the place too.
  const std::string place = name_of(diagnostic.source ? position : ptx_position(diagnostic));
  command += fmt::format(",title={}::{}", diagnostic.rule,
                         percent_escaped(fmt::format("{}: {}", place, headline(diagnostic)), "%"));
  const auto add_line = [&](std::string_view label, std::string_view text) {
    if (!text.empty()) command += fmt::format("%0A{}: {}", label, percent_escaped(text, "%"));
  };
  if (diagnostic.source) {
    for (const SourcePosition& call : diagnostic.source->inlined_at) add_line("inlined at", name_of(call));
  }
  for (const Place::Use& use : diagnostic.place.uses) add_line("expanded from", name_of(use));
  for (const Note& note : diagnostic.notes) {
    const std::string line = note.place.file.empty() ? fmt::format("PTX line {}", note.place.line)
                                                     : name_of(SourcePosition{note.place.file, note.place.line});
    add_line("note", fmt::format("{}: {}", note.source ? name_of(*note.source) : line, note.message));
  }
  add_line("note", entry.repeats);
  add_line("help", diagnostic.help);
  return command + "\n";
}

}  // namespace

std::string render_github(const Report& report) {
  std::string out;
  for (const std::string& problem : report.problems)
    out += fmt::format("::error title=ptxlint::{}\n", percent_escaped(problem, "%"));
  for (const Entry& entry : report.entries) out += command_for(entry);
  return out;
}

}  // namespace ptxkit::lint
