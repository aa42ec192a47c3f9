#pragma once

#include "ptxkit/harness/value.h"
#include "values/scanner.h"

namespace ptxkit::harness {

/// What ends a file's name in a test block or a data file.
inline constexpr std::string_view kPathEnds = " \t\r\n}";

/// A file's name runs to the first of `path_ends`. Throws a Mistake.
Value parse_value(Scanner& scanner, std::string_view path_ends);

/// The text of a data file. Throws a Mistake.
std::vector<Value> parse_values(std::string_view text);

/// It runs to the first of `ends`, unless it is in double quotes. Throws a Mistake.
std::filesystem::path parse_path(Scanner& scanner, std::string_view ends);

/// A number without a type, such as a size. Throws a Mistake.
std::uint64_t parse_count(Scanner& scanner, std::string_view what);

}  // namespace ptxkit::harness
