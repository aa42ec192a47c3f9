// Running other programs.
#pragma once

#include <chrono>
#include <cstdint>
#include <functional>
#include <string>
#include <vector>

namespace ptxkit {

struct ProcessResult {
  enum class End : std::uint8_t { Exited, Signalled, TimedOut, NotStarted };

  End end = End::Exited;
  int code = 0;        ///< The exit status, the signal, or errno.
  std::string output;  ///< Standard output and error together.

  [[nodiscard]] bool succeeded() const { return end == End::Exited && code == 0; }
};

/// Takes standard output piece by piece. If it throws, the program is killed.
using OutputSink = std::function<void(std::string_view)>;

/// Runs a program with no shell and no input. Past the timeout it is killed, with all that it started. With a `sink`,
/// the result's `output` is only standard error.
ProcessResult run_process(const std::vector<std::string>& command, std::chrono::milliseconds timeout,
                          const OutputSink& sink = {});

}  // namespace ptxkit
