#include <fmt/color.h>
#include <fmt/format.h>

#include <algorithm>

#include "ptxkit/diagnostics/render.h"
#include "ptxkit/diagnostics/text.h"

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
  } else if (byte >= ' ' && byte <= '~') {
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

std::string_view first_line(std::string_view message) { return message.substr(0, message.find('\n')); }

}  // namespace

std::string render_text(const Diagnostic& diagnostic, bool color) {
  const fmt::text_style accent = color ? style_of(diagnostic.severity) : fmt::text_style{};
  const fmt::text_style aside = color ? style_of(Severity::Note) : fmt::text_style{};
  std::uint32_t last_line = diagnostic.place.line;
  for (const Note& note : diagnostic.notes) last_line = std::max(last_line, note.place.line);
  const std::size_t gutter = fmt::formatted_size("{}", last_line);

  const std::string_view headline = first_line(diagnostic.message);
  std::string out = fmt::format(accent, "{}[{}]", name_of(diagnostic.severity), diagnostic.rule);
  out += fmt::format(": {}\n{:{}}--> {}:{}:{}\n", printable(headline), "", gutter, printable(diagnostic.file),
                     diagnostic.place.line, diagnostic.place.column);
  out += snippet(diagnostic.place, gutter, '^', "", accent);
  for (const Note& note : diagnostic.notes) out += snippet(note.place, gutter, '-', note.message, aside);

  const auto footer = [&](std::string_view label, std::string_view text) {
    if (!text.empty()) out += fmt::format("{:{}} = {}: {}\n", "", gutter, label, printable(text));
  };
  if (const auto& origin = diagnostic.source) {
    footer("from", fmt::format("{}:{}:{}", origin->file, origin->line, origin->column));
  }
  footer("help", diagnostic.help);
  // Further lines of a message are a listing.
  for (const std::string_view row : split(std::string_view(diagnostic.message).substr(headline.size()), "\r\n")) {
    std::string line;
    for (const char byte : row) append_visible(line, byte);
    out += fmt::format("{:{}} : {}\n", "", gutter, line);
  }
  return out;
}

std::string render_short(const Diagnostic& diagnostic) {
  return printable(fmt::format("{}:{}:{}: {}[{}]: {}", diagnostic.file, diagnostic.place.line, diagnostic.place.column,
                               name_of(diagnostic.severity), diagnostic.rule, first_line(diagnostic.message))) +
         "\n";
}

}  // namespace ptxkit
