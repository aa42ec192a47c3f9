#pragma once

#include <fmt/format.h>

#include <string>

#include "ptxkit/diagnostics/source.h"

namespace ptxkit::isa {

/// Thrown to abandon the statement being checked, so that one mistake gives one error.
struct Problem {
  Span span;
  std::string message;  ///< Empty if the cause has been reported already.
  std::string help;
  Span note_span;
  std::string note;
  bool may_be_newer = false;  ///< The instruction may be right in a PTX that is newer than ours.

  template <typename... Arguments>
  Problem(Span where, fmt::format_string<Arguments...> format, Arguments&&... arguments)
      : span(where), message(fmt::format(format, std::forward<Arguments>(arguments)...)) {}

  Problem with_help(std::string text) && {
    help = std::move(text);
    return std::move(*this);
  }

  Problem with_note(Span where, std::string text) && {
    note_span = where;
    note = std::move(text);
    return std::move(*this);
  }
};

}  // namespace ptxkit::isa
