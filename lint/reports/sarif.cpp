// SARIF 2.1.0.
#include <fmt/format.h>
#include <fmt/ranges.h>

#include <cctype>
#include <map>
#include <nlohmann/json.hpp>

#include "identity.h"
#include "names.h"
#include "ptxkit/diagnostics/render.h"
#include "ptxkit/lint/rules.h"
#include "ptxkit/support/demangle.h"
#include "ptxkit/support/text.h"
#include "ptxkit/support/uri.h"
#include "reports/formats.h"

namespace ptxkit::lint {
namespace {

using Json = nlohmann::ordered_json;

constexpr std::string_view kRoot = "%SRCROOT%";

// Even in plain text, SARIF takes `{0}` for a placeholder and `[a](b)` for a link.
Json message_of(std::string_view raw) {
  std::string text;
  for (const char byte : printable(raw)) {
    if (byte == '{' || byte == '}') text += byte;
    if (byte == '(' && text.ends_with(']')) text += ' ';
    text += byte;
  }
  return {{"text", text}};
}

Json location_of(const SourcePosition& position) {
  Json physical{{"artifactLocation", {{"uri", uri_of(position.file)}}}};
  if (!position.file.starts_with('/')) physical["artifactLocation"]["uriBaseId"] = kRoot;
  if (position.line > 0) physical["region"]["startLine"] = position.line;
  if (position.line > 0 && position.column > 0) physical["region"]["startColumn"] = position.column;
  return {{"physicalLocation", std::move(physical)}};
}

// Compilers count columns in bytes.
SourcePosition in_code_points(const SourceOrigin& origin) {
  const std::string_view before = std::string_view(origin.excerpt).substr(0, origin.column);
  const auto further_bytes = std::ranges::count_if(before, [](char byte) { return (byte & 0xC0) == 0x80; });
  return {origin.file, origin.line, static_cast<std::uint32_t>(origin.column - further_bytes)};
}

std::string in_project(const std::string& file) { return path_below(std::filesystem::current_path(), file); }

// The lines of a module in a binary are not lines of that file.
Json location_in_ptx(const Entry& entry, const Place& place) {
  if (!entry.diagnostic.module.empty()) return location_of({entry.path});
  Json location = location_of({place.file.empty() ? entry.path : in_project(place.file), place.line, place.column});
  location["physicalLocation"]["region"].update({{"endLine", place.end_line}, {"endColumn", place.end_column}});
  return location;
}

Json related_locations(const Entry& entry) {
  const Diagnostic& diagnostic = entry.diagnostic;
  Json related = Json::array();
  const auto add = [&](Json location, std::string_view message) {
    location["id"] = related.size();
    location["message"] = message_of(message);
    related.push_back(std::move(location));
  };
  if (diagnostic.source) {
    for (const SourcePosition& call : diagnostic.source->inlined_at) add(location_of(call), "inlined here");
  }
  for (const Place::Use& use : diagnostic.place.uses)
    add(location_of({in_project(use.file), use.line, use.column}), "expanded from " + use.what);
  for (const Note& note : diagnostic.notes)
    add(note.source ? location_of(*note.source) : location_in_ptx(entry, note.place), note.message);
  if (diagnostic.source || !diagnostic.module.empty())
    add(location_in_ptx(entry, diagnostic.place), "the PTX, at " + name_of(ptx_position(diagnostic)));
  return related;
}

class SarifRun {
 public:
  SarifRun() {
    for (const Rule* rule : all_rules()) {
      const std::string_view level = rule->default_level > Level::Warn ? "error"
                                     : rule->is_informational          ? "note"
                                                                       : "warning";
      add_rule(rule->name, rule->summary, rule->explanation,
               {{"enabled", rule->default_level != Level::Allow}, {"level", level}});
    }
    for (const FixedRule& rule : fixed_rules())
      add_rule(rule.name, rule.meaning, rule.meaning, {{"level", rule.name == kPtxasFailed ? "note" : "error"}});
  }

  void add_result(const Entry& entry, bool has_baseline) {
    const Diagnostic& diagnostic = entry.diagnostic;
    std::string message(headline(diagnostic));
    if (!entry.repeats.empty()) message += fmt::format(" ({})", entry.repeats);
    if (!diagnostic.help.empty()) message += ". Help: " + diagnostic.help;
    Json location =
        diagnostic.source ? location_of(in_code_points(*diagnostic.source)) : location_in_ptx(entry, diagnostic.place);
    if (!diagnostic.function.empty()) {
      location["logicalLocations"].push_back({{"fullyQualifiedName", printable(demangled(diagnostic.function))},
                                              {"decoratedName", diagnostic.function},
                                              {"kind", "function"}});
    }
    Json result{{"ruleId", diagnostic.rule},
                {"ruleIndex", index_of_.at(diagnostic.rule)},
                {"level", name_of(diagnostic.severity)},
                {"message", message_of(message)},
                {"locations", Json::array({std::move(location)})},
                {"partialFingerprints", {{"ptxlint/v1", fingerprint(entry)}}},
                {"occurrenceCount", entry.count}};
    if (Json related = related_locations(entry); !related.empty()) result["relatedLocations"] = std::move(related);
    if (has_baseline) result["baselineState"] = "new";
    if (diagnostic.estimate) result["properties"]["estimate"] = true;
    results += (results.empty() ? "\n" : ",\n") + result.dump(-1, ' ', true, Json::error_handler_t::replace);
  }

  Json rules = Json::array();
  std::string results;  // As text, one a line: as a tree they would take several times the memory.

 private:
  void add_rule(std::string_view name, std::string_view summary, std::string_view explanation, Json configuration) {
    std::string first_paragraph(explanation.substr(0, explanation.find("\n\n")));
    std::ranges::replace(first_paragraph, '\n', ' ');
    index_of_[name] = rules.size();
    rules.push_back({{"id", name},
                     {"shortDescription", message_of(summary)},
                     {"fullDescription", message_of(first_paragraph)},
                     {"help", {{"text", explanation}, {"markdown", explanation}}},
                     {"defaultConfiguration", std::move(configuration)}});
  }

  // It has no line number, register, folder or template argument in it. Findings that are otherwise alike are numbered.
  std::string fingerprint(const Entry& entry) {
    const Diagnostic& diagnostic = entry.diagnostic;
    const std::string file = std::filesystem::path(position_in_project(entry).file).filename();
    // A source line is the same whichever function it was first found in, and however that was compiled.
    const bool has_line = diagnostic.source && !diagnostic.source->excerpt.empty();
    const std::string place = has_line ? fmt::format("{}", fmt::join(split(diagnostic.source->excerpt, " \t"), " "))
                                       : template_name(diagnostic.function);
    const bool is_instruction = !diagnostic.identity.neighbours.empty();
    const std::string subject = has_line && is_instruction ? "" : diagnostic.identity.subject;
    const std::string hash = digest(fmt::format("{}\n{}\n{}\n{}", diagnostic.rule, file, place, subject), 16);
    return fmt::format("{}:{}", hash, ++seen_[hash]);
  }

  std::map<std::string_view, std::size_t> index_of_;
  std::map<std::string, std::size_t> seen_;
};

}  // namespace

std::string render_sarif(const Report& report) {
  SarifRun run;
  for (const Entry& entry : report.entries) run.add_result(entry, report.comparison.has_value());
  Json invocation{{"executionSuccessful", report.is_complete()}};
  for (const std::string& problem : report.problems)
    invocation["toolExecutionNotifications"].push_back({{"level", "error"}, {"message", message_of(problem)}});

  Json log{{"$schema", "https://docs.oasis-open.org/sarif/sarif/v2.1.0/errata01/os/schemas/sarif-schema-2.1.0.json"},
           {"version", "2.1.0"}};
  log["runs"].push_back(
      {{"tool", {{"driver", {{"name", "ptxlint"}, {"version", report.version}, {"rules", std::move(run.rules)}}}}},
       {"invocations", Json::array({std::move(invocation)})},
       {"originalUriBaseIds", {{kRoot, {{"uri", uri_of((std::filesystem::current_path() / "").string())}}}}},
       {"columnKind", "unicodeCodePoints"},
       {"results", Json::array()}});
  std::string text = log.dump(2, ' ', true, Json::error_handler_t::replace) + "\n";
  text.insert(text.rfind("[]") + 1, run.results);
  return text;
}

}  // namespace ptxkit::lint
