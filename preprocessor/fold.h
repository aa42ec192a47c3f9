#pragma once

#include "arithmetic.h"

namespace ptxkit::preprocessor {

/// Replaces each integer expression that has a constant in it by its value. Sizes, alignments and the numbers of
/// directives must be literals, and the rest reads better. Expressions of literals alone are left to ptxas.
std::vector<Word> fold_constants(Words code, Texts& texts);

/// What a name is bound to, made safe to put into a larger expression: integers are folded, and other arithmetic is
/// put in parentheses.
std::vector<Word> close_value(std::vector<Word> words, Texts& texts);

}  // namespace ptxkit::preprocessor
