#include "ptxkit/support/workers.h"

#include <pthread.h>
#include <sched.h>

#include <condition_variable>
#include <deque>
#include <thread>

namespace ptxkit {
namespace {

// Its threads stay, since starting one costs more than a small launch does.
class WorkerPool {
 public:
  // Never destroyed, as its threads outlive `main`. A forked child has none of them, and so starts anew.
  static WorkerPool& instance() {
    static WorkerPool* pool = [] {
      pthread_atfork(nullptr, nullptr, [] { pool = new WorkerPool; });
      return new WorkerPool;
    }();
    return *pool;
  }

  void run(std::size_t helpers, const std::function<void()>& work) {
    Job job{work};
    std::unique_lock lock(mutex_);
    for (; idle_ < offers_.size() + helpers; ++idle_) std::thread([this] { serve(); }).detach();
    offers_.insert(offers_.end(), helpers, &job);
    lock.unlock();
    for (std::size_t woken = 0; woken < helpers; ++woken) has_offer_.notify_one();
    work();

    lock.lock();
    std::size_t untaken = std::erase(offers_, &job);
    lock.unlock();
    for (; untaken > 0; --untaken) work();
    lock.lock();
    has_ended_.wait(lock, [&] { return job.running == 0; });
  }

 private:
  struct Job {
    const std::function<void()>& work;
    std::size_t running = 0;
  };

  [[noreturn]] void serve() {
    for (std::unique_lock lock(mutex_);; ++idle_) {
      has_offer_.wait(lock, [&] { return !offers_.empty(); });
      Job& job = *offers_.front();
      offers_.pop_front();
      --idle_;
      ++job.running;
      lock.unlock();
      job.work();
      lock.lock();
      if (--job.running == 0) has_ended_.notify_all();
    }
  }

  std::mutex mutex_;
  std::condition_variable has_offer_;
  std::condition_variable has_ended_;
  std::deque<Job*> offers_;
  std::size_t idle_ = 0;
};

}  // namespace

unsigned core_count() {
  // Unlike hardware_concurrency, this heeds taskset and a container's CPU set.
  cpu_set_t allowed;
  if (sched_getaffinity(0, sizeof allowed, &allowed) == 0) return CPU_COUNT(&allowed);
  return std::max(1U, std::thread::hardware_concurrency());
}

void run_workers(std::size_t count, const std::function<void()>& work) {
  if (count <= 1) return work();
  WorkerPool::instance().run(count - 1, work);
}

}  // namespace ptxkit
