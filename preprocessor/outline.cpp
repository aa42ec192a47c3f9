// block     = (code | directive)*
// directive = "#define" NAME parameters? value | "#include" STRING | "#assert" condition | "#pragma" "expand"
//           | "#macro" NAME parameters block "#end" | "#for" NAME "in" items block "#end"
//           | "#if" condition block ("#elif" condition block)* ("#else" block)? "#end"
#include "outline.h"

#include <fmt/format.h>

#include <algorithm>
#include <set>

#include "marks.h"
#include "ptxkit/lexer/lexer.h"
#include "ptxkit/preprocessor/directives.h"
#include "ptxkit/preprocessor/expand.h"
#include "ptxkit/support/text.h"

namespace ptxkit::preprocessor {
namespace {

using Kind = Node::Kind;

constexpr auto kDirectives = std::to_array<std::string_view>(
    {"define", "macro", "for", "if", "elif", "else", "end", "include", "assert", "pragma"});

std::string_view name_of_directive(const Word& word) { return word.text.substr(word.text.find_first_not_of("# \t")); }

bool starts_test_block(const Word& comment) {
  const std::vector<std::string_view> words = split(comment.text, "/ \t\r");
  return words.size() == 1 && words.front() == "==";
}

class OutlineReader {
 public:
  OutlineReader(std::vector<Word> words, bool is_included) : words_(std::move(words)), is_included_(is_included) {}

  std::vector<Node> file() {
    std::vector<Node> nodes = block();
    if (at_ < words_.size())
      throw Mistake(words_[at_], fmt::format("{} has no block to belong to", quote(words_[at_].text)));
    return nodes;
  }

 private:
  // Stops at the directive that ends it.
  std::vector<Node> block() {
    if (at_ > 0 && ++depth_ > kMaxDepth)
      throw Mistake::limit(words_[at_ - 1], fmt::format("blocks nest over {} deep", kMaxDepth));
    std::vector<Node> nodes;
    for (;;) {
      Node code;
      while (at_ < words_.size() && !words_[at_].is(TokenKind::Directive)) code.words.push_back(words_[at_++]);
      const std::string_view name = at_ < words_.size() ? name_of_directive(words_[at_]) : "end";
      const bool ends = name == "end" || name == "else" || name == "elif";
      std::vector<Word> comments = ends ? std::vector<Word>{} : take_comments_above(code.words, name);
      if (!code.words.empty()) nodes.push_back(std::move(code));
      if (ends) break;
      if (std::optional<Node> node = directive(name, std::move(comments))) nodes.push_back(std::move(*node));
    }
    --depth_;
    return nodes;
  }

  // What describes a definition, or a file of them, is no part of the output. Returns the comments for the linter.
  std::vector<Word> take_comments_above(std::vector<Word>& code, std::string_view directive) {
    const bool is_whole_gap = is_included_ && directive != "for" && directive != "if";
    auto first = code.end();
    for (Gap below = words_[at_].gap; first != code.begin() && (is_whole_gap || below == Gap::Line); --first) {
      if (!first[-1].is_comment() || !first[-1].starts_line()) break;
      below = first[-1].gap;
    }
    const bool is_definition = directive == "define" || directive == "macro";
    const bool drops = (is_definition || is_whole_gap) && std::none_of(first, code.end(), starts_test_block);
    const bool takes = directive == "macro" || directive == "for";
    std::vector<Word> taken;
    if (takes) std::copy_if(first, code.end(), std::back_inserter(taken), std::mem_fn(&Word::is_for_linter));
    if (first != code.end() && drops) words_[at_].gap = std::max(words_[at_].gap, first->gap);
    code.erase(
        std::remove_if(first, code.end(), [&](const Word& each) { return each.is_for_linter() ? takes : drops; }),
        code.end());
    return taken;
  }

  // A line goes on while a bracket is open, and after a comma.
  Node line(Kind kind) {
    Node node{kind, words_[at_++]};
    if (!node.directive.starts_line())
      throw Mistake(node.directive, fmt::format("{} must start its line", quote(node.directive.text)));
    for (int depth = 0; at_ < words_.size(); ++at_) {
      const Word& word = words_[at_];
      const bool goes_on = depth > 0 || (!node.words.empty() && node.words.back().is(TokenKind::Comma));
      if (word.starts_line() && (!goes_on || word.is(TokenKind::Directive))) break;
      if (word.is(TokenKind::Directive)) line(kind);  // It throws.
      if (word.is_for_linter()) node.comments.push_back(word);
      if (word.is_comment()) continue;
      depth += word.nesting();
      node.words.push_back(word);
    }
    for (std::size_t at = 0; at < node.words.size(); ++at) {
      if (node.words[at].nesting() > 0) at = closing_bracket(node.words, at);
    }
    return node;
  }

  static void expect_end(const Node& node, std::size_t count) {
    if (node.words.size() <= count) return;
    throw Mistake(node.words[count],
                  fmt::format("unexpected {} after {}", quote(node.words[count].text), quote(node.directive.text)));
  }

  static void take_name(Node& node) {
    if (node.words.empty() || !is_name(node.words.front().kind)) {
      throw Mistake(node.words.empty() ? node.directive : node.words.front(),
                    fmt::format("expected a name after {}", quote(node.directive.text)));
    }
    node.name = node.words.front();
    node.words.erase(node.words.begin());
  }

  static void take_parameters(Node& node) {
    const std::size_t close = closing_bracket(node.words, 0);
    std::set<std::string_view> seen;
    for (const Words part : split_at(Words(node.words).subspan(1, close - 1), TokenKind::Comma)) {
      if (part.size() != 1 || !is_name(part.front().kind))
        throw Mistake(part.empty() ? node.words.front() : part.back(), "expected names with commas between them");
      if (!seen.insert(part.front().text).second)
        throw Mistake(part.front(), fmt::format("there is a parameter {} already", quote(part.front().text)));
      node.parameters.push_back(part.front());
    }
    node.has_parameters = true;
    node.words.erase(node.words.begin(), node.words.begin() + static_cast<std::ptrdiff_t>(close) + 1);
  }

  void expect_close(const Word& opening) {
    if (at_ == words_.size())
      throw Mistake(opening, fmt::format("this {} is never closed", quote(opening.text)), "end it with '#end'");
    if (name_of_directive(words_[at_]) != "end")
      throw Mistake(words_[at_], fmt::format("expected '#end', found {}", quote(words_[at_].text)));
    expect_end(line(Kind::Code), 0);
  }

  Node with_body(Node node, std::vector<Word> comments) {
    node.comments.insert(node.comments.begin(), comments.begin(), comments.end());
    node.body = block();
    expect_close(node.directive);
    node.own_names = own_names_in(node.body);
    return node;
  }

  Node define() {
    Node node = line(Kind::Define);
    take_name(node);
    if (!node.words.empty() && node.words.front().is(TokenKind::LParen) && node.words.front().gap == Gap::None)
      take_parameters(node);
    return node;
  }

  Node macro_head() {
    Node node = line(Kind::Macro);
    take_name(node);
    if (node.words.empty() || !node.words.front().is(TokenKind::LParen))
      throw Mistake(node.name, "expected the macro's parameters after its name", "write '()' if it has none");
    take_parameters(node);
    expect_end(node, 0);
    return node;
  }

  Node loop_head() {
    Node node = line(Kind::For);
    take_name(node);
    if (node.words.size() < 2 || node.words.front().text != "in")
      throw Mistake(node.name, "expected 'in' and a range or list after the name", "for example, '#for i in 0..4'");
    node.words.erase(node.words.begin());
    return node;
  }

  Node choice() {
    Node node{Kind::If, words_[at_]};
    for (std::string_view name = "if"; name != "end";) {
      Node& branch = node.body.emplace_back(line(Kind::Branch));
      if (name == "else") expect_end(branch, 0);
      if (name != "else" && branch.words.empty())
        throw Mistake(branch.directive, fmt::format("expected a condition after {}", quote(branch.directive.text)));
      branch.body = block();
      name = name == "else" || at_ == words_.size() ? "end" : name_of_directive(words_[at_]);
    }
    expect_close(node.directive);
    return node;
  }

  std::optional<Node> directive(std::string_view name, std::vector<Word> comments) {
    if (name == "define") return define();
    if (name == "macro") return with_body(macro_head(), std::move(comments));
    if (name == "for") return with_body(loop_head(), std::move(comments));
    if (name == "if") return choice();
    Node node = line(name == "assert" ? Kind::Assert : Kind::Include);
    if (name == "assert") return node;
    if (name == "include") {
      if (node.words.empty() || !node.words.front().is(TokenKind::StringLiteral))
        throw Mistake(node.words.empty() ? node.directive : node.words.front(), "expected a path in double quotes");
      expect_end(node, 1);
      return node;
    }
    if (name == "pragma") {
      if (spelling_of(node.words) != "expand")
        throw Mistake(node.directive, "the only #pragma is 'expand'", "a pragma for ptxas is written '.pragma'");
      return std::nullopt;
    }
    throw Mistake(node.directive, fmt::format("there is no directive {}", quote(node.directive.text)),
                  name.starts_with("end")  ? "every block ends with '#end'"
                  : name.starts_with("if") ? "give the name a default with '#define', and test it with '#if'"
                                           : did_you_mean(name, kDirectives));
  }

  std::vector<Word> words_;
  bool is_included_;
  std::size_t at_ = 0;
  unsigned depth_ = 0;
};

}  // namespace

std::vector<Word> words_in(const SourceFile& source, std::uint32_t use) {
  std::vector<Word> words;
  std::uint32_t end = 0;
  const auto add = [&](TokenKind kind, Span span) {
    const std::string_view gap = source.text({end, span.begin});
    const auto lines = std::ranges::count(gap, '\n') + (words.empty() ? 2 : 0);
    Word word{source.text(span), span, use, kind};
    if (word.is_comment() && word.text.ends_with('\r')) word.text.remove_suffix(1);
    word.gap = lines > 1 ? Gap::BlankLine : lines > 0 ? Gap::Line : gap.empty() ? Gap::None : Gap::Spaces;
    word.spaces = static_cast<std::uint8_t>(std::min<std::size_t>(gap.size(), UINT8_MAX));
    if (words.size() == kMaxTokens) throw Mistake::limit(word, fmt::format("the file has over {} tokens", kMaxTokens));
    // The output has its values in place, so these would mislead.
    const bool is_for_variants = word.is_comment() && (!name_in_mark(word.text).empty() || is_variant_list(word.text));
    if (!is_for_variants) words.push_back(word);
    if (!is_for_variants || lines == 0) end = span.end;
  };
  std::vector<Span> comments;
  Lexer lexer(source, StringSyntax::FirstQuote, &comments, Dialect::Expandable);
  for (Token token;; comments.clear()) {
    lexer.next(token);
    for (const Span comment : comments) add(TokenKind::End, comment);
    if (token.kind == TokenKind::End) return words;
    add(token.kind, token.span);
  }
}

std::vector<Node> outline_of(const SourceFile& source, std::uint32_t use, bool is_included) {
  return OutlineReader(words_in(source, use), is_included).file();
}

void check_directives(Reporter& reporter) {
  try {
    outline_of(reporter.source(), 0, false);
  } catch (Mistake& mistake) {
    reporter.error(mistake.span, std::move(mistake.message)).help(std::move(mistake.help));
  }
}

}  // namespace ptxkit::preprocessor
