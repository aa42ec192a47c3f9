#pragma once

#include <random>
#include <string>

namespace ptxkit::fuzz {

/// The standard fixes its output, so a seed means the same everywhere.
using Random = std::mt19937_64;

/// The text with one line or word changed. The rules see only valid PTX, which a changed byte seldom leaves.
std::string mutated(std::string text, Random& random);

}  // namespace ptxkit::fuzz
