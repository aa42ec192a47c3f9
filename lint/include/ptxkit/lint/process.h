// Running the toolkit's programs.
#pragma once

#include <chrono>
#include <filesystem>
#include <functional>
#include <string>
#include <vector>

namespace ptxkit::lint {

struct ProcessResult {
  enum class End : std::uint8_t { Exited, Signalled, TimedOut, NotStarted };

  End end = End::Exited;
  int code = 0;        ///< The exit status, the signal, or errno.
  std::string output;  ///< Standard output and error together.

  [[nodiscard]] bool succeeded() const { return end == End::Exited && code == 0; }
};

/// Takes standard output piece by piece. If it throws, the program is killed.
using OutputSink = std::function<void(std::string_view)>;

/// Runs a program with no shell and no input. Past the timeout it is killed. With a `sink`, the result's `output` is
/// only standard error.
ProcessResult run_process(const std::vector<std::string>& command, std::chrono::milliseconds timeout,
                          const OutputSink& sink = {});

/// A private folder that is removed with all that it holds.
class TemporaryFolder {
 public:
  TemporaryFolder();
  TemporaryFolder(const TemporaryFolder&) = delete;
  TemporaryFolder& operator=(const TemporaryFolder&) = delete;
  ~TemporaryFolder();

  [[nodiscard]] const std::filesystem::path& path() const { return path_; }
  /// Makes a file in the folder and returns its path.
  std::filesystem::path write(const std::filesystem::path& name, std::string_view contents) const;

 private:
  std::filesystem::path path_;
};

}  // namespace ptxkit::lint
