// The outcome of a run, in each of its formats.
#pragma once

#include "ptxkit/lint/baseline.h"

namespace ptxkit::lint {

/// A diagnostic that stands for its repeats: in other instances of a template, other modules, or unrolled code.
struct Entry {
  Diagnostic diagnostic;
  std::string path;  ///< Of its file, from the working folder if it lies below.
  std::size_t count = 0;
  std::string repeats;  ///< In words; empty if there are none.
};

struct Report {
  std::vector<Diagnostic> diagnostics;  ///< All, as they were found.
  std::vector<Entry> entries;           ///< For people: merged, with source lines looked up.
  std::vector<std::string> problems;
  std::optional<Comparison> comparison;
  std::string_view version;  ///< Of ptxlint.
  bool has_color = false;

  /// Whether every input could be read, and every tool that a gate needed did its part.
  [[nodiscard]] bool is_complete() const;
  [[nodiscard]] std::size_t count_of(Severity severity) const;
  /// "1 error, 2 warnings".
  [[nodiscard]] std::string tally() const;
};

std::vector<Entry> entries_for(std::span<const Diagnostic> diagnostics);

struct Format {
  std::string_view name;
  std::string (*render)(const Report& report);
  bool shows_resources = false;
};

std::span<const Format> all_formats();

}  // namespace ptxkit::lint
