#include "reports/formats.h"

#include <fmt/format.h>

#include <algorithm>

#include "ptxkit/diagnostics/render.h"
#include "ptxkit/support/text.h"

namespace ptxkit::lint {
namespace {

std::string all_as_text(const Report& report) {
  std::string out;
  for (const Entry& entry : report.entries)
    out += render_text(entry.diagnostic, report.has_color, entry.repeats) + "\n";
  return out;
}

std::string all_as_short(const Report& report) {
  std::string out;
  for (const Entry& entry : report.entries) out += render_short(entry.diagnostic, entry.repeats);
  return out;
}

std::string all_as_json(const Report& report) { return render_json(report.diagnostics); }

}  // namespace

std::span<const Format> all_formats() {
  static constexpr auto kFormats = std::to_array<Format>({
      {"text", all_as_text},
      {"short", all_as_short},
      {"json", all_as_json},
      {"sarif", render_sarif},
      {"github", render_github},
      {"markdown", render_markdown, true},
  });
  return kFormats;
}

bool Report::is_complete() const {
  return problems.empty() && std::ranges::none_of(diagnostics, [](const Diagnostic& each) {
           return each.rule == kPtxasFailed && each.severity == Severity::Error;
         });
}

std::size_t Report::count_of(Severity severity) const {
  return std::ranges::count(entries, severity, [](const Entry& entry) { return entry.diagnostic.severity; });
}

std::string Report::tally() const {
  return fmt::format("{}, {}", counted(count_of(Severity::Error), "error"),
                     counted(count_of(Severity::Warning), "warning"));
}

SourcePosition position_in_project(const Entry& entry) {
  const Diagnostic& diagnostic = entry.diagnostic;
  if (diagnostic.source) return *diagnostic.source;
  return diagnostic.module.empty() ? SourcePosition{entry.path, diagnostic.place.line, diagnostic.place.column}
                                   : SourcePosition{entry.path};
}

}  // namespace ptxkit::lint
