// A file's directives as a tree, with the code between them left as words.
#pragma once

#include "own_names.h"

namespace ptxkit::preprocessor {

struct Node {
  enum class Kind : std::uint8_t { Code, Define, Macro, For, If, Branch, Include, Assert };

  Kind kind = Kind::Code;
  Word directive = {};
  Word name = {};               ///< What is defined, or the variable of a loop.
  bool has_parameters = false;  ///< If only an empty list.
  std::vector<Word> parameters = {};
  std::vector<Word> words = {};     ///< The code, value, items, condition or path. An #else has none.
  std::vector<Word> comments = {};  ///< For the linter, about all that a macro or loop makes.
  std::vector<Node> body = {};      ///< That of an If is its branches.
  std::vector<OwnName> own_names = {};
};

/// The words get the use that first reads the file. Throws a Mistake.
std::vector<Node> outline_of(const SourceFile& source, std::uint32_t use, bool is_included);

/// With the comments.
std::vector<Word> words_in(const SourceFile& source, std::uint32_t use);

}  // namespace ptxkit::preprocessor
