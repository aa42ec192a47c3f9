#include "server/requests.h"

#include <fmt/format.h>

#include "features/features.h"
#include "ptxkit/editor/format.h"
#include "ptxkit/support/demangle.h"
#include "server/positions.h"

namespace ptxkit::editor {
namespace {

// The protocol's numbers, by Declared::Kind.
struct ProtocolKinds {
  int completion, symbol;
};
constexpr auto kNameKinds =
    std::to_array<ProtocolKinds>({{6, 13}, {6, 13}, {6, 13}, {3, 12}, {18, 20}, {21, 14}, {3, 12}, {6, 13}});
// By Completions::Item::Kind.
constexpr std::array kWordKinds{14, 20, 25};
// By Highlight::Kind. A special register is a variable of the default library.
constexpr auto kTokenTypes =
    std::to_array<std::string_view>({"keyword", "modifier", "type", "number", "string", "comment", "variable",
                                     "parameter", "function", "macro", "label"});
constexpr auto kTokenModifiers = std::to_array<std::string_view>({"declaration", "defaultLibrary"});

const SourceFile& source_of(const Request& request) { return request.view.file().source; }
std::uint32_t cursor_of(const Request& request) {
  return offset_of(source_of(request), request.parameters.at("position"));
}

Json location_of(const Request& request, const IndexedFile& file, Span span) {
  return {{"uri", request.workspace.uri_for(file.source.name())}, {"range", range_of(file.source, span)}};
}

Json edits_as_json(const Request& request, const std::vector<Edit>& edits) {
  Json list = Json::array();
  for (const Edit& edit : edits)
    list.push_back({{"range", range_of(source_of(request), edit.span)}, {"newText", edit.text}});
  return list;
}

Json changes_as_json(const Request& request, const std::vector<Edit>& edits) {
  return {{"changes", {{request.document.uri, edits_as_json(request, edits)}}}};
}

Json answer_completion(const Request& request) {
  const Completions found = completions_at(request.view, cursor_of(request));
  const Json range = range_of(source_of(request), found.replaced);
  Json items = Json::array();
  for (const Completions::Item& item : found.items) {
    const int kind = item.kind == Completions::Item::Kind::Name
                         ? kNameKinds[static_cast<std::size_t>(item.named)].completion
                         : kWordKinds[static_cast<std::size_t>(item.kind)];
    items.push_back({{"label", item.label},
                     {"kind", kind},
                     {"sortText", fmt::format("{:06}", items.size())},
                     {"textEdit", {{"range", range}, {"newText", item.label}}}});
    if (!item.detail.empty()) items.back()["detail"] = item.detail;
  }
  return {{"isIncomplete", found.is_partial}, {"items", std::move(items)}};
}

Json answer_hover(const Request& request) {
  const std::optional<Hover> hover = hover_at(request.view, cursor_of(request));
  if (!hover) return nullptr;
  return {{"contents", {{"kind", "markdown"}, {"value", hover->markdown}}},
          {"range", range_of(source_of(request), hover->span)}};
}

Json answer_definition(const Request& request) {
  const Definition definition = request.view.definition_at(cursor_of(request));
  return definition ? Json::array({location_of(request, *definition.file, definition.declared->span)}) : Json();
}

Json answer_references(const Request& request) {
  const Definition definition = request.view.definition_at(cursor_of(request));
  if (!definition) return nullptr;
  const bool has_declarations = request.parameters.value("/context/includeDeclaration"_json_pointer, true);
  Json list = Json::array();
  for (const auto& [file, mention] : request.view.references_to(definition)) {
    if (has_declarations || !mention->is_declaration) list.push_back(location_of(request, *file, mention->span));
  }
  return list;
}

Json answer_prepare_rename(const Request& request) {
  return range_of(source_of(request), renamed_span(request.view, cursor_of(request)));
}

Json answer_rename(const Request& request) {
  return changes_as_json(request,
                         rename(request.view, cursor_of(request), request.parameters.at("newName").get<std::string>()));
}

// What the file declares, and within each function or macro its parameters, labels and variables in memory.
Json answer_symbols(const Request& request) {
  const Names& names = request.view.file().names;
  const auto symbol_of = [&](const Declared& each) {
    return Json{
        {"name", each.name},
        {"detail", each.kind == Declared::Kind::Function ? demangled(each.name) : std::string(name_of(each.type))},
        {"kind", kNameKinds[static_cast<std::size_t>(each.kind)].symbol},
        {"range", range_of(source_of(request),
                           {std::min(each.extent.begin, each.span.begin), std::max(each.extent.end, each.span.end)})},
        {"selectionRange", range_of(source_of(request), each.span)}};
  };
  Json list = Json::array();
  std::map<std::uint32_t, std::size_t> owners;
  for (const Declared& each : names.declared) {
    if (each.scope != 0) continue;
    owners[each.own_scope] = list.size();
    list.push_back(symbol_of(each));
  }
  for (const Declared& each : names.declared) {
    if (each.scope == 0 || each.kind == Declared::Kind::Register || each.kind == Declared::Kind::MacroParameter)
      continue;
    std::uint32_t outermost = each.scope;
    while (names.scopes[outermost].parent != 0) outermost = names.scopes[outermost].parent;
    if (const auto owner = owners.find(outermost); owner != owners.end())
      list[owner->second]["children"].push_back(symbol_of(each));
  }
  return list;
}

// Five numbers a token, the first two counted from the token before. None may span lines.
Json answer_tokens(const Request& request) {
  const SourceFile& source = source_of(request);
  std::vector<std::uint32_t> numbers;
  std::uint32_t last_line = 1, last_begin = 0;
  for (const auto& [span, kind, is_declaration] : highlights_of(request.view)) {
    const bool is_special = kind == Highlight::Kind::Special;
    for (std::uint32_t line = source.line_of(span.begin); line <= source.line_of(span.end); ++line) {
      const Span whole = source.line_span(line), part{std::max(whole.begin, span.begin), std::min(whole.end, span.end)};
      if (part.begin >= part.end) continue;
      numbers.insert(
          numbers.end(),
          {line - last_line, utf16_size(source.text({std::max(last_begin, whole.begin), part.begin})),
           utf16_size(source.text(part)), static_cast<std::uint32_t>(is_special ? Highlight::Kind::Variable : kind),
           is_special       ? 2U
           : is_declaration ? 1U
                            : 0U});
      last_line = line;
      last_begin = part.begin;
    }
  }
  return {{"data", numbers}};
}

Json answer_formatting(const Request& request) {
  const SourceFile& source = source_of(request);
  const Formatted formatted = format(source);
  if (!formatted.errors.empty()) return nullptr;  // Its diagnostics say why.
  if (formatted.text == source.text()) return Json::array();
  return edits_as_json(request, {{{0, static_cast<std::uint32_t>(source.text().size())}, formatted.text}});
}

// For the diagnostics on the lines of the range.
Json answer_actions(const Request& request) {
  const SourceFile& source = source_of(request);
  const Span asked = span_of(source, request.parameters.at("range"));
  Json actions = Json::array();
  for (const PlacedDiagnostic& placed : request.linter.findings_of(request.document.uri)) {
    if (source.line_of(placed.span.end) < source.line_of(asked.begin) ||
        source.line_of(placed.span.begin) > source.line_of(asked.end))
      continue;
    for (const QuickFix& fix : quick_fixes(request.view.file(), placed.diagnostic, placed.span)) {
      actions.push_back(
          {{"title", fix.title},
           {"kind", "quickfix"},
           {"diagnostics", Json::array({diagnostic_as_json(request.workspace, request.document, placed)})},
           {"edit", changes_as_json(request, fix.edits)}});
    }
  }
  return actions;
}

constexpr auto kRequests = std::to_array<RequestKind>({
    {"textDocument/codeAction", answer_actions},
    {"textDocument/completion", answer_completion},
    {"textDocument/definition", answer_definition},
    {"textDocument/documentSymbol", answer_symbols},
    {"textDocument/formatting", answer_formatting},
    {"textDocument/hover", answer_hover},
    {"textDocument/prepareRename", answer_prepare_rename},
    {"textDocument/references", answer_references},
    {"textDocument/rename", answer_rename},
    {"textDocument/semanticTokens/full", answer_tokens},
});

}  // namespace

std::span<const RequestKind> document_requests() { return kRequests; }

Json capabilities() {
  Json all = Json::parse(R"({
    "textDocumentSync": {"openClose": true, "change": 2, "save": true},
    "codeActionProvider": {"codeActionKinds": ["quickfix"]},
    "completionProvider": {"triggerCharacters": [".", "%", "@", "["]},
    "definitionProvider": true,
    "documentFormattingProvider": true,
    "documentSymbolProvider": true,
    "hoverProvider": true,
    "referencesProvider": true,
    "renameProvider": {"prepareProvider": true},
    "semanticTokensProvider": {"full": true}
  })");
  all["semanticTokensProvider"]["legend"] = {{"tokenTypes", kTokenTypes}, {"tokenModifiers", kTokenModifiers}};
  return all;
}

}  // namespace ptxkit::editor
