// A rename changes one file, and is refused wherever it could change what the code means.
#include <fmt/format.h>

#include <algorithm>

#include "features/features.h"
#include "ptxkit/support/text.h"

namespace ptxkit::editor {
namespace {

std::string file_name_of(const IndexedFile& file) { return std::filesystem::path(file.source.name()).filename(); }

// Whether a macro uses the name without declaring it, and could mean more than one declaration.
bool is_ambiguous(const View& view, const Declared& declared) {
  const std::vector<Definition> candidates = view.far_definitions(declared.name);
  if (candidates.size() < 2 || std::ranges::count(candidates, &declared, &Definition::declared) == 0) return false;
  return std::ranges::any_of(view.files(), [&](const auto& file) {
    return std::ranges::any_of(file->names.mentions, [&](const Mention& mention) {
      const Definition meant = mention.declared == kNone ? view.definition_of(*file, mention) : Definition{};
      return meant && meant.declared->name == declared.name;
    });
  });
}

std::vector<Reference> references_to_rename(const View& view, const Definition& definition) {
  if (!definition) throw Error("there is no name of this file's to rename here");
  const Declared& declared = *definition.declared;
  const IndexedFile& file = view.file();
  const auto refuse = [&](std::string_view reason) {
    throw Error(fmt::format("cannot rename {}: {}", quote(declared.name), reason));
  };
  std::vector<Reference> references = view.references_to(definition);
  for (const Reference& each : references) {
    if (each.file != &file)
      refuse(fmt::format("{} has it too, and other files may include that", file_name_of(*each.file)));
  }
  if (!file.written.is_expandable()) return references;
  if (dialect_of(file.source) == Dialect::Plain && file.names.is_exported(declared))
    refuse("the files that include this one can use it");
  if (definition.number != kNone ||
      (declared.kind == Declared::Kind::Register && split_numbered(declared.name).second != kNone))
    refuse("an index may make a numbered register, so only a whole range can be renamed, where it is declared");
  if (is_ambiguous(view, declared)) refuse("a macro takes it from its user, and it is declared more than once");
  return references;
}

bool is_one_name(std::string_view name) {
  const SourceFile source("", std::string(name));
  Token token;
  Lexer(source, StringSyntax::FirstQuote).next(token);
  return is_name(token.kind) && token.span.size() == name.size() && name != "_" && name != "WARP_SZ" &&
         special_named(name) == nullptr;
}

void check_new_name(const View& view, const Definition& definition, std::string_view name) {
  const Declared& old = *definition.declared;
  const bool is_stem = old.is_range && definition.number == kNone;
  if (!is_one_name(name)) throw Error(fmt::format("{} cannot be declared in PTX", quote(name)));
  const auto [stem, number] = split_numbered(name);
  if (is_stem && number != kNone) throw Error("the name of a range cannot end in a digit");
  const WrittenFile& written = view.file().written;
  if (written.is_expandable() && old.kind == Declared::Kind::Register &&
      name.starts_with('%') != old.name.starts_with('%'))
    throw Error("the preprocessor indexes only registers with a '%', so the new name must start as the old one does");

  for (const auto& file : view.files()) {
    for (const Declared& other : file->names.declared) {
      const bool is_same = other.name == name || (other.is_range && other.name == stem && number < other.count) ||
                           (is_stem && split_numbered(other.name).first == name);
      // A macro's names can meet those of any user.
      const bool can_meet = written.is_expandable() || file->names.encloses(other.scope, old.scope) ||
                            file->names.encloses(old.scope, other.scope);
      if (is_same && can_meet)
        throw Error(fmt::format("{} is declared already, at {}:{}", quote(name), file_name_of(*file),
                                file->source.line_of(other.span.begin)));
    }
  }
}

}  // namespace

Span renamed_span(const View& view, std::uint32_t offset) {
  references_to_rename(view, view.definition_at(offset));
  return view.file().names.mention_at(offset)->span;
}

std::vector<Edit> rename(const View& view, std::uint32_t offset, std::string_view name) {
  const Definition definition = view.definition_at(offset);
  const std::vector<Reference> references = references_to_rename(view, definition);
  if (name == view.file().source.text(renamed_span(view, offset))) return {};
  check_new_name(view, definition, name);

  const Declared& declared = *definition.declared;
  std::vector<Edit> edits;
  for (const auto& [file, mention] : references) {
    Span span = mention->span;
    if (definition.number == kNone) span.end = span.begin + declared.name.size();
    // One register leaves its range, and is declared beside it.
    const bool is_range_left = definition.number != kNone && mention->is_declaration;
    edits.push_back(is_range_left ? Edit{{declared.range_end, declared.range_end}, fmt::format(", {}", name)}
                                  : Edit{span, std::string(name)});
  }
  return edits;
}

}  // namespace ptxkit::editor
