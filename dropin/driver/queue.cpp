#include "queue.h"

#include <algorithm>
#include <condition_variable>
#include <deque>
#include <thread>

#include "reports.h"
#include "state.h"

namespace ptxkit::dropin {
namespace {

constexpr std::chrono::milliseconds kGrace{10};
constexpr size_t kMostQueued = 4096;

std::uint64_t submitted = 0;
std::deque<TaskPointer> unfinished;  // By number. Only the first is sure not to be done.
std::map<std::uint64_t, TaskPointer> ready_for_device;
std::deque<TaskPointer> ready_for_host;
bool is_device_busy = false;
bool is_worker_asleep = false;
bool is_hurried = false;
bool is_draining = false;
std::uint64_t started_on_device = 0;
std::condition_variable task_ended;
std::condition_variable device_has_work;
std::condition_variable host_has_work;

// The lock that the caller holds, in the form that a condition variable takes.
struct Held : std::unique_lock<std::mutex> {
  Held() : std::unique_lock<std::mutex>(the_lock, std::adopt_lock) {}
  Held(const Held&) = delete;
  ~Held() { release(); }
};

void serve_device();
void serve_host();

void start_once(std::once_flag& once, void (*serve)()) {
  std::call_once(once, [&] { std::thread(serve).detach(); });
}

void make_ready(const TaskPointer& task) {
  static std::once_flag device_thread;
  static std::once_flag host_thread;
  if (task->is_on_host) {
    start_once(host_thread, serve_host);
    ready_for_host.push_back(task);
    host_has_work.notify_one();
    return;
  }
  start_once(device_thread, serve_device);
  ready_for_device.emplace(task->number, task);
  if (std::exchange(is_worker_asleep, false)) device_has_work.notify_one();
}

void end(const TaskPointer& first) {
  for (Tasks ending{first}; !ending.empty();) {
    const TaskPointer task = std::move(ending.back());
    ending.pop_back();
    task->body = nullptr;
    task->is_done = true;
    task->ended = std::chrono::steady_clock::now();
    for (const TaskPointer& follower : std::exchange(task->followers, {})) {
      if (--follower->awaited == 0) follower->body ? make_ready(follower) : ending.push_back(follower);
    }
  }
  while (!unfinished.empty() && unfinished.front()->is_done) unfinished.pop_front();
  task_ended.notify_all();
}

bool run_on_device() {
  if (is_device_busy || ready_for_device.empty()) return false;
  const TaskPointer task = std::move(ready_for_device.extract(ready_for_device.begin()).mapped());
  is_device_busy = true;
  ++started_on_device;
  task->body();
  is_device_busy = false;
  end(task);
  return true;
}

void serve_device() {
  std::unique_lock lock(the_lock);
  while (true) {
    while (ready_for_device.empty()) {
      is_worker_asleep = true;
      device_has_work.wait(lock);
    }
    const std::uint64_t seen = started_on_device;
    device_has_work.wait_for(lock, kGrace, [] { return is_hurried; });
    if (!std::exchange(is_hurried, false) && seen != started_on_device) continue;
    while (run_on_device()) {
    }
  }
}

void serve_host() {
  this_thread().runs_callbacks = true;
  std::unique_lock lock(the_lock);
  while (true) {
    host_has_work.wait(lock, [] { return !ready_for_host.empty() && !is_draining; });
    const TaskPointer task = std::move(ready_for_host.front());
    ready_for_host.pop_front();
    task->body();
    end(task);
  }
}

template <typename Predicate>
void work_until(const Predicate& holds) {
  Held lock;
  while (!holds()) {
    if (!run_on_device()) task_ended.wait(lock);
  }
}

bool is_done(const TaskPointer& task) { return task == nullptr || task->is_done; }

}  // namespace

TaskPointer submit(const Tasks& after, std::function<void()> body, bool is_on_host) {
  auto task = std::make_shared<Task>(Task{.body = std::move(body), .is_on_host = is_on_host, .number = ++submitted});
  for (const TaskPointer& earlier : after) {
    if (is_done(earlier)) continue;
    earlier->followers.push_back(task);
    ++task->awaited;
  }
  unfinished.push_back(task);
  if (task->awaited == 0) task->body ? make_ready(task) : end(task);
  return task;
}

void post(std::function<void()> body) {
  make_ready(std::make_shared<Task>(Task{.body = std::move(body), .is_on_host = true}));
}

void wait_for(const Tasks& tasks) {
  work_until([&] { return std::ranges::all_of(tasks, is_done); });
  release_output();
}

void wait_for_all() {
  work_until([last = submitted] { return unfinished.empty() || unfinished.front()->number > last; });
  release_output();
}

// What a callback holds back does not count: the callback may be waiting for this thread.
void wait_for_room() {
  work_until([] { return unfinished.size() < kMostQueued || (!is_device_busy && ready_for_device.empty()); });
}

bool are_done(const Tasks& tasks) {
  if (std::ranges::all_of(tasks, is_done)) {
    release_output();
    return true;
  }
  if (!is_device_busy && !ready_for_device.empty() && !std::exchange(is_hurried, true)) device_has_work.notify_one();
  return false;
}

void drain() {
  is_draining = true;
  work_until([] { return !is_device_busy && ready_for_device.empty(); });
  release_output();
}

}  // namespace ptxkit::dropin
