#include "variants.h"

#include <fmt/format.h>

#include <algorithm>
#include <map>

#include "ptxkit/lexer/lexer.h"
#include "ptxkit/support/text.h"

namespace ptxkit::embed {
namespace {

constexpr std::string_view kMarkStart = "/*=";
constexpr std::string_view kMarkEnd = "*/";
constexpr std::string_view kListStart = "// variant:";

using Values = std::map<std::string_view, std::string_view>;

struct Mark {
  Span literal;
  std::string_view name;
};

[[noreturn]] void refuse(const SourceFile& source, Span span, std::string message) {
  throw Error(
      "the variants cannot be made",
      {{.rule = "invalid-variant", .message = std::move(message), .file = source.name(), .place = source.place(span)}});
}

// The name in a comment such as /*=N*/, or nothing. A rule of equals signs is no mark.
std::string_view name_in(std::string_view comment) {
  if (!comment.starts_with(kMarkStart) || !comment.ends_with(kMarkEnd)) return {};
  comment.remove_prefix(kMarkStart.size());
  comment.remove_suffix(kMarkEnd.size());
  const auto is_in_name = [](unsigned char letter) { return std::isalnum(letter) != 0 || letter == '_'; };
  return std::ranges::all_of(comment, is_in_name) ? comment : std::string_view();
}

// Fills `values` with those that the file has as it stands.
std::vector<Mark> find_marks(const SourceFile& source, const TokenList& list, Values& values) {
  std::vector<Mark> marks;
  for (const Span comment : list.comments) {
    const std::string_view name = name_in(source.text(comment));
    if (name.empty()) continue;
    const auto next =
        std::ranges::partition_point(list.tokens, [&](const Token& token) { return token.span.end <= comment.begin; });
    if (next == list.tokens.begin() || !is_integer(next[-1].kind) ||
        (!marks.empty() && marks.back().literal.begin == next[-1].span.begin))
      refuse(source, comment, "a mark must follow an integer");
    const Span literal = marks.emplace_back(Mark{next[-1].span, name}).literal;
    const std::string_view first = values.emplace(name, source.text(literal)).first->second;
    if (first != source.text(literal)) refuse(source, literal, fmt::format("{} is {} at its first mark", name, first));
  }
  return marks;
}

Values read_values(const SourceFile& source, Span comment, Values values) {
  for (const std::string_view setting : split(source.text(comment).substr(kListStart.size()), " \t\r")) {
    const std::vector<std::string_view> sides = split(setting, "=");
    if (sides.size() != 2 || sides[1].find_first_not_of("0123456789") != std::string_view::npos)
      refuse(source, comment, fmt::format("expected NAME=NUMBER, found {}", quote(setting)));
    if (!values.contains(sides[0])) refuse(source, comment, fmt::format("no literal is marked {}", quote(sides[0])));
    values[sides[0]] = sides[1];
  }
  return values;
}

Variant specialize(const SourceFile& source, std::span<const Mark> marks, const Values& values) {
  Variant variant;
  for (const auto& [name, value] : values)
    variant.name += fmt::format("{}{}={}", variant.name.empty() ? "" : " ", name, value);
  std::uint32_t copied = 0;
  for (const auto& [literal, name] : marks) {
    variant.text.append(source.text({copied, literal.begin})).append(values.at(name));
    copied = literal.end;
  }
  variant.text += source.text().substr(copied);
  return variant;
}

}  // namespace

std::vector<Variant> variants_of(const SourceFile& source) {
  TokenList list;
  Lexer lexer(source, StringSyntax::FirstQuote, &list.comments);
  Token token;
  for (lexer.next(token); token.kind != TokenKind::End; lexer.next(token)) list.tokens.push_back(token);

  Values defaults;
  const std::vector<Mark> marks = find_marks(source, list, defaults);
  std::vector<Variant> variants{specialize(source, marks, defaults)};
  for (const Span comment : list.comments) {
    if (!source.text(comment).starts_with(kListStart)) continue;
    Variant variant = specialize(source, marks, read_values(source, comment, defaults));
    if (std::ranges::count(variants, variant.name, &Variant::name) > 0)
      refuse(source, comment, fmt::format("there is a variant {} already", quote(variant.name)));
    variants.push_back(std::move(variant));
  }
  return variants;
}

}  // namespace ptxkit::embed
