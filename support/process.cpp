#include "ptxkit/support/process.h"

#include <fcntl.h>
#include <poll.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#include <array>
#include <csignal>
#include <system_error>
#include <thread>
#include <utility>

#include "descriptor.h"
#include "leftovers.h"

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

// The program leads a process group, by which its children can be killed. That takes it out of reach of the terminal's
// signals, so it is made to die with us, which posix_spawn cannot arrange.
[[gnu::noinline]] pid_t spawn(char* const* arguments, int input, int output, int errors, volatile int& error) {
  const pid_t id = vfork();
  if (id < 0) error = errno;
  if (id != 0) return id;
  if (setpgid(0, 0) == 0 && prctl(PR_SET_PDEATHSIG, SIGKILL) == 0 && dup2(input, STDIN_FILENO) >= 0 &&
      dup2(output, STDOUT_FILENO) >= 0 && dup2(errors, STDERR_FILENO) >= 0)
    execv(arguments[0], arguments);
  error = errno;
  _exit(EXIT_FAILURE);
}

// Killed with its children when it goes out of scope, unless it has ended.
class Child {
 public:
  Child() = default;
  Child(const Child&) = delete;
  Child& operator=(const Child&) = delete;
  ~Child() {
    if (id_ <= 0) return;
    if (!has_ended_) {
      killpg(id_, SIGKILL);
      waitpid(id_, nullptr, 0);
    }
    Leftovers().process_groups.erase(id_);
  }

  // Returns 0, or errno.
  int start(const std::vector<std::string>& command, int output, int errors) {
    std::vector<char*> arguments(command.size() + 1);
    for (std::size_t at = 0; at < command.size(); ++at) arguments[at] = const_cast<char*>(command[at].c_str());
    const Descriptor nothing(open("/dev/null", O_RDONLY | O_CLOEXEC));
    const Leftovers leftovers;
    volatile int error = 0;
    id_ = spawn(arguments.data(), nothing.number(), output, errors, error);
    if (id_ > 0) leftovers.process_groups.insert(id_);
    return error;
  }

  ProcessResult wait(Clock::time_point deadline) {
    int status = 0;
    while (waitpid(id_, &status, WNOHANG) == 0) {
      if (Clock::now() >= deadline) return {End::TimedOut};
      std::this_thread::sleep_for(std::chrono::microseconds(200));
    }
    has_ended_ = true;
    return WIFSIGNALED(status) ? ProcessResult{End::Signalled, WTERMSIG(status)}
                               : ProcessResult{End::Exited, WEXITSTATUS(status)};
  }

 private:
  pid_t id_ = 0;
  bool has_ended_ = false;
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
