#include "ptxkit/support/interrupt.h"

#include <semaphore.h>

#include <atomic>
#include <csignal>
#include <thread>
#include <utility>

#include "leftovers.h"

namespace ptxkit {
namespace {

struct InterruptState {
  std::recursive_mutex mutex;
  std::set<std::filesystem::path> paths;
  std::set<pid_t> process_groups;
  bool needs_watcher = false;
};

// Never destroyed, since the watcher outlives `main`.
InterruptState& interrupt_state() {
  static auto* const state = new InterruptState;
  return *state;
}

sem_t interrupt_came;
std::atomic<int> interrupt_signal;

void handle_unless_ignored(int number, void (*handler)(int)) {
  if (std::signal(number, handler) == SIG_IGN) std::signal(number, SIG_IGN);  // As under nohup.
}

// A handler may not touch the lists, so it wakes a thread that may.
void watch_for_interrupts() {
  sem_init(&interrupt_came, 0, 0);
  std::thread([] {
    while (sem_wait(&interrupt_came) != 0) continue;
    const Leftovers cleared;
  }).detach();
  for (const int number : {SIGINT, SIGTERM, SIGHUP, SIGQUIT}) {
    handle_unless_ignored(number, [](int received) {
      interrupt_signal = received;
      sem_post(&interrupt_came);
    });
  }
  // A write past `ulimit -f` then fails like any other.
  handle_unless_ignored(SIGXFSZ, [](int) {});
}

}  // namespace

Leftovers::Leftovers()
    : paths(interrupt_state().paths), process_groups(interrupt_state().process_groups), lock_(interrupt_state().mutex) {
  // Most runs without ptxas leave nothing, and are spared the thread.
  if (std::exchange(interrupt_state().needs_watcher, false)) watch_for_interrupts();
  const int number = interrupt_signal;
  if (number == 0) return;
  for (const pid_t group : process_groups) killpg(group, SIGKILL);
  std::error_code ignored;
  for (const std::filesystem::path& path : paths) std::filesystem::remove_all(path, ignored);
  std::signal(number, SIG_DFL);
  std::raise(number);
  std::_Exit(128 + number);  // The first process of a container is immune to that.
}

void clean_up_on_interrupt() {
  const std::scoped_lock lock(interrupt_state().mutex);
  interrupt_state().needs_watcher = true;
}

}  // namespace ptxkit
