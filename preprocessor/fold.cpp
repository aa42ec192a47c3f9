#include "fold.h"

#include <algorithm>

namespace ptxkit::preprocessor {
namespace {

bool is_float(const Word& word) { return word.kind >= TokenKind::Float && word.kind <= TokenKind::HexFloatDouble; }

// Whether a whole expression may start here. After an operator, only a part of one would.
bool may_start_expression(Words code, std::size_t at) {
  using enum TokenKind;
  if (at == 0) return false;
  const Word& previous = code[at - 1];
  const bool follows_name = at > 1 && is_name(code[at - 2].kind);
  if (previous.is(Plus) || previous.is(LAngle) || previous.is(Equals))
    return follows_name || (previous.is(Equals) && at > 1 && code[at - 2].is(RBracket));
  // A name is that of a directive or an instruction, unless it is called.
  if (is_name(previous.kind))
    return code[at].gap != Gap::None && (is_integer(code[at].kind) || follows_dot(code, at - 1));
  return previous.is(Comma) || previous.nesting() > 0;
}

// The words from `first` on that could be one expression.
Words run_from(Words code, std::size_t first) {
  std::size_t end = first;
  for (int depth = 0; end < code.size() && is_arithmetic(code[end]) && (depth += code[end].nesting()) >= 0;) ++end;
  const bool closes_range = code[first - 1].is(TokenKind::LAngle) && end > first && code[end - 1].is(TokenKind::RAngle);
  return code.subspan(first, end - first - closes_range);
}

bool is_in_parentheses(Words run) {
  int depth = 0;
  return std::ranges::all_of(run.first(run.size() - 1),
                             [&](const Word& word) { return (depth += word.nesting()) > 0; });
}

}  // namespace

std::vector<Word> fold_constants(Words code, Texts& texts) {
  std::vector<Word> folded;
  folded.reserve(code.size());
  // Parentheses may be those of a call, so they stay. Each is tried once more from within, up to a depth.
  constexpr unsigned kMostTries = 8;
  std::size_t run_end = 0;
  unsigned tries = 0;
  for (std::size_t at = 0; at < code.size();) {
    if (at >= run_end) tries = 0;
    const Words run = tries < kMostTries && may_start_expression(code, at) ? run_from(code, at) : Words{};
    run_end = std::max(run_end, at + run.size());
    tries += !run.empty();
    const bool is_worth_it = run.size() > 1 && !is_in_parentheses(run) &&
                             std::ranges::any_of(run, [](const Word& word) { return word.is_substituted; });
    if (const std::optional<std::int64_t> value = is_worth_it ? try_evaluate(run) : std::nullopt) {
      std::ranges::copy(words_for(*value, run, texts), std::back_inserter(folded));
      at += run.size();
      --tries;
    } else {
      folded.push_back(code[at++]);
    }
  }
  return folded;
}

std::vector<Word> close_value(std::vector<Word> words, Texts& texts) {
  if (words.size() <= 1) return words;
  if (const std::optional<std::int64_t> value = try_evaluate(words)) return words_for(*value, words, texts);
  const auto is_numeric = [](const Word& word) { return is_arithmetic(word) || is_float(word); };
  if (words.size() == 2 || !std::ranges::all_of(words, is_numeric) || is_in_parentheses(words)) return words;
  Word open = words.front();
  open.kind = TokenKind::LParen;
  open.text = "(";
  Word close = open;
  close.kind = TokenKind::RParen;
  close.text = ")";
  close.gap = words.front().gap = Gap::None;
  words.insert(words.begin(), open);
  words.push_back(close);
  return words;
}

}  // namespace ptxkit::preprocessor
