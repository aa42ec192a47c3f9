#include "ptxkit/support/process.h"

#include <fcntl.h>
#include <poll.h>
#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

#include <array>
#include <csignal>
#include <thread>
#include <utility>

namespace ptxkit {
namespace {

using Clock = std::chrono::steady_clock;
using End = ProcessResult::End;

constexpr std::size_t kMostOutput = std::size_t{1} << 30;

class Pipe {
 public:
  Pipe() {
    if (pipe2(ends_.data(), O_CLOEXEC) != 0)
      throw std::system_error(errno, std::generic_category(), "cannot make a pipe");
  }
  Pipe(const Pipe&) = delete;
  Pipe& operator=(const Pipe&) = delete;
  ~Pipe() {
    close_writer();
    close(reader());
  }

  [[nodiscard]] int reader() const { return ends_[0]; }
  [[nodiscard]] int writer() const { return ends_[1]; }
  void close_writer() {
    if (writer() >= 0) close(std::exchange(ends_[1], -1));
  }

 private:
  std::array<int, 2> ends_{};
};

// Killed when it goes out of scope, unless it has ended.
class Child {
 public:
  Child() = default;
  Child(const Child&) = delete;
  Child& operator=(const Child&) = delete;
  ~Child() {
    if (id_ == 0) return;
    kill(id_, SIGKILL);
    waitpid(id_, nullptr, 0);
  }

  // Returns 0, or errno.
  int start(const std::vector<std::string>& command, int output, int errors) {
    std::vector<char*> arguments(command.size() + 1);
    for (std::size_t at = 0; at < command.size(); ++at) arguments[at] = const_cast<char*>(command[at].c_str());
    posix_spawn_file_actions_t actions;
    posix_spawn_file_actions_init(&actions);
    posix_spawn_file_actions_addopen(&actions, STDIN_FILENO, "/dev/null", O_RDONLY, 0);
    posix_spawn_file_actions_adddup2(&actions, output, STDOUT_FILENO);
    posix_spawn_file_actions_adddup2(&actions, errors, STDERR_FILENO);
    const int error = posix_spawn(&id_, arguments.front(), &actions, nullptr, arguments.data(), environ);
    posix_spawn_file_actions_destroy(&actions);
    if (error != 0) id_ = 0;
    return error;
  }

  ProcessResult wait(Clock::time_point deadline) {
    int status = 0;
    while (waitpid(id_, &status, WNOHANG) == 0) {
      if (Clock::now() >= deadline) return {End::TimedOut};
      std::this_thread::sleep_for(std::chrono::microseconds(200));
    }
    id_ = 0;
    return WIFSIGNALED(status) ? ProcessResult{End::Signalled, WTERMSIG(status)}
                               : ProcessResult{End::Exited, WEXITSTATUS(status)};
  }

 private:
  pid_t id_ = 0;
};

// Returns false if the deadline came first.
bool read_until_closed(std::array<pollfd, 2> inputs, const std::array<OutputSink, 2>& sinks,
                       Clock::time_point deadline) {
  std::array<char, 1 << 16> chunk;
  while (inputs[0].fd >= 0 || inputs[1].fd >= 0) {
    const auto left = std::chrono::ceil<std::chrono::milliseconds>(
        std::min<Clock::duration>(deadline - Clock::now(), std::chrono::minutes(1)));
    if (left.count() <= 0) return false;
    if (poll(inputs.data(), inputs.size(), static_cast<int>(left.count())) <= 0) continue;
    for (std::size_t at = 0; at < inputs.size(); ++at) {
      if (inputs[at].revents == 0) continue;
      const ssize_t count = read(inputs[at].fd, chunk.data(), chunk.size());
      if (count > 0) sinks[at]({chunk.data(), static_cast<std::size_t>(count)});
      if (count == 0 || (count < 0 && errno != EINTR)) inputs[at].fd = -1;
    }
  }
  return true;
}

}  // namespace

ProcessResult run_process(const std::vector<std::string>& command, std::chrono::milliseconds timeout,
                          const OutputSink& sink) {
  Pipe to_sink;
  Pipe to_result;
  Child child;
  if (const int error = child.start(command, (sink ? to_sink : to_result).writer(), to_result.writer()); error != 0)
    return {End::NotStarted, error};
  to_sink.close_writer();
  to_result.close_writer();

  std::string output;
  const auto keep = [&](std::string_view piece) {
    if (output.size() < kMostOutput) output += piece;
  };
  const Clock::time_point deadline = Clock::now() + timeout;
  const bool is_whole =
      read_until_closed({{{to_sink.reader(), POLLIN}, {to_result.reader(), POLLIN}}}, {sink, keep}, deadline);
  ProcessResult result = is_whole ? child.wait(deadline) : ProcessResult{End::TimedOut};
  result.output = std::move(output);
  return result;
}

}  // namespace ptxkit
