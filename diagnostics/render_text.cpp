#include <fmt/color.h>
#include <fmt/format.h>
#include <unistd.h>

#include <cstdlib>

#include <algorithm>

#include "ptxkit/diagnostics/render.h"
#include "ptxkit/support/log_commands.h"
#include "ptxkit/support/text.h"

namespace ptxkit {
namespace {

constexpr std::size_t kTabWidth = 4;

fmt::text_style style_of(Severity severity) {
  const auto color = severity == Severity::Error     ? fmt::terminal_color::red
                     : severity == Severity::Warning ? fmt::terminal_color::yellow
                                                     : fmt::terminal_color::cyan;
  return fmt::fg(color) | fmt::emphasis::bold;
}

// PTX is ASCII, so any other byte is itself the fault and is shown by value. That also keeps the underline aligned.
void append_visible(std::string& line, char byte) {
  if (byte == '\t') {
    line.append(kTabWidth - line.size() % kTabWidth, ' ');
  } else if (byte >= ' ' && byte <= '~' && (byte != '[' || !would_open_log_command(line))) {
    line += byte;
  } else {
    line += fmt::format("\\x{:02x}", static_cast<unsigned char>(byte));
  }
}

std::string snippet(const Place& place, std::size_t gutter, char mark, const std::string& label,
                    fmt::text_style style) {
  const std::size_t first = place.column - place.excerpt_column;
  const std::size_t last = place.end_line == place.line ? place.end_column - place.excerpt_column : std::string::npos;
  std::string line = place.excerpt_column > 1 ? "... " : "";
  std::size_t underline_begin = line.size();
  std::size_t underline_end = line.size();
  for (std::size_t at = 0; at < place.excerpt.size(); ++at) {
    append_visible(line, place.excerpt[at]);
    if (at < first) underline_begin = line.size();
    if (at < last) underline_end = line.size();
  }
  const std::string underline(std::max(underline_end, underline_begin + 1) - underline_begin, mark);
  return fmt::format("{:>{}} | {}\n{:{}} | {:{}}{}\n", place.line, gutter, line, "", gutter, "", underline_begin,
                     fmt::format(style, "{}{}{}", underline, label.empty() ? "" : " ", printable(label)));
}

// Unlike PTX, a source line may hold any text.
std::string snippet(const SourceOrigin& origin, std::size_t gutter, fmt::text_style style) {
  std::string shown;
  std::size_t indent = 0;
  const std::size_t before = origin.column > 0 ? origin.column - 1 : origin.excerpt.find_first_not_of(" \t");
  for (const std::string_view part :
       {std::string_view(origin.excerpt).substr(0, before),
        std::string_view(origin.excerpt).substr(std::min(before, origin.excerpt.size()))}) {
    indent = shown.size() - std::ranges::count_if(shown, [](char byte) { return (byte & 0xC0) == 0x80; });
    std::string spaced;
    for (const char byte : part) spaced.append(byte == '\t' ? kTabWidth : 1, byte == '\t' ? ' ' : byte);
    shown += printable(spaced);
  }
  return fmt::format("{:>{}} | {}\n{:{}} | {:{}}{}\n", origin.line, gutter, shown, "", gutter, "", indent,
                     fmt::format(style, "^"));
}

}  // namespace

std::string name_of(const SourcePosition& position) {
  return fmt::format("{}:{}{}", position.file, position.line,
                     position.column > 0 ? fmt::format(":{}", position.column) : "");
}

std::string name_of(const Place::Use& use) { return fmt::format("{} ({})", name_of(SourcePosition(use)), use.what); }

SourcePosition ptx_position(const Diagnostic& diagnostic) {
  return {diagnostic.module.empty() ? diagnostic.file : fmt::format("{}({})", diagnostic.file, diagnostic.module),
          diagnostic.place.line, diagnostic.place.column};
}

std::string_view headline(const Diagnostic& diagnostic) {
  return std::string_view(diagnostic.message).substr(0, diagnostic.message.find('\n'));
}

bool wants_color(std::FILE* stream) { return isatty(fileno(stream)) != 0 && std::getenv("NO_COLOR") == nullptr; }

std::string render_text(const Diagnostic& diagnostic, bool color, std::string_view repeats) {
  const fmt::text_style accent = color ? style_of(diagnostic.severity) : fmt::text_style{};
  const fmt::text_style aside = color ? style_of(Severity::Note) : fmt::text_style{};
  std::uint32_t last_line = std::max(diagnostic.place.line, diagnostic.source ? diagnostic.source->line : 0);
  for (const Note& note : diagnostic.notes) last_line = std::max(last_line, note.place.line);
  const std::size_t gutter = fmt::formatted_size("{}", last_line);

  std::string out = fmt::format(accent, "{}[{}]", name_of(diagnostic.severity), diagnostic.rule);
  out += fmt::format(": {}\n", printable(headline(diagnostic)));
  const auto arrow = [&](const SourcePosition& position) {
    out += fmt::format("{:{}}--> {}\n", "", gutter, printable(name_of(position)));
  };
  const auto footer = [&](std::string_view label, std::string_view text) {
    if (!text.empty()) out += fmt::format("{:{}} = {}: {}\n", "", gutter, label, printable(text));
  };
  if (const auto& origin = diagnostic.source) {
    arrow(*origin);
    if (!origin->excerpt.empty()) out += snippet(*origin, gutter, accent);
    for (const SourcePosition& call : origin->inlined_at) footer("inlined at", name_of(call));
  }
  arrow(ptx_position(diagnostic));
  const auto add_uses = [&](const Place& place) {
    for (const Place::Use& use : place.uses) footer("expanded from", name_of(use));
  };
  out += snippet(diagnostic.place, gutter, '^', "", accent);
  add_uses(diagnostic.place);
  for (const Note& note : diagnostic.notes) {
    const bool is_elsewhere = note.source && (!diagnostic.source || *note.source != *diagnostic.source);
    if (!note.place.uses.empty() || !diagnostic.place.uses.empty())
      arrow({note.place.file, note.place.line, note.place.column});
    out += snippet(note.place, gutter, '-',
                   is_elsewhere ? fmt::format("{} ({})", note.message, name_of(*note.source)) : note.message, aside);
    add_uses(note.place);
  }
  footer("note", repeats);
  footer("help", diagnostic.help);
  for (const std::string_view row :
       split(std::string_view(diagnostic.message).substr(headline(diagnostic).size()), "\r\n")) {
    std::string line;
    for (const char byte : row) append_visible(line, byte);
    out += fmt::format("{:{}} : {}\n", "", gutter, line);
  }
  return out;
}

std::string render_short(const Diagnostic& diagnostic, std::string_view repeats) {
  // The line starts with what an editor can open.
  const bool leads_with_source = diagnostic.source && !diagnostic.module.empty();
  SourcePosition position = leads_with_source ? SourcePosition(*diagnostic.source) : ptx_position(diagnostic);
  position.column = std::max(position.column, 1U);
  std::string line = fmt::format("{}: {}[{}]: {}", name_of(position), name_of(diagnostic.severity), diagnostic.rule,
                                 headline(diagnostic));
  if (diagnostic.source && !leads_with_source) line += fmt::format(" (from {})", name_of(*diagnostic.source));
  if (!diagnostic.place.uses.empty())
    line += fmt::format(" (expanded from {})", name_of(SourcePosition(diagnostic.place.uses.back())));
  if (!repeats.empty()) line += fmt::format(" ({})", repeats);
  return printable_path_line(line) + "\n";
}

}  // namespace ptxkit
