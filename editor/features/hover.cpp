// An instruction's page, a name's declaration, and what the preprocessor makes of a macro or a constant.
#include <fmt/format.h>

#include <algorithm>

#include "features/features.h"
#include "ptxkit/diagnostics/source_map.h"
#include "ptxkit/editor/explain.h"
#include "ptxkit/isa/guide.h"
#include "ptxkit/support/demangle.h"
#include "ptxkit/support/text.h"

namespace ptxkit::editor {
namespace {

constexpr std::size_t kMostLines = 40;
constexpr std::size_t kMostBytes = 4096;

// Users' text, which nothing in it can turn into Markdown.
std::string code_block(std::string_view code) {
  std::vector<std::string_view> lines = split(code.substr(0, kMostBytes), "\r\n");
  const bool is_cut = code.size() > kMostBytes || lines.size() > kMostLines;
  lines.resize(std::min(lines.size(), kMostLines));
  const std::string fence(3 + std::ranges::count(code.substr(0, kMostBytes), '`'), '`');
  std::string text;
  for (const std::string_view line : lines) text.append(line) += '\n';
  return fmt::format("{0}ptx\n{1}{2}{0}\n", fence, text, is_cut ? "// ...\n" : "");
}

std::string declaration_of(const Definition& definition, std::string_view name) {
  const Declared& declared = *definition.declared;
  const WrittenFile& file = definition.file->written;
  const WrittenStatement* statement = file.statement_at(declared.span.begin);
  if (declared.kind == Declared::Kind::Register && !declared.is_vector && declared.type != Type::None)
    return fmt::format(".reg .{} {}", name_of(declared.type), name);
  const WrittenStatement* last = statement;
  while (declared.kind == Declared::Kind::Function && last != &file.statements.back() &&
         last[1].kind != WrittenStatement::Kind::OpenBlock && file.span_of(last[1]).end <= declared.extent.end)
    ++last;
  // The comments right above describe it.
  while (statement != file.statements.data() && statement[-1].kind == WrittenStatement::Kind::Comment &&
         file.pieces[statement->first].gap == Gap::Line)
    --statement;
  const std::string readable = demangled(name);
  return (readable == name ? "" : "// " + readable + '\n') +
         std::string(file.source.text({file.span_of(*statement).begin, file.pieces[last->end - 1].span.end}));
}

bool is_same_file(const SourceFile& left, const SourceFile& right) {
  return std::filesystem::path(left.name()).lexically_normal() ==
         std::filesystem::path(right.name()).lexically_normal();
}

// What the name at this offset first turns into. Nothing if the expansion fails, or never gets there.
std::string expansion_at(const View& view, std::uint32_t offset) {
  const preprocessor::Expanded expanded = view.expanded();
  const SourceMap* map = expanded.source.map();
  if (map == nullptr) return {};
  const auto is_here = [&](std::uint32_t use, Span span) {
    return span.begin == offset && is_same_file(*map->uses[use].file, view.file().source);
  };

  std::uint32_t call = 1;
  while (call < map->uses.size() && !is_here(map->uses[call].parent, map->uses[call].span)) ++call;
  const auto is_made_by_it = [&](const SourceMap::Piece& piece) {
    std::uint32_t use = piece.use;
    while (use > call) use = map->uses[use].parent;
    return call < map->uses.size() ? use == call : is_here(piece.use, piece.written);
  };
  const auto first = std::ranges::find_if(map->pieces, is_made_by_it);
  if (first == map->pieces.end()) return {};
  const auto end = std::find_if_not(first, map->pieces.end(), is_made_by_it);
  const std::uint32_t line_start = expanded.source.line_span(expanded.source.line_of(first->made.begin)).begin;
  return std::string(
      expanded.source.text({call < map->uses.size() ? line_start : first->made.begin, end[-1].made.end}));
}

std::optional<Hover> hover_on_mnemonic(const WrittenFile& file, std::uint32_t offset) {
  const WrittenStatement* statement = file.statement_at(offset);
  if (statement == nullptr || statement->kind != WrittenStatement::Kind::Instruction) return std::nullopt;
  const Span span = file.pieces[statement->head].span;
  const std::span<const isa::Form> forms = isa::split_mnemonic(file.text(statement->head)).forms;
  if (offset < span.begin || offset > span.end || forms.empty()) return std::nullopt;
  try {
    return Hover{span, explain(file.text(statement->head))};
  } catch (const Error&) {
    return Hover{span, explain(forms.front().name)};  // A diagnostic says what is wrong with the modifiers.
  }
}

}  // namespace

std::optional<Hover> hover_at(const View& view, std::uint32_t offset) {
  const IndexedFile& file = view.file();
  const Mention* mention = file.names.mention_at(offset);
  const std::string_view name = mention == nullptr ? "" : file.source.text(mention->span);
  if (const Definition definition = view.definition_at(offset)) {
    const bool is_replaced = definition.declared->kind >= Declared::Kind::Constant && !mention->is_declaration;
    const std::string expansion = is_replaced ? expansion_at(view, mention->span.begin) : "";
    return Hover{mention->span,
                 code_block(declaration_of(definition, name)) +
                     (expansion.empty() ? "" : "\nIts first expansion here:\n\n" + code_block(expansion))};
  }
  if (const isa::SpecialRegister* special = special_named(name)) {
    constexpr auto kVariation = std::to_array<std::string_view>(
        {"is the same throughout a block", "differs between threads", "changes with time"});
    return Hover{mention->span,
                 fmt::format("{}\nA special register, which {}.\n",
                             code_block(fmt::format(".sreg{} .{} {}", special->components > 1 ? " .v4" : "",
                                                    name_of(special->type), name)),
                             kVariation[static_cast<std::size_t>(special->varies_by)])};
  }
  return hover_on_mnemonic(file.written, offset);
}

}  // namespace ptxkit::editor
