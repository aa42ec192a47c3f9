// expression = binary ("?" expression ":" expression)?
// binary     = unary (operator unary)*
// unary      = ("-" | "+" | "!" | "~") unary | "(" expression ")" | integer
#include "arithmetic.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <charconv>

#include "ptxkit/preprocessor/expand.h"
#include "ptxkit/support/text.h"

namespace ptxkit::preprocessor {
namespace {

using Signed = std::int64_t;
using Bits = std::uint64_t;

struct Operator {
  std::string_view spelling;
  int precedence;
  Signed (*apply)(Signed, Signed);
};

// The longer spellings come first.
constexpr auto kOperators = std::to_array<Operator>({
    {"||", 1, [](Signed a, Signed b) -> Signed { return a != 0 || b != 0; }},
    {"&&", 2, [](Signed a, Signed b) -> Signed { return a != 0 && b != 0; }},
    {"==", 6, [](Signed a, Signed b) -> Signed { return a == b; }},
    {"!=", 6, [](Signed a, Signed b) -> Signed { return a != b; }},
    {"<=", 7, [](Signed a, Signed b) -> Signed { return a <= b; }},
    {">=", 7, [](Signed a, Signed b) -> Signed { return a >= b; }},
    {"<<", 8, [](Signed a, Signed b) -> Signed { return Bits(a) << b; }},
    {">>", 8, [](Signed a, Signed b) -> Signed { return a >> b; }},
    {"|", 3, [](Signed a, Signed b) -> Signed { return a | b; }},
    {"^", 4, [](Signed a, Signed b) -> Signed { return a ^ b; }},
    {"&", 5, [](Signed a, Signed b) -> Signed { return a & b; }},
    {"<", 7, [](Signed a, Signed b) -> Signed { return a < b; }},
    {">", 7, [](Signed a, Signed b) -> Signed { return a > b; }},
    {"+", 9, [](Signed a, Signed b) -> Signed { return Bits(a) + Bits(b); }},
    {"-", 9, [](Signed a, Signed b) -> Signed { return Bits(a) - Bits(b); }},
    {"*", 10, [](Signed a, Signed b) -> Signed { return Bits(a) * Bits(b); }},
    {"/", 10, [](Signed a, Signed b) -> Signed { return b == -1 ? Signed(-Bits(a)) : a / b; }},
    {"%", 10, [](Signed a, Signed b) -> Signed { return b == -1 ? 0 : a % b; }},
});

Signed value_of_literal(const Word& word) {
  const bool has_prefix = word.is(TokenKind::HexInteger) || word.is(TokenKind::BinaryInteger);
  const int base = word.is(TokenKind::HexInteger) ? 16 : has_prefix ? 2 : word.is(TokenKind::OctalInteger) ? 8 : 10;
  Bits value = 0;
  if (std::from_chars(word.text.begin() + (has_prefix ? 2 : 0), word.text.end(), value, base).ec != std::errc{})
    throw Mistake(word, fmt::format("{} does not fit in 64 bits", quote(word.text)));
  return static_cast<Signed>(value);
}

class Evaluator {
 public:
  explicit Evaluator(Words words) : words_(words) {}

  // After a failure, `stop()` is the word that does not fit.
  std::optional<Signed> whole() {
    const Signed value = expression(true);
    return has_failed_ || at_ < words_.size() ? std::nullopt : std::optional(value);
  }
  [[nodiscard]] std::size_t stop() const { return at_; }

 private:
  bool accept(TokenKind kind) {
    const bool is_there = !has_failed_ && at_ < words_.size() && words_[at_].is(kind);
    at_ += is_there;
    return is_there;
  }
  void expect(TokenKind kind) { has_failed_ = !accept(kind); }

  // An operand that does not count, as in `0 && 1 / 0`, can have no fault.
  Signed expression(bool counts) {
    const Signed condition = binary(1, counts);
    if (!accept(TokenKind::Question)) return condition;
    const Nested nested(*this);
    const Signed if_true = expression(counts && condition != 0);
    expect(TokenKind::Colon);
    const Signed if_false = expression(counts && condition == 0);
    return condition != 0 ? if_true : if_false;
  }

  // The lexer has a token for each character.
  [[nodiscard]] const Operator* next_operator() const {
    if (has_failed_ || at_ == words_.size()) return nullptr;
    const bool touches = at_ + 1 < words_.size() && words_[at_ + 1].gap == Gap::None;
    const auto* found = std::ranges::find_if(kOperators, [&](const Operator& each) {
      return words_[at_].text == each.spelling.substr(0, 1) &&
             (each.spelling.size() == 1 || (touches && words_[at_ + 1].text == each.spelling.substr(1)));
    });
    return found == kOperators.end() ? nullptr : found;
  }

  Signed binary(int least_precedence, bool counts) {
    Signed left = unary(counts);
    for (const Operator* op = next_operator(); op != nullptr && op->precedence >= least_precedence;
         op = next_operator()) {
      const Word& word = words_[at_];
      at_ += op->spelling.size();
      const bool is_settled = op->spelling == (left == 0 ? "&&" : "||");
      const Signed right = binary(op->precedence + 1, counts && !is_settled);
      if (!counts || has_failed_) continue;
      if (right == 0 && (op->spelling == "/" || op->spelling == "%")) throw Mistake(word, "division by zero");
      if (Bits(right) > 63 && (op->spelling == "<<" || op->spelling == ">>"))
        throw Mistake(word, fmt::format("a shift by {}, which is outside 0 to 63", right));
      left = op->apply(left, right);
    }
    return left;
  }

  Signed unary(bool counts) {
    if (has_failed_ |= at_ == words_.size(); has_failed_) return 0;
    if (is_integer(words_[at_].kind)) return value_of_literal(words_[at_++]);
    const Nested nested(*this);
    if (accept(TokenKind::Minus)) return Signed(-Bits(unary(counts)));
    if (accept(TokenKind::Plus)) return unary(counts);
    if (accept(TokenKind::Exclaim)) return unary(counts) == 0;
    if (accept(TokenKind::Tilde)) return ~unary(counts);
    expect(TokenKind::LParen);
    const Signed value = expression(counts);
    expect(TokenKind::RParen);
    return value;
  }

  struct Nested {
    explicit Nested(Evaluator& evaluator) : depth(evaluator.depth_) {
      if (++depth > kMaxDepth)
        throw Mistake::limit(evaluator.words_.front(), fmt::format("an expression nests over {} deep", kMaxDepth));
    }
    ~Nested() { --depth; }
    unsigned& depth;
  };

  Words words_;
  std::size_t at_ = 0;
  unsigned depth_ = 0;
  bool has_failed_ = false;
};

}  // namespace

bool is_arithmetic(const Word& word) {
  return is_integer(word.kind) ||
         (word.text.size() == 1 && std::string_view("()+-*/%<>=!|&^~?:").find(word.text) != std::string_view::npos);
}

std::optional<std::int64_t> try_evaluate(Words words) {
  return std::ranges::all_of(words, is_arithmetic) ? Evaluator(words).whole() : std::nullopt;
}

std::int64_t evaluate(Words words, const Word& owner) {
  Evaluator evaluator(words);
  if (const std::optional<Signed> value = evaluator.whole()) return *value;
  if (words.empty()) throw Mistake(owner, fmt::format("expected an integer after {}", quote(owner.text)));
  if (evaluator.stop() == words.size()) throw Mistake(words.back(), "the expression ends too early");
  const Word& found = words[evaluator.stop()];
  const bool follows_operand = evaluator.stop() > 0 && found.gap == Gap::None;
  throw Mistake(found,
                found.is(TokenKind::Identifier)
                    ? fmt::format("{} is not a constant", quote(found.text))
                    : fmt::format("unexpected {} in an integer expression", quote(found.text)),
                found.is(TokenKind::Register) && follows_operand ? "for a remainder, put spaces around '%'" : "");
}

std::vector<Word> words_for(std::int64_t value, Words words, Texts& texts) {
  Word literal = words.front();
  if (words.back().use == literal.use) literal.span.end = std::max(literal.span.end, words.back().span.end);
  literal.is_substituted = true;
  const bool is_hex = std::ranges::any_of(words, [](const Word& word) { return word.is(TokenKind::HexInteger); });
  const Bits magnitude = value < 0 ? -Bits(value) : Bits(value);
  literal.kind = is_hex ? TokenKind::HexInteger : TokenKind::DecimalInteger;
  literal.text = texts.emplace_back(is_hex ? fmt::format("0x{:X}", magnitude) : fmt::to_string(magnitude));
  if (value >= 0) return {literal};
  Word minus = literal;
  minus.kind = TokenKind::Minus;
  minus.text = "-";
  literal.gap = Gap::None;
  return {minus, literal};
}

}  // namespace ptxkit::preprocessor
