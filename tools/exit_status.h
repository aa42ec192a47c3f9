// What both programs share: their exit statuses, and how they talk to a terminal.
#pragma once

#include <fmt/format.h>
#include <unistd.h>

#include <cstdio>
#include <cstdlib>
#include <system_error>

#include "ptxkit/diagnostics/limit.h"
#include "ptxkit/diagnostics/render.h"
#include "ptxkit/support/interrupt.h"
#include "ptxkit/support/text.h"

namespace ptxkit::tools {

inline constexpr int kClean = 0;
inline constexpr int kFindings = 1;
inline constexpr int kCouldNotRun = 2;

/// The errno of the last write to standard output that failed, which `finish` reports.
inline int output_error = 0;

inline void write(std::FILE* stream, std::string_view text) {
  if (std::fwrite(text.data(), 1, text.size(), stream) != text.size() && stream == stdout) output_error = errno;
}

inline void flush_output() {
  if (std::fflush(stdout) != 0) output_error = errno;
}

inline void remark(std::string_view program, std::string_view message) {
  write(stderr, fmt::format("{}: note: {}\n", program, printable(message)));
}

inline void complain(std::string_view program, std::string_view message) {
  write(stderr, fmt::format("{}: error: {}\n", program, printable(message)));
}

/// On standard error, after what has been written to standard output.
inline void show_diagnostics(std::span<const Diagnostic> diagnostics) {
  flush_output();
  for (const Diagnostic& each : diagnostics) write(stderr, render_text(each, wants_color(stderr)));
}

/// Runs a program's body. Input past a limit is a finding. Any other exception, or a report that could not be written
/// in full, means that it could not run.
template <typename Body>
int finish(std::string_view program, const Body& body) {
  clean_up_on_interrupt();
  try {
    const int status = body();
    flush_output();
    if (std::ferror(stdout) == 0) return status;
    complain(program, "cannot write to standard output" +
                          (output_error != 0 ? ": " + std::generic_category().message(output_error) : ""));
  } catch (const LimitExceeded& limit) {
    complain(program, limit.what());
    return kFindings;
  } catch (const std::bad_alloc&) {
    complain(program, LimitExceeded::out_of_memory().what());
    return kFindings;
  } catch (const std::exception& error) {
    complain(program, error.what());
  }
  return kCouldNotRun;
}

}  // namespace ptxkit::tools
