#pragma once

#include <condition_variable>
#include <deque>
#include <thread>

#include "server/findings.h"

namespace ptxkit::editor {

/// Lints documents beside the server, and publishes what it finds. Nothing is published for a version that is outdated.
class LinterThread {
 public:
  explicit LinterThread(Channel& channel) : channel_(channel), thread_([this] { run(); }) {}
  LinterThread(const LinterThread&) = delete;
  /// It finishes its work first.
  ~LinterThread();

  /// Cancels the work on any older version.
  void submit(const Workspace& workspace, const std::string& uri);
  /// Also clears its diagnostics.
  void forget(const std::string& uri);
  void wait_until_idle();
  /// Those of the last version that was submitted. It waits for them.
  std::vector<PlacedDiagnostic> findings_of(const std::string& uri);

 private:
  struct Job {
    std::string uri;
    Workspace workspace;
  };

  void run();
  void cancel(const std::string& uri);

  Channel& channel_;
  std::mutex mutex_, publishing_;
  std::condition_variable has_changed_;
  std::deque<Job> waiting_;
  std::optional<std::string> running_;
  std::atomic<bool> is_cancelled_ = false;
  bool is_ending_ = false;
  std::map<std::string, std::vector<PlacedDiagnostic>> published_;
  std::thread thread_;
};

}  // namespace ptxkit::editor
