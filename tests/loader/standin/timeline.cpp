#include "timeline.h"

#include <algorithm>

namespace standin {
namespace {

enum Refusal {
  kNone = 0,
  kNotReady = 600,
  kUnsupported = 900,
  kInvalidated = 901,
  kMerge = 902,
  kIsolation = 905,
  kImplicit = 906,
  kCapturedEvent = 907
};

// A call that conflicts with a capture fails, and invalidates it.
int spoil(Graph& capture, Refusal refusal) {
  capture.is_invalidated = true;
  return refusal;
}

template <typename Conflicts>
int spoil_each(Timeline& all, Refusal refusal, const Conflicts& conflicts) {
  int result = kNone;
  for (const auto& [handle, stream] : all.streams) {
    if (stream->capture && conflicts(*stream)) result = spoil(*stream->capture, refusal);
  }
  return result;
}

// The null stream stands for all blocking ones.
int use_stream(Timeline& all, void* stream) {
  if (stream == nullptr) return spoil_each(all, kImplicit, [](const Queue& each) { return each.is_blocking; });
  const std::shared_ptr<Graph>& capture = all.streams.at(stream)->capture;
  return capture && capture->is_invalidated ? kInvalidated : kNone;
}

bool has_passed(const Event& event) { return !event.queue || event.place <= event.queue->finished; }

}  // namespace

CaptureMode& Timeline::mode_of_thread() {
  thread_local CaptureMode mode = CaptureMode::Global;
  return mode;
}

void Timeline::open(void* stream, bool is_blocking) { streams[stream] = std::make_shared<Queue>(Queue{is_blocking}); }

int Timeline::queue(void* stream, std::vector<const void*> uses) {
  Event end;
  if (const int refusal = record(end, stream)) return refusal;
  if (end.capture) {
    end.capture->uses.insert(end.capture->uses.end(), uses.begin(), uses.end());
  } else {
    unfinished.push_back({end, std::move(uses)});
  }
  return kNone;
}

int Timeline::record(Event& event, void* stream) {
  if (const int refusal = use_stream(*this, stream)) return refusal;
  const std::shared_ptr<Queue>& target = streams.at(stream);
  event = {target, ++target->queued, target->capture};
  return kNone;
}

int Timeline::hold_back(void* stream, const Event& event) {
  if (const int refusal = use_stream(*this, stream)) return refusal;
  std::shared_ptr<Graph>& capture = streams.at(stream)->capture;
  if (capture && capture != event.capture) return spoil(*capture, event.capture ? kMerge : kIsolation);
  capture = event.capture;
  return kNone;
}

int Timeline::query(const Event& event) {
  if (event.capture) return spoil(*event.capture, kCapturedEvent);
  if (const int refusal = unsafe_call()) return refusal;
  return has_passed(event) ? kNone : kNotReady;
}

int Timeline::wait_for(const Event& event) {
  if (const int result = query(event); result != kNotReady) return result;
  event.queue->finished = event.place;
  std::erase_if(unfinished, [](const Work& work) { return has_passed(work.end); });
  return kNone;
}

int Timeline::wait_for(void* stream) {
  Event end;
  if (const int refusal = record(end, stream)) return refusal;
  return end.capture ? spoil(*end.capture, kUnsupported) : wait_for(end);
}

int Timeline::wait_for_all() {
  if (const int refusal = spoil_each(*this, kUnsupported, [](const Queue&) { return true; })) return refusal;
  for (const Work& work : unfinished) work.end.queue->finished = work.end.queue->queued;
  for (const auto& [handle, stream] : streams) stream->finished = stream->queued;
  unfinished.clear();
  return kNone;
}

bool Timeline::may_use(const void* first, std::size_t bytes) const {
  const auto is_inside = [&](const void* address) {
    return reinterpret_cast<std::uintptr_t>(address) - reinterpret_cast<std::uintptr_t>(first) < bytes;
  };
  const auto has_one = [&](const std::vector<const void*>& uses) { return std::ranges::any_of(uses, is_inside); };
  return std::ranges::any_of(unfinished, has_one, &Work::uses) || std::ranges::any_of(graphs, has_one, &Graph::uses);
}

int Timeline::unsafe_call() {
  const CaptureMode mode = mode_of_thread();
  if (mode == CaptureMode::Relaxed) return kNone;
  return spoil_each(*this, kUnsupported, [&](const Queue& each) {
    if (each.capture->thread == std::this_thread::get_id()) return each.capture->mode != CaptureMode::Relaxed;
    return each.capture->mode == CaptureMode::Global && mode == CaptureMode::Global;
  });
}

int Timeline::capture_of(void* stream, int* status, Graph** graph) {
  const auto blocks_null_stream = [](const auto& each) { return each.second->capture && each.second->is_blocking; };
  if (stream == nullptr && std::ranges::any_of(streams, blocks_null_stream)) return kImplicit;
  Graph* const capture = streams.at(stream)->capture.get();
  *status = capture == nullptr ? 0 : 1 + static_cast<int>(capture->is_invalidated);
  if (graph != nullptr) *graph = capture;
  return kNone;
}

void Timeline::begin_capture(void* stream, CaptureMode mode) {
  streams.at(stream)->capture = graphs.emplace_back(std::make_shared<Graph>(Graph{mode, std::this_thread::get_id()}));
}

int Timeline::end_capture(void* stream, Graph** graph) {
  const std::shared_ptr<Graph> capture = streams.at(stream)->capture;
  for (const auto& [handle, each] : streams) {
    if (each->capture == capture) each->capture = nullptr;
  }
  *graph = capture->is_invalidated ? nullptr : capture.get();
  if (capture->is_invalidated) destroy(capture.get());
  return capture->is_invalidated ? kInvalidated : kNone;
}

void Timeline::destroy(Graph* graph) {
  for (UserObject* object : graph->objects) release(object, 1);
  std::erase_if(graphs, [&](const std::shared_ptr<Graph>& each) { return each.get() == graph; });
}

void Timeline::release(UserObject* object, unsigned count) {
  object->references -= count;
  if (object->references == 0) destructors_due.push_back(std::unique_ptr<UserObject>(object)->destructor);
}

}  // namespace standin
