#include "ptxkit/lint/process.h"

#include <fcntl.h>
#include <fmt/format.h>
#include <poll.h>
#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

#include <array>
#include <csignal>
#include <thread>

#include "ptxkit/diagnostics/text.h"
#include "ptxkit/lint/lint.h"

namespace ptxkit::lint {
namespace {

namespace fs = std::filesystem;
using Clock = std::chrono::steady_clock;
using End = ProcessResult::End;

constexpr std::size_t kMostOutput = std::size_t{1} << 30;

// Returns 0, or errno.
int spawn(const std::vector<std::string>& command, int output, pid_t& child) {
  std::vector<char*> arguments(command.size() + 1);
  for (std::size_t at = 0; at < command.size(); ++at) arguments[at] = const_cast<char*>(command[at].c_str());
  posix_spawn_file_actions_t actions;
  posix_spawn_file_actions_init(&actions);
  posix_spawn_file_actions_addopen(&actions, STDIN_FILENO, "/dev/null", O_RDONLY, 0);
  posix_spawn_file_actions_adddup2(&actions, output, STDOUT_FILENO);
  posix_spawn_file_actions_adddup2(&actions, output, STDERR_FILENO);
  const int error = posix_spawn(&child, arguments.front(), &actions, nullptr, arguments.data(), environ);
  posix_spawn_file_actions_destroy(&actions);
  return error;
}

void read_until_closed(int input, Clock::time_point deadline, std::string& output) {
  std::array<char, 1 << 16> chunk;
  for (Clock::time_point now = Clock::now(); now < deadline; now = Clock::now()) {
    pollfd waiting{.fd = input, .events = POLLIN};
    const auto left = std::chrono::ceil<std::chrono::milliseconds>(
        std::min<Clock::duration>(deadline - now, std::chrono::minutes(1)));
    if (poll(&waiting, 1, static_cast<int>(left.count())) <= 0) continue;
    const ssize_t count = read(input, chunk.data(), chunk.size());
    if (count == 0 || (count < 0 && errno != EINTR)) return;
    if (count > 0 && output.size() < kMostOutput) output.append(chunk.data(), count);
  }
}

}  // namespace

ProcessResult run_process(const std::vector<std::string>& command, std::chrono::milliseconds timeout) {
  std::array<int, 2> pipe_ends{};
  if (pipe2(pipe_ends.data(), O_CLOEXEC) != 0) return {End::NotStarted, errno};
  pid_t child = 0;
  const int error = spawn(command, pipe_ends[1], child);
  close(pipe_ends[1]);
  const Clock::time_point deadline = Clock::now() + timeout;
  std::string output;
  if (error == 0) read_until_closed(pipe_ends[0], deadline, output);
  close(pipe_ends[0]);
  if (error != 0) return {End::NotStarted, error};

  int status = 0;
  while (waitpid(child, &status, WNOHANG) == 0) {
    if (Clock::now() >= deadline) {
      kill(child, SIGKILL);
      waitpid(child, &status, 0);
      return {End::TimedOut, 0, std::move(output)};
    }
    std::this_thread::sleep_for(std::chrono::microseconds(200));
  }
  if (WIFSIGNALED(status)) return {End::Signalled, WTERMSIG(status), std::move(output)};
  return {End::Exited, WEXITSTATUS(status), std::move(output)};
}

TemporaryFolder::TemporaryFolder() {
  std::string name = fs::absolute(fs::temp_directory_path()) / "ptxkit-XXXXXX";
  if (mkdtemp(name.data()) == nullptr) {
    throw Error(fmt::format("cannot create {}: {}", name, std::generic_category().message(errno)));
  }
  path_ = name;
}

TemporaryFolder::~TemporaryFolder() {
  std::error_code ignored;
  fs::remove_all(path_, ignored);
}

fs::path TemporaryFolder::write(const fs::path& name, std::string_view contents) const {
  fs::path file = path_ / name;
  fs::create_directories(file.parent_path());
  write_file(file, contents);
  return file;
}

std::optional<fs::path> find_toolkit_program(std::string_view name) {
  const auto variable = [](const char* key) {
    return std::string_view(std::getenv(key) != nullptr ? std::getenv(key) : "");
  };
  std::vector<fs::path> folders;
  for (const std::string_view folder : split(variable("PATH"), ":")) folders.emplace_back(folder);
  for (const std::string_view root :
       {variable("CUDA_HOME"), variable("CUDA_PATH"), std::string_view("/usr/local/cuda")}) {
    if (!root.empty()) folders.push_back(fs::path(root) / "bin");
  }
  for (const fs::path& folder : folders) {
    std::error_code ignored;
    if (fs::path program = folder / name; fs::is_regular_file(program, ignored) && access(program.c_str(), X_OK) == 0)
      return program;
  }
  return std::nullopt;
}

}  // namespace ptxkit::lint
