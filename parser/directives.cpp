// Directives other than declarations, and debug sections.
#include <fmt/format.h>

#include "parser.h"
#include "ptxkit/parser/version.h"
#include "ptxkit/support/text.h"

namespace ptxkit::syntax {
namespace {

using enum TokenKind;
using Kind = StatementKind;

constexpr Kind kFirstDirective = Kind::Prototype;
constexpr Kind kLastDirective = Kind::AbiPreserveControl;

constexpr Kind next(Kind kind) { return static_cast<Kind>(static_cast<int>(kind) + 1); }

constexpr bool is_kernel_directive(Kind kind) { return kind >= Kind::MaxNReg && kind <= Kind::BlocksAreClusters; }
constexpr bool is_function_directive(Kind kind) { return kind >= Kind::NoReturn; }

std::string_view where_it_belongs(Kind kind) {
  if (is_kernel_directive(kind)) return "between a kernel's parameters and its body";
  if (is_function_directive(kind)) return "between a .func's parameters and its body";
  switch (kind) {
    case Kind::Prototype:
    case Kind::BranchTargets:
    case Kind::CallTargets: return "in a function, after a label that names it";
    case Kind::Language: return "between a function's parameters and its body";
    case Kind::LocIntermediate:
    case Kind::Loc: return "inside a function";
    default: return "outside functions";
  }
}

}  // namespace

std::optional<Kind> Parser::peek_directive() const {
  const std::string_view word = peek_dot_word();
  if (word.empty()) return std::nullopt;
  for (Kind kind = kFirstDirective; kind <= kLastDirective; kind = next(kind)) {
    if (directive_of(kind) == word) return kind;
  }
  return std::nullopt;
}

void Parser::fail_misplaced_directive(std::string_view expected) {
  const std::string_view word = peek_dot_word();
  if (word.empty()) fail_expecting(expected);
  const Span span{begin(), static_cast<std::uint32_t>(begin() + 1 + word.size())};
  if (const std::optional<Kind> kind = peek_directive()) {
    fail(span, fmt::format("'.{}' cannot stand here", word), fmt::format("it belongs {}", where_it_belongs(*kind)));
  }
  if (type_named(word) != Type::None) {
    fail(span, fmt::format("a state space must come before '.{}'", word), "start with .reg, .shared, .global, ...");
  }
  std::vector<std::string_view> known =
      split("entry func visible extern weak reg global const shared local param", " ");
  for (Kind kind = kFirstDirective; kind <= kLastDirective; kind = next(kind)) known.push_back(directive_of(kind));
  const std::string_view nearest = nearest_spelling(word, known);
  fail(span, fmt::format("unknown directive {}", quote(text(span))),
       nearest.empty() ? "" : fmt::format("did you mean '.{}'?", nearest));
}

Statement Parser::directive(Kind kind) {
  const Span head = take_dot_word();
  if (head.size() != directive_of(kind).size() + 1) fail(head, fmt::format("unknown directive {}", quote(text(head))));
  directive_arguments(kind);
  return {.kind = kind, .span = since(head.begin), .head = head, .items = commit(0)};
}

void Parser::directive_arguments(Kind kind) {
  const auto comma_list = [&](std::size_t most, const auto& item) {
    do {
      pending_.push_back(item());
    } while (pending_.size() < most && accept(Comma));
  };
  const auto a_number = [&] { return integer("a number"); };
  switch (kind) {
    case Kind::Version:  // .version 8.0
      if (!at(Float)) fail_expecting("a version such as 8.0");
      is_newer_ = Version::parse(text(token().span)) > kNewestVersion;
      return pending_.push_back(floating());
    case Kind::Target:  // .target name ("," name)*
      return comma_list(SIZE_MAX, [&] { return name("a target such as sm_80"); });
    case Kind::File:  // .file index string ("," time ("," size)?)?
      pending_.push_back(a_number());
      pending_.push_back(string());
      if (accept(Comma)) comma_list(4, a_number);
      return;
    case Kind::Loc: return loc_arguments();
    case Kind::LocIntermediate: return position();
    case Kind::Language:  // .language (string | number) ("," (string | number))*
      return comma_list(SIZE_MAX,
                        [&] { return at(StringLiteral) ? string() : integer("a language's name or number"); });
    case Kind::Pragma:  // .pragma string ("," string)* ";"
      comma_list(SIZE_MAX, [&] { return string(); });
      break;
    case Kind::Alias:  // .alias name "," name ";"
      pending_.push_back(name("the alias's name"));
      expect(Comma, "','");
      pending_.push_back(name("a function's name"));
      break;
    case Kind::BranchTargets:
    case Kind::CallTargets:  // name ("," name)* ";"
      comma_list(SIZE_MAX, [&] { return name("a name"); });
      break;
    case Kind::MaxNTid:
    case Kind::ReqNTid:
    case Kind::ReqNCtaPerCluster: return comma_list(3, a_number);
    case Kind::ExplicitCluster:
    case Kind::BlocksAreClusters:
    case Kind::NoReturn: return;
    default: return pending_.push_back(a_number());
  }
  expect(Semicolon, "';'");
}

// position = file line column
void Parser::position() {
  pending_.push_back(integer("a file index"));
  pending_.push_back(integer("a line number"));
  pending_.push_back(integer("a column number"));
}

// .loc position ("," "function_name" section_value "," "inlined_at" position)?
void Parser::loc_arguments() {
  const auto keyword = [&](std::string_view word) {
    if (text(token().span) != word) fail_expecting(quote(word));
    advance();
  };
  position();
  if (!accept(Comma)) return;
  keyword("function_name");
  pending_.push_back(section_value());
  expect(Comma, "', inlined_at'");
  keyword("inlined_at");
  position();
}

// function_directives = (.maxnreg | .maxntid | ... | .language | .pragma)*
Range Parser::function_directives(bool is_entry) {
  const auto first = static_cast<std::uint32_t>(tree_.function_directives.size());
  for (;;) {
    while (at_unknown_directive()) tree_.function_directives.push_back(unknown_directive(Level::Signature));
    const std::optional<Kind> kind = peek_directive();
    if (!kind) break;
    const bool is_either = is_kernel_directive(*kind) || is_function_directive(*kind);
    if (!is_either && kind != Kind::Language && !(is_entry && kind == Kind::Pragma)) break;
    if (is_either && is_entry != is_kernel_directive(*kind)) fail_misplaced_directive("'{'");
    tree_.function_directives.push_back(directive(*kind));
  }
  return {first, static_cast<std::uint32_t>(tree_.function_directives.size()) - first};
}

// section = .section dot_word "{" section_line* "}"
Statement Parser::section() {
  const std::uint32_t start = take_dot_word().begin;
  if (!at(Dot)) fail_expecting("a section's name, such as .debug_info");
  const Span name = take_dot_word();
  expect(LBrace, "'{'");
  const auto first = static_cast<std::uint32_t>(tree_.statements.size());
  while (!at(RBrace) && !at(End) && !reporter().stopped()) {
    const std::uint32_t line_begin = begin();
    try {
      tree_.statements.push_back(section_line());
    } catch (const SyntaxError&) {
      tree_.statements.push_back(recover(line_begin, Level::Section));
    }
  }
  expect(RBrace, "'}'");
  return {.kind = Kind::Section,
          .span = since(start),
          .head = name,
          .items = {first, static_cast<std::uint32_t>(tree_.statements.size()) - first}};
}

// section_line = name ":" | (.b8 | .b16 | .b32 | .b64) section_value ("," section_value)*
Statement Parser::section_line() {
  if (is_name(token().kind)) {
    const Span label = advance();
    expect(Colon, "':' after the label");
    return {.kind = Kind::Label, .span = since(label.begin), .head = label};
  }
  const Type type = type_named(peek_dot_word());
  if (type < Type::B8 || type > Type::B64) fail_expecting(".b8, .b16, .b32, .b64 or a label");
  const Span head = take_dot_word();
  do {
    pending_.push_back(section_value());
  } while (accept(Comma));
  return {.kind = Kind::Data, .span = since(head.begin), .head = head, .items = commit(0)};
}

// section_value = "-"? integer | (name | dot_word) ("+" integer | "-" name)?
Expr Parser::section_value() {
  const std::uint32_t start = begin();
  if (accept(Minus)) return node(ExprKind::Unary, Operator::Negate, start, {integer("a number")});
  if (is_integer(token().kind)) return integer("a number");
  const Expr label = at(Dot) ? Expr{.span = take_dot_word()} : name("a number or a label");
  if (accept(Plus)) return node(ExprKind::Binary, Operator::Add, start, {label, integer("an offset")});
  if (accept(Minus)) return node(ExprKind::Binary, Operator::Subtract, start, {label, name("a label")});
  return label;
}

}  // namespace ptxkit::syntax
