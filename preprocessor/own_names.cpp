#include "own_names.h"

#include "outline.h"

namespace ptxkit::preprocessor {
namespace {

class DeclarationFinder {
 public:
  void search(const std::vector<Node>& nodes) {
    for (const Node& node : nodes) {
      if (node.kind == Node::Kind::Code) search(Words(node.words));
      if (node.kind == Node::Kind::If || node.kind == Node::Kind::Branch) search(node.body);
      has_code |= node.kind == Node::Kind::For || node.kind == Node::Kind::Include;
    }
  }

  std::vector<OwnName> found;
  bool has_code = false;

 private:
  void search(Words code) {
    using enum TokenKind;
    TokenKind previous = Semicolon;
    bool is_in_declaration = false;
    for (std::size_t at = 0; at < code.size(); ++at) {
      const Word& word = code[at];
      if (word.is_comment()) continue;
      const TokenKind next = at + 1 < code.size() ? code[at + 1].kind : End;
      // A use of a macro ends in a parenthesis.
      const bool starts_statement =
          previous == Semicolon || previous == Colon || previous == LBrace || previous == RBrace || previous == RParen;
      has_code |= (previous == Semicolon && !word.is(Dot)) || word.is(LBrace);
      const bool is_declared = is_in_declaration && (previous == Comma || (at > 0 && follows_dot(code, at - 1)));
      if (is_name(word.kind) && !follows_dot(code, at) && parentheses_ == 0 &&
          (is_declared ? next != LBracket : starts_statement && next == Colon))
        found.push_back({word.text, next == LAngle, braces_ > 0});
      if (word.text == "reg" && follows_dot(code, at) && parentheses_ == 0) is_in_declaration = true;
      if (word.is(Semicolon)) is_in_declaration = false;
      (word.is(LBrace) || word.is(RBrace) ? braces_ : parentheses_) += word.nesting();
      previous = word.kind;
    }
  }

  int braces_ = 0;
  int parentheses_ = 0;
};

}  // namespace

std::vector<OwnName> own_names_in(const std::vector<Node>& body) {
  DeclarationFinder finder;
  finder.search(body);
  return finder.has_code ? std::move(finder.found) : std::vector<OwnName>{};
}

}  // namespace ptxkit::preprocessor
