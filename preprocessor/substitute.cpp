// Names, calls, indices and ranges within a line.
#include <fmt/format.h>

#include <algorithm>
#include <bit>

#include "expander.h"
#include "fold.h"
#include "ptxkit/support/text.h"

namespace ptxkit::preprocessor {
namespace {

bool touches(Words words, std::size_t at, TokenKind kind) {
  return at < words.size() && words[at].is(kind) && words[at].gap == Gap::None;
}

bool is_braced(Words value) {
  int depth = 0;
  return value.size() > 1 && value.front().is(TokenKind::LBrace) && std::ranges::find_if(value, [&](const Word& word) {
                                                                      return (depth += word.nesting()) == 0;
                                                                    }) == value.end() - 1;
}

bool is_built_in(std::string_view name) { return name == "len" || name == "log2" || name == "float"; }

// Its words, under the scope's use and without comments.
std::vector<Word> inside_brackets(Words words, std::size_t open, const Scope& scope, std::size_t& close) {
  try {
    close = closing_bracket(words, open);
  } catch (Mistake& mistake) {
    mistake.use = scope.use;
    throw;
  }
  std::vector<Word> inside;
  for (const Word& word : words.subspan(open + 1, close - open - 1)) {
    if (!word.is_comment()) inside.push_back(under(word, scope));
  }
  return inside;
}

// Nothing in PTX's own statements starts with a name and a parenthesis, but a call, an address and a parameter list.
bool looks_like_use(Words words, std::size_t at) {
  using enum TokenKind;
  const TokenKind previous = at == 0 ? Semicolon : words[at - 1].kind;
  const bool starts_statement =
      previous == Semicolon || previous == Colon || (words[at].starts_line() && previous != Comma);
  return starts_statement && touches(words, at + 1, LParen) && words[at].text != "call" &&
         words[at].text != "generic" && words[at].text != "_" && (at + 2 == words.size() || !words[at + 2].is(Dot));
}

}  // namespace

std::vector<Words> items_of(Words value) {
  return split_at(is_braced(value) ? value.subspan(1, value.size() - 2) : value, TokenKind::Comma);
}

void Expander::spend(std::size_t tokens, const Word& where) {
  if ((tokens_ += tokens) > kMaxTokens)
    throw Mistake::limit(where, fmt::format("the expansion takes over {} tokens", kMaxTokens));
}

void Expander::emit(Word word, std::vector<Word>& out) {
  spend(1 + word.text.size() / 32, word);
  if (&out == &output_) {
    if (next_gap_ && (next_gap_->gap > word.gap || !next_gap_->starts_line())) word.take_gap_of(*next_gap_);
    next_gap_.reset();
    if (word.is(TokenKind::LBrace) || word.is(TokenKind::RBrace)) open_braces_ += word.nesting();
  }
  out.push_back(word);
}

void Expander::substitute(Words words, const Scope& scope, std::vector<Word>& out) {
  for (std::size_t at = 0; at < words.size(); ++at) {
    if (is_name(words[at].kind) && !follows_dot(words, at)) {
      at = replace_name(words, at, scope, out);
    } else {
      emit(under(words[at], scope), out);
    }
  }
}

std::size_t Expander::replace_name(Words words, std::size_t at, const Scope& scope, std::vector<Word>& out) {
  const std::size_t first = at;
  Word name = under(words[at], scope);
  spend(1 + name.text.size() / 32 + depth_ / 8, name);
  const Binding* binding = scope.find(name.text);
  if (binding != nullptr) binding->is_used = true;
  // A macro may be passed by its name.
  if (binding != nullptr && binding->value.size() == 1 && touches(words, at + 1, TokenKind::LParen)) {
    const Binding* passed = file_scope_.find(binding->value.front().text);
    if (passed != nullptr && passed->is_called()) binding = passed;
  }
  const bool is_called = binding != nullptr && binding->is_called();
  std::vector<Word> value;
  if (is_called && at + 1 < words.size() && words[at + 1].is(TokenKind::LParen)) {
    if (binding->definition->kind == Node::Kind::Macro) return call(*binding->definition, words, at, scope, out);
    at = call(*binding->definition, words, at, scope, value);
  } else if (binding != nullptr && !is_called) {
    value = binding->value;
  } else if (is_built_in(name.text) && touches(words, at + 1, TokenKind::LParen)) {
    value = built_in(name, inside_brackets(words, at + 1, scope, at), scope);
  } else {
    if (&out == &output_ && open_braces_ > 0 && looks_like_use(words, at))
      throw Mistake(name, fmt::format("there is no macro {}", quote(name.text)),
                    did_you_mean(name.text, scope.called_names()));
    name.text = scope.renamed(name.text, texts_);
    if (!name.is(TokenKind::Register) || !touches(words, at + 1, TokenKind::LBracket)) return emit(name, out), at;
    value = {name};
  }

  // The name of an array keeps its index.
  while (touches(words, at + 1, TokenKind::LBracket) &&
         !(value.size() == 1 && value.front().is(TokenKind::Identifier))) {
    const Word open = under(words[at + 1], scope);
    spend(value.size(), open);
    value = indexed(value, inside_brackets(words, at + 1, scope, at), open, scope);
  }
  const bool is_in_braces = first > 0 && words[first - 1].is(TokenKind::LBrace) && at + 1 < words.size() &&
                            words[at + 1].is(TokenKind::RBrace);
  const Words made = is_in_braces && is_braced(value) ? Words(value).subspan(1, value.size() - 2) : Words(value);
  if (made.empty() && &out == &output_ && name.starts_line()) next_gap_ = name;
  for (const Word& each : made) {
    Word word = each;
    if (word.starts_line()) word.gap = Gap::Spaces;
    word.spaces = 1;
    if (&each == made.data()) word.take_gap_of(name);
    word.span = {name.span.begin, words[at].span.end};
    word.use = name.use;
    word.is_substituted = true;
    emit(word, out);
  }
  return at;
}

std::size_t Expander::call(const Node& callee, Words words, std::size_t at, const Scope& scope,
                           std::vector<Word>& out) {
  Word where = under(words[at], scope);
  const Deeper deeper(*this, where);
  const std::vector<Word> inside = inside_brackets(words, at + 1, scope, at);
  spend(inside.size(), where);
  where.span.end = words[at].span.end;
  const std::string name = quote(callee.name.text);
  std::vector<Words> arguments = split_at(inside, TokenKind::Comma);
  if (arguments.size() != callee.parameters.size()) {
    std::string parameters;
    for (const Word& each : callee.parameters) parameters.append(parameters.empty() ? "" : ", ").append(each.text);
    throw Mistake(where,
                  fmt::format("{} takes {}, but is given {}", name, counted(callee.parameters.size(), "argument"),
                              arguments.size()),
                  fmt::format("it is {}({})", callee.name.text, parameters));
  }
  Scope inner(&file_scope_);
  for (std::size_t index = 0; index < arguments.size(); ++index)
    inner.bindings[callee.parameters[index].text] = {value_of(arguments[index], scope)};
  if (std::ranges::count(callees_, &callee) > 0)
    throw Mistake(where, fmt::format("{} uses itself", name), "there is no recursion; repeat with '#for'");
  const bool is_macro = callee.kind == Node::Kind::Macro;
  if (is_macro && &out != &output_)
    throw Mistake(where, fmt::format("{} is a macro, so it has no value", name),
                  "a value with parameters is written '#define f(x) ...'");
  inner.use = add_use(where, homes_.at(&callee), name);

  callees_.push_back(&callee);
  if (is_macro) {
    const std::size_t before = output_.size();
    const bool has_semicolon = at + 1 < words.size() && words[at + 1].is(TokenKind::Semicolon);
    const std::size_t next = at + 1 + has_semicolon;
    const bool has_comment = next < words.size() && words[next].is_comment() && !words[next].starts_line() &&
                             !(output_.size() > 1 && !where.starts_line());
    use_macro(callee, where, inner, has_comment ? std::vector{under(words[next], scope)} : std::vector<Word>{});
    const auto last = std::find_if_not(output_.rbegin(), output_.rend() - static_cast<std::ptrdiff_t>(before),
                                       std::mem_fn(&Word::is_comment));
    const bool is_ended = last.base() == output_.begin() + static_cast<std::ptrdiff_t>(before) ||
                          last->is(TokenKind::Semicolon) || last->is(TokenKind::Colon) ||
                          (last->is(TokenKind::RBrace) && last->starts_line());
    if (has_semicolon && !is_ended) emit(under(words[at + 1], scope), output_);
    at += has_semicolon + has_comment;
  } else {
    out = value_of(callee.words, inner);
  }
  callees_.pop_back();
  return at;
}

std::vector<Word> Expander::built_in(const Word& name, Words argument, const Scope& scope) {
  if (name.text == "len") return words_for(std::ssize(items_of(value_of(argument, scope))), {&name, 1}, texts_);
  const std::int64_t number = integer_of(argument, name, scope);
  if (name.text == "log2") {
    if (number <= 0 || !std::has_single_bit(static_cast<std::uint64_t>(number)))
      throw Mistake(name, fmt::format("'log2' takes a power of two, but is given {}", number));
    return words_for(std::countr_zero(static_cast<std::uint64_t>(number)), {&name, 1}, texts_);
  }
  std::vector<Word> value = words_for(number, {&name, 1}, texts_);
  value.back().kind = TokenKind::Float;
  value.back().text = texts_.emplace_back(std::string(value.back().text) + ".0");
  return value;
}

std::vector<Word> Expander::indexed(const std::vector<Word>& value, Words index, const Word& open, const Scope& scope) {
  spend(index.size(), open);
  const std::optional<Range> given = range_of(index, scope);
  const Range range = given ? *given : Range{integer_of(index, open, scope), 1, 1};
  const bool is_stem = value.size() == 1 && value.front().is(TokenKind::Register) && !value.front().is_numbered;
  const std::vector<Words> items = items_of(value);
  std::vector<Word> picked;
  for (std::uint64_t at = 0; at < range.count; ++at) {
    const std::int64_t number = range.at(at);
    if (number < 0) throw Mistake(open, fmt::format("the index is {}, which is negative", number));
    if (!is_stem && number >= std::ssize(items))
      throw Mistake(open, fmt::format("the index is {}, but the list has {}", number, counted(items.size(), "item")));
    if (at > 0) emit({",", open.span, open.use, TokenKind::Comma}, picked);
    const std::size_t first = picked.size();
    for (const Word& word : items[is_stem ? 0 : number]) emit(word, picked);
    if (picked.size() == first) continue;
    picked[first].gap = Gap::Spaces;
    if (!is_stem) continue;
    picked[first].text = texts_.emplace_back(fmt::format("{}{}", picked[first].text, number));
    picked[first].is_numbered = true;
  }
  return given ? picked : close_value(std::move(picked), texts_);
}

std::vector<Word> Expander::value_of(Words words, const Scope& scope) {
  if (words.empty()) return {};
  const Deeper deeper(*this, under(words.front(), scope));
  std::vector<Word> value;
  substitute(words, scope, value);
  return close_value(std::move(value), texts_);
}

std::int64_t Expander::integer_of(Words words, const Word& owner, const Scope& scope) {
  const Deeper deeper(*this, owner);
  std::vector<Word> value;
  substitute(words, scope, value);
  return evaluate(value, owner);
}

// range = expression ".." expression ("by" expression)?
std::optional<Expander::Range> Expander::range_of(Words words, const Scope& scope) {
  const std::vector<Words> sides = split_at(words, TokenKind::DotDot);
  if (sides.size() < 2) return std::nullopt;
  const Word dots = under(words[sides[0].size()], scope);
  if (sides.size() > 2 || sides[0].empty()) throw Mistake(dots, "a range is written FIRST..END, or FIRST..END by STEP");
  int depth = 0;
  const auto by = std::ranges::find_if(
      sides[1], [&](const Word& word) { return (depth += word.nesting()) == 0 && word.text == "by"; });
  const std::int64_t first = integer_of(sides[0], dots, scope);
  const std::int64_t end = integer_of({sides[1].begin(), by}, dots, scope);
  const std::int64_t step = by == sides[1].end() ? 1 : integer_of({by + 1, sides[1].end()}, under(*by, scope), scope);
  if (step == 0) throw Mistake(under(*by, scope), "the step is 0");
  if (step > 0 ? end <= first : end >= first) return Range{first, step, 0};
  const auto forward = [&](std::uint64_t amount) { return step > 0 ? amount : -amount; };
  const std::uint64_t distance = forward(static_cast<std::uint64_t>(end) - static_cast<std::uint64_t>(first));
  return Range{first, step, (distance - 1) / forward(static_cast<std::uint64_t>(step)) + 1};
}

}  // namespace ptxkit::preprocessor
