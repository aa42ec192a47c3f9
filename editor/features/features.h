// What an editor can ask about a place in a file. Places are offsets here; server/ speaks of lines and characters.
#pragma once

#include "features/view.h"

namespace ptxkit::editor {

struct Edit {
  Span span;
  std::string text;
};

struct Completions {
  struct Item {
    enum class Kind : std::uint8_t { Keyword, Modifier, Type, Name };

    Kind kind;
    std::string label;
    std::string detail = {};
    Declared::Kind named = Declared::Kind::Register;  ///< What a Name stands for.
  };

  Span replaced;
  std::vector<Item> items = {};
  bool is_partial = false;  ///< There were too many, so typing on may bring others.
};

Completions completions_at(const View& view, std::uint32_t offset);

struct Hover {
  Span span;
  std::string markdown;
};

std::optional<Hover> hover_at(const View& view, std::uint32_t offset);

/// The part of the name at the offset that a rename replaces. Both throw an Error that says why it cannot be renamed.
Span renamed_span(const View& view, std::uint32_t offset);
std::vector<Edit> rename(const View& view, std::uint32_t offset, std::string_view name);

struct QuickFix {
  std::string title;
  std::vector<Edit> edits;
};

/// For a diagnostic that lies at this span of the file.
std::vector<QuickFix> quick_fixes(const IndexedFile& file, const Diagnostic& diagnostic, Span span);

struct Highlight {
  enum class Kind : std::uint8_t {
    Keyword,
    Modifier,
    Type,
    Number,
    String,
    Comment,
    Variable,
    Parameter,
    Function,
    Macro,
    Label,
    Special
  };

  Span span;
  Kind kind;
  bool is_declaration = false;
};

/// In order.
std::vector<Highlight> highlights_of(const View& view);

}  // namespace ptxkit::editor
