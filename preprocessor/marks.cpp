#include "marks.h"

#include <fmt/format.h>

#include <algorithm>

namespace ptxkit::preprocessor {

std::string_view name_in_mark(std::string_view comment) {
  constexpr std::string_view kStart = "/*=";
  constexpr std::string_view kEnd = "*/";
  if (!comment.starts_with(kStart) || !comment.ends_with(kEnd)) return {};
  comment.remove_prefix(kStart.size());
  comment.remove_suffix(kEnd.size());
  const auto is_in_name = [](unsigned char letter) { return std::isalnum(letter) != 0 || letter == '_'; };
  return std::ranges::all_of(comment, is_in_name) ? comment : std::string_view();
}

void refuse_variants(const SourceFile& source, Span span, std::string message) {
  throw Error(
      "the variants cannot be made",
      {{.rule = "invalid-variant", .message = std::move(message), .file = source.name(), .place = source.place(span)}});
}

Marks::Marks(const SourceFile& source, Settings& values) {
  std::vector<Span> comments;
  Lexer lexer(source, StringSyntax::FirstQuote, &comments, dialect_of(source));
  for (Token previous, token;; previous = token, comments.clear()) {
    lexer.next(token);
    for (const Span comment : comments) {
      if (is_variant_list(source.text(comment))) variant_lists.push_back(comment);
      const std::string_view name = name_in_mark(source.text(comment));
      if (name.empty()) continue;
      if (!is_integer(previous.kind) || (!marks.empty() && marks.back().literal.begin == previous.span.begin))
        refuse_variants(source, comment, "a mark must follow an integer");
      marks.push_back({previous.span, name});
      const std::string& first = values.emplace(name, source.text(previous.span)).first->second;
      if (first != source.text(previous.span))
        refuse_variants(source, previous.span, fmt::format("{} is {} at its first mark", name, first));
    }
    if (token.kind == TokenKind::End) return;
  }
}

SourceFile set_marks(SourceFile source, const Settings& settings, std::set<std::string>& used) {
  if (settings.empty()) return source;
  Settings defaults;
  std::string text;
  std::uint32_t copied = 0;
  const Marks found(source, defaults);
  for (const auto& [literal, name] : found.marks) {
    const auto setting = settings.find(name);
    if (setting == settings.end()) continue;
    used.insert(setting->first);
    text.append(source.text({copied, literal.begin})).append(setting->second);
    copied = literal.end;
  }
  return {source.name(), text.append(source.text().substr(copied))};
}

}  // namespace ptxkit::preprocessor
