// Helpers for putting users' words into messages.
#pragma once

#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace ptxkit {

/// Escapes control characters, so that a file cannot send codes to a terminal or forge a line of a report.
std::string printable(std::string_view text);

/// Whether the whole text fits a pattern with `*`, `?` and `[...]`. A `*` also matches slashes.
bool matches(const std::string& pattern, const std::string& text);

/// The text in single quotes, shortened if it is very long.
std::string quote(std::string_view text);

/// "a", "a or b", "a, b or c".
std::string one_of(std::span<const std::string> choices);

/// "1 byte", "2 bytes".
std::string counted(std::size_t count, std::string_view noun);

/// The candidate that `word` is most likely a misspelling of, or an empty view.
std::string_view nearest_spelling(std::string_view word, std::span<const std::string_view> candidates);

/// "did you mean 'x'?", or an empty string when nothing is near.
std::string did_you_mean(std::string_view word, std::span<const std::string_view> candidates);

/// The non-empty pieces of `text` between any of the `separators`.
std::vector<std::string_view> split(std::string_view text, std::string_view separators);

}  // namespace ptxkit
