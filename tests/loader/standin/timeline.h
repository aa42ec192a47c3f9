// The stand-in's streams, events and captures, by the rules of the Driver API reference and the programming guide.
// Work stays queued until something waits for it. A function that returns an int returns a CUresult.
#pragma once

#include <cstdint>
#include <functional>
#include <map>
#include <memory>
#include <thread>
#include <vector>

namespace standin {

enum class CaptureMode { Global, ThreadLocal, Relaxed };

struct UserObject {
  std::function<void()> destructor;
  unsigned references;
};

struct Graph {
  CaptureMode mode;
  std::thread::id thread;
  bool is_invalidated = false;
  std::vector<const void*> uses;
  std::vector<UserObject*> objects;
};

struct Queue {
  bool is_blocking = true;
  std::uint64_t queued = 0;
  std::uint64_t finished = 0;
  std::shared_ptr<Graph> capture;
};

struct Event {
  std::shared_ptr<Queue> queue;
  std::uint64_t place = 0;
  std::shared_ptr<Graph> capture;
};

struct Timeline {
  struct Work {
    Event end;
    std::vector<const void*> uses;
  };

  static CaptureMode& mode_of_thread();

  void open(void* stream, bool is_blocking);
  /// `uses` has modules, and addresses in memory.
  int queue(void* stream, std::vector<const void*> uses);
  int record(Event& event, void* stream);
  int hold_back(void* stream, const Event& event);
  int query(const Event& event);
  int wait_for(const Event& event);
  int wait_for(void* stream);
  int wait_for_all();
  /// Whether queued work, or a graph that could be launched, uses one of these bytes.
  [[nodiscard]] bool may_use(const void* first, std::size_t bytes) const;

  /// What the reference calls potentially unsafe. It gives no list, so that is whatever allocates, frees or waits.
  int unsafe_call();
  int capture_of(void* stream, int* status, Graph** graph);
  void begin_capture(void* stream, CaptureMode mode);
  int end_capture(void* stream, Graph** graph);
  void destroy(Graph* graph);
  void release(UserObject* object, unsigned count);

  std::map<void*, std::shared_ptr<Queue>> streams{{nullptr, std::make_shared<Queue>()}};
  std::vector<Work> unfinished;
  std::vector<std::shared_ptr<Graph>> graphs;
  std::vector<std::function<void()>> destructors_due;
};

}  // namespace standin
