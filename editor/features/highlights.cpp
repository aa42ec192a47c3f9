#include "features/features.h"

namespace ptxkit::editor {
namespace {

Highlight::Kind highlight_of(Declared::Kind kind) {
  switch (kind) {
    case Declared::Kind::Register:
    case Declared::Kind::Variable: return Highlight::Kind::Variable;
    case Declared::Kind::Parameter:
    case Declared::Kind::MacroParameter: return Highlight::Kind::Parameter;
    case Declared::Kind::Function: return Highlight::Kind::Function;
    case Declared::Kind::Label: return Highlight::Kind::Label;
    default: return Highlight::Kind::Macro;
  }
}

// The opcode, and then each modifier with its dot.
void add_mnemonic(const SourceFile& source, Span mnemonic, std::vector<Highlight>& highlights) {
  for (std::uint32_t begin = mnemonic.begin; begin < mnemonic.end;) {
    const std::string_view rest = source.text({begin, mnemonic.end}), word = rest.substr(0, rest.find('.', 1));
    const Span span{begin, static_cast<std::uint32_t>(begin + word.size())};
    const bool is_type = word.starts_with('.') && type_named(word.substr(1)) != Type::None;
    highlights.push_back({span, is_type                   ? Highlight::Kind::Type
                                : begin == mnemonic.begin ? Highlight::Kind::Keyword
                                                          : Highlight::Kind::Modifier});
    begin = span.end;
  }
}

void add_name(const View& view, const WrittenStatement& statement, std::uint32_t piece,
              std::vector<Highlight>& highlights) {
  const IndexedFile& file = view.file();
  const Span span = file.written.pieces[piece].span;
  const Mention* mention = file.names.mention_at(span.begin + 1);
  // A mnemonic has no mention, and must not take that of a name which touches it.
  if (mention != nullptr && mention->span.begin != span.begin) mention = nullptr;
  if (const Definition definition = mention == nullptr ? Definition{} : view.definition_of(file, *mention)) {
    highlights.push_back({mention->span, highlight_of(definition.declared->kind), mention->is_declaration});
  } else if (statement.kind == WrittenStatement::Kind::Instruction && piece == statement.head) {
    add_mnemonic(file.source, span, highlights);
  } else if (mention != nullptr && special_named(file.source.text(mention->span)) != nullptr) {
    highlights.push_back({span, Highlight::Kind::Special});
  }
}

}  // namespace

std::vector<Highlight> highlights_of(const View& view) {
  const WrittenFile& file = view.file().written;
  std::vector<Highlight> highlights;
  for (const WrittenStatement& statement : file.statements) {
    for (std::uint32_t at = statement.first; at < statement.end; ++at) {
      const Span span = file.pieces[at].span;
      switch (file.pieces[at].kind) {
        case Piece::Kind::Name: add_name(view, statement, at, highlights); break;
        case Piece::Kind::DotWord: add_mnemonic(file.source, span, highlights); break;
        case Piece::Kind::Directive: highlights.push_back({span, Highlight::Kind::Keyword}); break;
        case Piece::Kind::Number: highlights.push_back({span, Highlight::Kind::Number}); break;
        case Piece::Kind::String: highlights.push_back({span, Highlight::Kind::String}); break;
        case Piece::Kind::Comment: highlights.push_back({span, Highlight::Kind::Comment}); break;
        default: break;
      }
    }
  }
  return highlights;
}

}  // namespace ptxkit::editor
