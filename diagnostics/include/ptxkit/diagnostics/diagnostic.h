#pragma once

#include <cstdint>
#include <optional>
#include <stdexcept>
#include <string>
#include <string_view>
#include <vector>
#include "ptxkit/support/error.h"

namespace ptxkit {

enum class Severity : std::uint8_t { Note, Warning, Error };

std::string_view name_of(Severity severity);

/// The rule of everything that ptxas would reject.
inline constexpr std::string_view kInvalidPtx = "invalid-ptx";
/// The rule of input past a stated limit.
inline constexpr std::string_view kLimitExceeded = "limit-exceeded";

/// A place in a file, such as the one that `.loc` says the PTX was compiled from. A column of 0 is not known.
struct SourcePosition {
  std::string file;
  std::uint32_t line = 0;
  std::uint32_t column = 0;

  bool operator==(const SourcePosition&) const = default;
};

/// A range of a file. Lines and columns count from 1, columns in bytes; the end is exclusive.
struct Place {
  std::uint32_t line = 1;
  std::uint32_t column = 1;
  std::uint32_t end_line = 1;
  std::uint32_t end_column = 1;
  /// The first line's text, or a window of it that starts at `excerpt_column` when the line is very long.
  std::string excerpt;
  std::uint32_t excerpt_column = 1;

  /// A use of a macro, a trip of a loop, or an `#include`.
  struct Use : SourcePosition {
    std::string what;  ///< "'scale'", "i = 3" or "#include".
  };
  std::string file = {};       ///< Given only under `#pragma expand`, where a note may lie in another than its finding.
  std::vector<Use> uses = {};  ///< Those that led here, the outermost last.
  std::uint32_t offset = 0;    ///< In the text that was parsed.
};

struct SourceOrigin : SourcePosition {
  std::vector<SourcePosition> inlined_at;  ///< The calls that led here, the kernel's own last.
  std::string excerpt;                     ///< The line's text, where a report has looked it up.
};

/// A second place that explains a diagnostic.
struct Note {
  Place place;
  std::string message;
  std::optional<SourcePosition> source;
};

namespace detail {

/// With its rule and function, what tells a finding from others once lines have moved and registers are renumbered.
struct Identity {
  std::string subject;
  std::string neighbours;    ///< A digest of the code around it, which only settles ties.
  std::uint64_t amount = 0;  ///< Where a finding has a size that must not grow.
};

}  // namespace detail

/// One finding. It holds all that is needed to print it, so it outlives its file.
struct Diagnostic {
  Severity severity = Severity::Error;
  std::string rule;
  std::string message;
  std::string file;
  std::string module;  ///< If the file is a binary, the PTX in it that `place` refers to.
  Place place;
  std::string function;  ///< As spelled in the PTX; empty outside functions.
  std::string help;
  std::vector<Note> notes;
  std::optional<SourceOrigin> source;
  bool estimate = false;  ///< A guess at what ptxas will do.
  detail::Identity identity;
};

}  // namespace ptxkit
