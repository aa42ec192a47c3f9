#include "word.h"

#include <fmt/format.h>

namespace ptxkit::preprocessor {

using enum TokenKind;

bool Word::is_for_linter() const {
  return is_comment() && text.substr(std::min(text.find_first_not_of("/* \t"), text.size())).starts_with("ptxlint:");
}

int Word::nesting() const {
  if (is(LParen) || is(LBracket) || is(LBrace)) return 1;
  return is(RParen) || is(RBracket) || is(RBrace) ? -1 : 0;
}

Mistake Mistake::limit(const Word& word, std::string message) {
  Mistake mistake(word, std::move(message));
  mistake.rule = kLimitExceeded;
  return mistake;
}

bool follows_dot(Words words, std::size_t at) {
  return at > 0 && words[at].gap == Gap::None && (words[at - 1].is(Dot) || words[at - 1].is(DoubleColon));
}

std::size_t closing_bracket(Words words, std::size_t open) {
  const TokenKind wanted = words[open].is(LParen) ? RParen : words[open].is(LBracket) ? RBracket : RBrace;
  int depth = 0;
  for (std::size_t at = open; at < words.size(); ++at) {
    if ((depth += words[at].nesting()) > 0) continue;
    if (words[at].is(wanted)) return at;
    break;
  }
  throw Mistake(words[open], fmt::format("this '{}' is never closed", words[open].text));
}

std::vector<Words> split_at(Words words, TokenKind separator) {
  std::vector<Words> parts;
  std::size_t first = 0;
  int depth = 0;
  for (std::size_t at = 0; at < words.size(); ++at) {
    if ((depth += words[at].nesting()) != 0 || !words[at].is(separator)) continue;
    parts.push_back(words.subspan(first, at - first));
    first = at + 1;
  }
  if (!words.empty()) parts.push_back(words.subspan(first));
  return parts;
}

std::string spelling_of(Words words) {
  std::string text;
  for (const Word& word : words) text.append(text.empty() || word.gap == Gap::None ? "" : " ").append(word.text);
  return text;
}

}  // namespace ptxkit::preprocessor
