// A file as it is written: not expanded, and perhaps half finished. The parser's tree is of expanded text, and has no
// parts of a broken statement, so the formatter and the editor's features read this instead.
#pragma once

#include "ptxkit/parser/tree.h"
#include "written/pieces.h"

namespace ptxkit::editor {

/// What the formatter puts on a line, unless it is too long.
struct WrittenStatement {
  enum class Kind : std::uint8_t {
    Comment,
    Instruction,
    Use,              ///< Of a macro.
    Declaration,      ///< Also a parameter, and all else that starts with a dot and ends with a semicolon.
    Header,           ///< Of a function, up to its first parameter.
    EndOfParameters,  ///< `)`
    Directive,        ///< Of PTX, with no semicolon: `.version`, `.loc`, `.reqntid`.
    Data,             ///< Of a section.
    Label,
    OpenBlock,
    CloseBlock,
    Preprocessor,
    Verbatim,
  };

  Kind kind = Kind::Comment;
  std::uint32_t depth = 0;  ///< Of blocks, parameter lists and the preprocessor's bodies.
  // These index the pieces.
  std::uint32_t first = 0;
  std::uint32_t head = 0;      ///< The mnemonic or macro, after any guard.
  std::uint32_t operands = 0;  ///< Of an instruction.
  std::uint32_t code_end = 0;
  std::uint32_t end = 0;  ///< After the comments that end its line.
};

/// The dialect of a file that may be an include.
Dialect written_dialect_of(const SourceFile& source);

struct WrittenFile {
  /// The source must outlive it.
  explicit WrittenFile(const SourceFile& file, std::span<const Span> verbatim = {});

  [[nodiscard]] std::string_view text(std::uint32_t piece) const { return source.text(pieces[piece].span); }
  [[nodiscard]] bool is_expandable() const { return dialect == Dialect::Expandable; }
  /// Without the comments that end its line.
  [[nodiscard]] Span span_of(const WrittenStatement& statement) const {
    return {pieces[statement.first].span.begin, pieces[statement.code_end - 1].span.end};
  }
  /// The first piece from this one on that is no comment.
  [[nodiscard]] std::uint32_t code_from(std::uint32_t piece) const;
  /// "define" for a statement that starts with `#define`, and nothing for one that is not the preprocessor's.
  [[nodiscard]] std::string_view directive_of(const WrittenStatement& statement) const;
  /// The last that starts at or before the offset, or null.
  [[nodiscard]] const WrittenStatement* statement_at(std::uint32_t offset) const;

  const SourceFile& source;
  Dialect dialect;
  std::vector<Piece> pieces;
  std::vector<WrittenStatement> statements;
};

}  // namespace ptxkit::editor
