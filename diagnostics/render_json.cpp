#include <nlohmann/json.hpp>

#include "ptxkit/diagnostics/render.h"
#include "ptxkit/support/log_commands.h"

namespace ptxkit {
namespace {

using Json = nlohmann::ordered_json;

Json as_json(const SourcePosition& position) {
  return {{"file", position.file}, {"line", position.line}, {"column", position.column}};
}

void add_place(Json& object, const Place& place) {
  object["line"] = place.line;
  object["column"] = place.column;
  object["end_line"] = place.end_line;
  object["end_column"] = place.end_column;
  for (const Place::Use& use : place.uses) {
    object["expanded_from"].push_back(as_json(use));
    object["expanded_from"].back()["what"] = use.what;
  }
}

Json as_json(const Diagnostic& diagnostic) {
  Json object{{"file", diagnostic.file}};
  if (!diagnostic.module.empty()) object["module"] = diagnostic.module;
  add_place(object, diagnostic.place);
  object["severity"] = name_of(diagnostic.severity);
  object["rule"] = diagnostic.rule;
  object["message"] = diagnostic.message;
  if (!diagnostic.function.empty()) object["function"] = diagnostic.function;
  if (!diagnostic.help.empty()) object["help"] = diagnostic.help;
  if (const auto& origin = diagnostic.source) {
    object["source"] = as_json(*origin);
    for (const SourcePosition& call : origin->inlined_at) object["source"]["inlined_at"].push_back(as_json(call));
  }
  if (diagnostic.estimate) object["estimate"] = true;
  for (const Note& note : diagnostic.notes) {
    Json entry{{"message", note.message}};
    if (!note.place.file.empty()) entry["file"] = note.place.file;
    add_place(entry, note.place);
    if (note.source) entry["source"] = as_json(*note.source);
    object["notes"].push_back(std::move(entry));
  }
  return object;
}

}  // namespace

std::string render_json(std::span<const Diagnostic> diagnostics) {
  Json report{{"version", 1}, {"diagnostics", Json::array()}};
  for (const Diagnostic& diagnostic : diagnostics) report["diagnostics"].push_back(as_json(diagnostic));
  std::string text;
  for (const char byte : report.dump(2, ' ', true, Json::error_handler_t::replace)) {
    if (byte == '[' && would_open_log_command(text)) {
      text += "\\u005b";
    } else {
      text += byte;
    }
  }
  return text + "\n";
}

}  // namespace ptxkit
