// Runs a program, with our driver and runtimes in place of NVIDIA's.
#include "exec.h"

#include <fmt/ranges.h>
#include <spawn.h>
#include <sys/wait.h>

#include <csignal>

#include "exit_status.h"
#include "ptxkit/support/temporary_folder.h"

namespace ptxkit::tools {
namespace {

namespace fs = std::filesystem;

constexpr std::array kDropins{"libcuda.so.1", "libcudart.so.13", "libcudart.so.12"};
constexpr std::array kForwardedSignals{SIGHUP, SIGINT, SIGQUIT, SIGTERM};

fs::path dropin_folder() {
  const fs::path own = fs::canonical("/proc/self/exe").parent_path();
  for (const char* relative : {PTXKIT_INSTALLED_DROPINS, PTXKIT_BUILT_DROPINS}) {
    if (fs::exists(own / relative / kDropins.front())) return fs::canonical(own / relative);
  }
  throw Error(fmt::format("cannot find ptxkit's {} in {}", kDropins.front(),
                          (own / PTXKIT_INSTALLED_DROPINS).lexically_normal().string()));
}

void prepend(const char* variable, std::string value) {
  if (const char* old = std::getenv(variable); old != nullptr && *old != '\0') value += fmt::format(":{}", old);
  setenv(variable, value.c_str(), 1);
}

// The search path serves those who ask where a library is. Preloading also wins over a program's RPATH.
void put_first(fs::path folder, const TemporaryFolder& scratch) {
  // Neither variable can quote a name, and a wheel cannot hold a link.
  if (folder.string().find_first_of(" :;$") != std::string::npos || !fs::exists(folder / "libcuda.so")) {
    const fs::path links = scratch.path() / "dropin";
    fs::create_directory(links);
    for (const char* library : kDropins) fs::create_symlink(folder / library, links / library);
    fs::create_symlink(kDropins.front(), links / "libcuda.so");
    folder = links;
  }
  prepend("LD_LIBRARY_PATH", folder);
  for (const char* library : kDropins) prepend("LD_PRELOAD", folder / library);
  // AddressSanitizer would refuse to start after another library, though ours replace nothing that it does.
  prepend("ASAN_OPTIONS", "verify_asan_link_order=0");
}

// Returns its status as a shell gives it.
int run_to_end(const std::vector<std::string>& command) {
  constexpr int kSignalled = 128;
  std::vector<char*> words;
  words.reserve(command.size() + 1);
  for (const std::string& word : command) words.push_back(const_cast<char*>(word.c_str()));
  words.push_back(nullptr);

  sigset_t awaited;
  sigset_t before;
  sigemptyset(&awaited);
  sigaddset(&awaited, SIGCHLD);
  for (const int signal : kForwardedSignals) sigaddset(&awaited, signal);
  std::signal(SIGCHLD, SIG_DFL);
  pthread_sigmask(SIG_BLOCK, &awaited, &before);
  posix_spawnattr_t attributes;
  posix_spawnattr_init(&attributes);
  posix_spawnattr_setsigmask(&attributes, &before);
  posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETSIGMASK);
  pid_t child = 0;
  const int failure = posix_spawnp(&child, words.front(), nullptr, &attributes, words.data(), environ);
  posix_spawnattr_destroy(&attributes);
  if (failure != 0)
    throw Error(fmt::format("cannot run {}: {}", quote(command.front()), std::generic_category().message(failure)));

  int status = 0;
  while (waitpid(child, &status, WNOHANG) == 0) {
    siginfo_t signal{};
    // What the terminal sends has reached the program too.
    if (sigwaitinfo(&awaited, &signal) > 0 && signal.si_signo != SIGCHLD && signal.si_code != SI_KERNEL)
      kill(child, signal.si_signo);
  }
  if (WIFEXITED(status)) return WEXITSTATUS(status);
  complain("ptxkit", fmt::format("{} was ended by a signal: {}", quote(command.front()), strsignal(WTERMSIG(status))));
  return kSignalled + WTERMSIG(status);
}

}  // namespace

int exec_command(const ExecRequest& request) {
  const TemporaryFolder scratch;
  dropin::Settings settings = request.settings;
  settings.verdict_file = fs::absolute(scratch.path() / "faulted");
  setenv(dropin::Settings::kVariable, settings.text().c_str(), 1);
  put_first(dropin_folder(), scratch);
  const int status = run_to_end(request.command);
  if (status != 0 || !fs::exists(settings.verdict_file)) return status;
  complain("ptxkit",
           fmt::format("{} ended with status 0, but the emulator reported a fault", quote(request.command.front())));
  return kFindings;
}

}  // namespace ptxkit::tools
