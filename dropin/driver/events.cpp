#include "calls.h"
#include "capture.h"
#include "table.h"

namespace ptxkit::dropin {
namespace {

constexpr unsigned kUntimed = 2;
constexpr unsigned kBetweenProcesses = 4;
constexpr unsigned kExternal = 1;  // In a capture, make a node that touches the event itself.

Table<Event> all_events;

std::shared_ptr<Event> event_to_wait_for(CUevent handle) {
  std::shared_ptr<Event> event = all_events.share(handle);
  forbid_captured(*event);
  event->context->require_sound();
  return event;
}

}  // namespace

Work event_work(Work::Kind kind, CUevent event) { return {.kind = kind, .event = all_events.share(event)}; }

void forget_events(CUcontext context) {
  all_events.erase_if([&](const Event& event) { return event.context->handle == context; });
}

void create_event(CUevent* event, unsigned flags) {
  require(event != nullptr && flags < 2 * kBetweenProcesses);
  require((flags & kBetweenProcesses) == 0 || (flags & kUntimed) != 0);
  *event = all_events.add({.context = current_context(), .is_timed = (flags & kUntimed) == 0})->handle;
}

void destroy_event(CUevent event) { all_events.erase(event); }

void record_event_with_flags(CUevent handle, CUstream stream_handle, unsigned flags) {
  const StreamPointer stream = stream_of(stream_handle);
  Event& event = all_events[handle];
  require(flags <= kExternal);
  require(event.context == stream->context, Result::InvalidResourceHandle);
  require(flags != kExternal || stream->capture, Result::IllegalState);
  if (stream->capture && flags != kExternal) return capture_record(*stream, event);
  enqueue(*stream, event_work(Work::Kind::Record, handle));
}

void record_event(CUevent event, CUstream stream) { record_event_with_flags(event, stream, 0); }

void await_event(CUstream stream_handle, CUevent handle, unsigned flags) {
  const StreamPointer stream = stream_of(stream_handle);
  require(flags <= kExternal);
  require(flags != kExternal || stream->capture, Result::IllegalState);
  const Event& event = all_events[handle];
  if (flags != kExternal && (stream->capture || event.capture != 0)) return capture_wait(stream, event);
  enqueue(*stream, event_work(Work::Kind::Wait, handle));
}

void query_event(CUevent event) { require(are_done({event_to_wait_for(event)->task}), Result::NotReady); }

void synchronize_event(CUevent handle) {
  const std::shared_ptr<Event> event = event_to_wait_for(handle);
  wait_for({event->task});
  event->context->require_sound();
}

void time_events(float* milliseconds, CUevent start_handle, CUevent end_handle) {
  const std::shared_ptr<Event> first = event_to_wait_for(start_handle);
  const std::shared_ptr<Event> last = event_to_wait_for(end_handle);
  require(first->task && last->task && first->is_timed && last->is_timed, Result::InvalidResourceHandle);
  require(are_done({first->task, last->task}), Result::NotReady);
  at(milliseconds) = std::chrono::duration<float, std::milli>(last->task->ended - first->task->ended).count();
}

}  // namespace ptxkit::dropin
