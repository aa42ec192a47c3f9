#include "ptxkit/support/temporary_folder.h"

#include <fmt/format.h>
#include <semaphore.h>

#include <atomic>
#include <csignal>
#include <mutex>
#include <set>
#include <thread>
#include <utility>

#include "ptxkit/support/error.h"
#include "ptxkit/support/files.h"

namespace ptxkit {
namespace {

namespace fs = std::filesystem;

struct LiveFolders {
  std::mutex mutex;
  std::set<fs::path> paths;
  bool needs_watcher = false;
};

// Never destroyed, since the watcher outlives `main`.
LiveFolders& live_folders() {
  static auto* const folders = new LiveFolders;
  return *folders;
}

sem_t interrupt_came;
std::atomic<int> interrupt_signal;

void remove_quietly(const fs::path& folder) {
  std::error_code ignored;
  fs::remove_all(folder, ignored);
}

// Holds the folders still. After an interrupt it removes them, and ends the process: ptxas has the same signal from the
// terminal, and its death must not be reported as a failure.
std::unique_lock<std::mutex> lock_folders() {
  std::unique_lock lock(live_folders().mutex);
  if (const int number = interrupt_signal; number != 0) {
    for (const fs::path& folder : live_folders().paths) remove_quietly(folder);
    std::signal(number, SIG_DFL);
    std::raise(number);
    std::_Exit(128 + number);  // The first process of a container is immune to that.
  }
  return lock;
}

// A handler may not touch the folders, so it wakes a thread that may.
void watch_for_interrupts() {
  sem_init(&interrupt_came, 0, 0);
  std::thread([] {
    while (sem_wait(&interrupt_came) != 0) continue;
    lock_folders();
  }).detach();
  const auto wake = [](int number) {
    interrupt_signal = number;
    sem_post(&interrupt_came);
  };
  for (const int number : {SIGINT, SIGTERM, SIGHUP}) {
    if (std::signal(number, wake) == SIG_IGN) std::signal(number, SIG_IGN);  // As under nohup.
  }
}

}  // namespace

TemporaryFolder::TemporaryFolder() {
  const std::unique_lock lock = lock_folders();
  // Most runs without ptxas make no folder, and are spared the thread.
  if (std::exchange(live_folders().needs_watcher, false)) watch_for_interrupts();
  std::string name = fs::absolute(fs::temp_directory_path()) / "ptxkit-XXXXXX";
  if (mkdtemp(name.data()) == nullptr) {
    throw Error(fmt::format("cannot create {}: {}", name, std::generic_category().message(errno)));
  }
  path_ = name;
  live_folders().paths.insert(path_);
}

TemporaryFolder::~TemporaryFolder() {
  remove_quietly(path_);
  const std::unique_lock lock = lock_folders();
  live_folders().paths.erase(path_);
}

fs::path TemporaryFolder::write(const fs::path& name, std::string_view contents) const {
  const std::unique_lock lock = lock_folders();
  fs::path file = path_ / name;
  fs::create_directories(file.parent_path());
  write_file(file, contents, kAnyFile);
  return file;
}

void remove_temporary_folders_on_interrupt() {
  const std::unique_lock lock = lock_folders();
  live_folders().needs_watcher = true;
}

}  // namespace ptxkit
