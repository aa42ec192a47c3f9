#include "server/findings.h"

#include <fmt/format.h>

#include "ptxkit/lint/lint.h"
#include "ptxkit/preprocessor/directives.h"
#include "ptxkit/support/workers.h"
#include "server/positions.h"

namespace ptxkit::editor {
namespace {

bool is_named(const SourceFile& source, const std::string& path) {
  return std::filesystem::path(path).lexically_normal() == source.name();
}

std::uint32_t offset_at(const SourceFile& source, std::uint32_t line, std::uint32_t column) {
  return std::min<std::size_t>(source.line_span(line).begin + std::max(column, 1U) - 1, source.text().size());
}

Span span_at(const SourceFile& source, const Place& place) {
  const std::uint32_t begin = offset_at(source, place.line, place.column);
  return {begin, std::max(begin, offset_at(source, place.end_line, place.end_column))};
}

// Nothing for one that an include's module has elsewhere.
std::optional<PlacedDiagnostic> placed_in(const SourceFile& source, Diagnostic diagnostic) {
  if (is_named(source, diagnostic.file)) {
    const Span span = span_at(source, diagnostic.place);
    return PlacedDiagnostic{std::move(diagnostic), span};
  }
  for (const Place::Use& use : diagnostic.place.uses) {
    if (!is_named(source, use.file)) continue;
    const Span span{offset_at(source, use.line, use.column), source.line_span(use.line).end};
    return PlacedDiagnostic{std::move(diagnostic), span, true};
  }
  return std::nullopt;
}

std::vector<Diagnostic> diagnostics_of(const Workspace& workspace, const Document& document,
                                       const std::atomic<bool>* stop) {
  const std::string& path = document.module_path;
  if (path.empty()) {
    Reporter reporter(*document.source);
    preprocessor::check_directives(reporter);
    std::vector<Diagnostic> found = reporter.take();
    found.push_back(
        {.severity = Severity::Note,
         .rule = "incomplete-analysis",
         .message = "only the directives are checked, since no .ptx file in this folder or the one above includes this",
         .file = document.source->name()});
    return found;
  }
  lint::Options options{.jobs = core_count(), .stop = stop};
  if (const auto config = lint::find_config(path))
    options.config = std::make_shared<lint::Config>(lint::read_config(*config));
  if (options.config->covers(options.config->excludes, path)) return {};
  const lint::CheckedFile file(preprocessor::expand({path, workspace.read(path)}, workspace.expansion_options()));
  return lint::lint(file, options).diagnostics;
}

// Other files are ASCII, or else their only diagnostics say that they are not.
Json related(const Workspace& workspace, const std::string& file, const Place& place, std::string_view message) {
  const auto position = [](std::uint32_t line, std::uint32_t column) {
    return Json{{"line", std::max(line, 1U) - 1}, {"character", std::max(column, 1U) - 1}};
  };
  const Json range{{"start", position(place.line, place.column)}, {"end", position(place.end_line, place.end_column)}};
  return {{"location", {{"uri", workspace.uri_for(file)}, {"range", range}}}, {"message", message}};
}

}  // namespace

std::vector<PlacedDiagnostic> lint_document(const Workspace& workspace, const Document& document,
                                            const std::atomic<bool>* stop) {
  const SourceFile& source = *document.source;
  std::vector<PlacedDiagnostic> all;
  try {
    for (Diagnostic& diagnostic : diagnostics_of(workspace, document, stop)) {
      if (auto placed = placed_in(source, std::move(diagnostic))) all.push_back(std::move(*placed));
    }
  } catch (const std::exception& error) {
    all.push_back({{.message = fmt::format("cannot lint this file: {}", error.what()), .file = source.name()},
                   source.line_span(1)});
  }
  return all;
}

Json diagnostic_as_json(const Workspace& workspace, const Document& document, const PlacedDiagnostic& placed) {
  const Diagnostic& diagnostic = placed.diagnostic;
  const int severity = diagnostic.severity == Severity::Error ? 1 : diagnostic.severity == Severity::Warning ? 2 : 3;
  Json object{{"range", range_of(*document.source, placed.span)},
              {"severity", severity},
              {"source", "ptxlint"},
              {"message", diagnostic.message + (diagnostic.help.empty() ? "" : "\nhelp: " + diagnostic.help)}};
  if (!diagnostic.rule.empty()) object["code"] = diagnostic.rule;
  const auto add = [&](const std::string& file, const Place& place, std::string_view message) {
    object["relatedInformation"].push_back(related(workspace, file, place, message));
  };
  if (placed.is_at_use) add(diagnostic.file, diagnostic.place, "it is written here");
  for (const Note& note : diagnostic.notes)
    add(note.place.file.empty() ? diagnostic.file : note.place.file, note.place, note.message);
  for (const Place::Use& use : diagnostic.place.uses)
    add(use.file, {use.line, use.column, use.line, use.column}, "expanded from here: " + use.what);
  return object;
}

}  // namespace ptxkit::editor
