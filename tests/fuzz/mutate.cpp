#include "fuzz/mutate.h"

#include <vector>

#include "ptxkit/support/text.h"

namespace ptxkit::fuzz {
namespace {

using Pieces = std::vector<std::string_view>;

constexpr std::string_view kEdgeNumbers =
    "0 1 2 3 -1 -4 8 16 31 32 33 63 64 65 255 256 1023 1024 1025 65535 65536 2147483647 2147483648 -2147483648 "
    "4294967295 4294967296 0x4000000000000000 9223372036854775807 0x8000000000000000 18446744073709551615";
constexpr std::string_view kWordEnds = " \t\r\n.,;:@!+-|=<>()[]{}";

std::string_view any_of(const Pieces& pieces, Random& random) {
  return pieces.empty() ? "" : pieces[random() % pieces.size()];
}

Pieces words_starting(Pieces words, std::string_view firsts) {
  std::erase_if(words, [&](std::string_view word) { return firsts.find(word[0]) == std::string_view::npos; });
  return words;
}

// Both may be parts of the text.
std::string replaced(const std::string& text, std::string_view part, std::string_view with) {
  return part.empty() ? text : std::string(text).replace(part.data() - text.data(), part.size(), with);
}

}  // namespace

std::string mutated(std::string text, Random& random) {
  const Pieces lines = split(text, "\n");
  const Pieces words = split(text, kWordEnds);
  if (words.empty()) return text;
  const std::string_view line = any_of(lines, random);
  const std::string_view word = any_of(words, random);
  switch (random() % 6) {
    case 0: return replaced(text, line, "");
    case 1: return replaced(text, line, std::string(line).append("\n").append(any_of(lines, random)));
    case 2: return replaced(text, word, any_of(words, random));
    // Such a word is likely of the same kind: a register for a register, a label for a label.
    case 3: return replaced(text, word, any_of(words_starting(words, word.substr(0, 1)), random));
    default: {
      const std::string_view number = any_of(words_starting(words, "0123456789"), random);
      return replaced(text, number, any_of(split(kEdgeNumbers, " "), random));
    }
  }
}

}  // namespace ptxkit::fuzz
