// C's integer expressions, in 64 signed bits that wrap around.
#pragma once

#include <deque>
#include <optional>

#include "word.h"

namespace ptxkit::preprocessor {

/// Keeps the texts of words that stand in no file.
using Texts = std::deque<std::string>;

/// Whether the word can be part of an integer expression.
bool is_arithmetic(const Word& word);

/// Nothing if the words are no integer expression. Throws a Mistake for a division by zero and the like.
std::optional<std::int64_t> try_evaluate(Words words);

/// Throws a Mistake, at `owner` if there are no words.
std::int64_t evaluate(Words words, const Word& owner);

/// The literal, after a minus if it is negative, in the place of `words`. It is hexadecimal if one of those is.
std::vector<Word> words_for(std::int64_t value, Words words, Texts& texts);

}  // namespace ptxkit::preprocessor
