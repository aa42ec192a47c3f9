#include "runner/isolation.h"

#include <fcntl.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#include <csignal>
#include <cstring>
#include <memory>
#include <nlohmann/json.hpp>

#include "runner/verdicts.h"

namespace ptxkit::harness {
namespace {

using Json = nlohmann::json;
using File = std::unique_ptr<std::FILE, int (*)(std::FILE*)>;

[[noreturn]] void fail_to_start() {
  throw std::system_error(errno, std::generic_category(), "cannot start a process for the GPU");
}

// The child never returns, or runs destructors: those would wait for a GPU that may be stuck.
template <typename Work>
[[noreturn]] void serve(std::FILE* replies, std::size_t next, std::size_t count, const Work& work) {
  prctl(PR_SET_PDEATHSIG, SIGKILL);
  std::signal(SIGALRM, SIG_DFL);
  for (bool is_spoiled = false; next < count && !is_spoiled; ++next) {
    const Verdict verdict = work(next, is_spoiled);
    const std::string line = Json{verdict.outcome, verdict.reason, verdict.detail, verdict.warnings, is_spoiled}.dump(
        -1, ' ', false, Json::error_handler_t::replace);
    std::fprintf(replies, "%s\n", line.c_str());
    std::fflush(replies);
  }
  _exit(0);
}

Json read_reply(std::FILE* replies) {
  std::string line;
  for (int next = 0; (next = std::fgetc(replies)) != EOF && next != '\n';) line += static_cast<char>(next);
  return Json::parse(line, nullptr, false);
}

Verdict verdict_on_death(int status) {
  if (!WIFSIGNALED(status))
    return failed(fmt::format("the process for the GPU exited with status {}", WEXITSTATUS(status)));
  if (WTERMSIG(status) == SIGALRM)
    return failed("timed out on the GPU; look for a loop without an end, or raise --timeout");
  return failed(fmt::format("the process for the GPU crashed: {}", strsignal(WTERMSIG(status))));
}

}  // namespace

void run_isolated(std::size_t count, const std::function<Verdict(std::size_t, bool&)>& work,
                  const std::function<void(std::size_t, Verdict)>& deliver) {
  for (std::size_t next = 0; next < count;) {
    std::array<int, 2> ends{};
    if (pipe2(ends.data(), O_CLOEXEC) != 0) fail_to_start();
    const File reading(fdopen(ends[0], "r"), std::fclose);
    File writing(fdopen(ends[1], "w"), std::fclose);
    std::fflush(stdout);
    const pid_t child = reading && writing ? fork() : -1;
    if (child < 0) fail_to_start();
    if (child == 0) serve(writing.get(), next, count, work);
    writing.reset();

    bool has_retired = false;
    for (Json reply; next < count && !has_retired && (reply = read_reply(reading.get())).is_array();) {
      deliver(next++, {reply[0], reply[1], reply[2], reply[3]});
      has_retired = reply[4];
    }
    int status = 0;
    waitpid(child, &status, 0);
    if (next < count && !has_retired) deliver(next++, verdict_on_death(status));
  }
}

}  // namespace ptxkit::harness
