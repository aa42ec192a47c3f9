#include "streams.h"

#include <algorithm>

#include "calls.h"
#include "capture.h"
#include "table.h"

namespace ptxkit::dropin {
namespace {

using AttributeId = LaunchAttribute::Id;

constexpr unsigned kNonBlocking = 1;

Table<Stream> all_streams;

// A default stream is made on its first use.
StreamPointer default_stream(CUstream& handle) {
  if (!all_streams.has(handle)) handle = all_streams.add({.context = current_context()})->handle;
  return all_streams.share(handle);
}

// What the stream's next work would follow.
Tasks tail_of(const Stream& stream) {
  const Context& context = *stream.context;
  Tasks tail{stream.last};
  if (stream.is_legacy()) {
    for (const auto& [other, last] : context.since_legacy) tail.push_back(last);
  } else if (stream.is_blocking && all_streams.has(context.legacy_stream)) {
    tail.push_back(all_streams[context.legacy_stream].last);
  }
  return tail;
}

AttributeValue& attribute_of(CUstream stream, AttributeId id) {
  constexpr std::array kOfStreams{AttributeId::AccessPolicyWindow, AttributeId::SynchronizationPolicy,
                                  AttributeId::Priority, AttributeId::SyncDomainMap, AttributeId::SyncDomain};
  require(std::ranges::count(kOfStreams, id) > 0);
  return stream_of(stream)->attributes[id];
}

}  // namespace

StreamPointer stream_of(CUstream handle) {
  if (handle == CUstream::Default) handle = this_thread().default_stream;
  if (handle == CUstream::Legacy) return default_stream(current_context()->legacy_stream);
  if (handle == CUstream::PerThread) return default_stream(this_thread().own_streams[current_context()->handle]);
  return all_streams.share(handle);
}

TaskPointer enqueue(Stream& stream, const Work& work, const TaskPointer& also) {
  Context& context = *stream.context;
  context.require_sound();
  if (stream.capture) {
    capture_work(stream, work);
    return nullptr;
  }
  forbid_outside_capture(stream);
  Tasks after = tail_of(stream);
  after.push_back(also);
  TaskPointer task = stream.last = start(work, stream.context, std::move(after));
  if (stream.is_legacy())
    context.since_legacy.clear();
  else if (stream.is_blocking)
    context.since_legacy[stream.handle] = task;
  wait_for_room();
  return task;
}

void finish(const Stream& stream, const Tasks& tasks) {
  wait_for(tasks);
  stream.context->require_sound();
}

void forget_streams(CUcontext context) {
  all_streams.erase_if([&](Stream& stream) {
    if (stream.context->handle == context) abandon_capture(stream);
    return stream.context->handle == context;
  });
}

void create_stream_with_priority(CUstream* stream, unsigned flags, int priority) {
  require(stream != nullptr && flags <= kNonBlocking);
  *stream = all_streams.add({.context = current_context(), .is_blocking = flags != kNonBlocking})->handle;
  attribute_of(*stream, AttributeId::Priority).words[0] = std::clamp(priority, kGreatestPriority, 0);
}

void create_stream(CUstream* stream, unsigned flags) { create_stream_with_priority(stream, flags, 0); }

void destroy_stream(CUstream handle) {
  const StreamPointer stream = all_streams.share(handle);
  abandon_capture(*stream);
  all_streams.erase(handle);
  std::erase_if(stream->context->since_legacy, [](const auto& each) { return each.second->is_done; });
  stream->context->require_sound();
}

void get_stream_flags(CUstream stream, unsigned* flags) {
  at(flags) = stream_of(stream)->is_blocking ? 0 : kNonBlocking;
}

void get_stream_priority(CUstream stream, int* priority) {
  at(priority) = static_cast<int>(attribute_of(stream, AttributeId::Priority).words[0]);
}

void get_stream_id(CUstream stream, uint64_t* id) { at(id) = static_cast<uint64_t>(stream_of(stream)->handle); }

void get_stream_device(CUstream stream, int* device) { get_context_device(device, stream_of(stream)->context->handle); }

void get_stream_context(CUstream stream, CUcontext* context) { at(context) = stream_of(stream)->context->handle; }

void get_stream_contexts(CUstream stream, CUcontext* context, void** green) {
  set_if_asked(context, stream_of(stream)->context->handle);
  set_if_asked(green, nullptr);
}

void get_stream_green_context(CUstream stream, void** green) { get_stream_contexts(stream, nullptr, &at(green)); }

void get_stream_attribute(CUstream stream, AttributeId id, AttributeValue* value) {
  at(value) = attribute_of(stream, id);
}

void set_stream_attribute(CUstream stream, AttributeId id, const AttributeValue* value) {
  attribute_of(stream, id) = at(value);
}

void copy_stream_attributes(CUstream to, CUstream from) { stream_of(to)->attributes = stream_of(from)->attributes; }

void query_stream(CUstream handle) {
  const StreamPointer stream = stream_of(handle);
  forbid_outside_capture(*stream);
  stream->context->require_sound();
  require(are_done(tail_of(*stream)), Result::NotReady);
}

void synchronize_stream(CUstream handle) {
  const StreamPointer stream = stream_of(handle);
  forbid_outside_capture(*stream);
  finish(*stream, tail_of(*stream));
}

Work host_work(const HostNode& call) {
  require(call.function != nullptr);
  return {Work::Kind::Host, [call] {
            const Unlocked unlocked;
            call.function(call.data);
          }};
}

void launch_on_host(CUstream stream, HostFunction function, void* data) {
  enqueue(*stream_of(stream), host_work({function, data}));
}

void add_callback(CUstream handle, StreamCallback callback, void* data, unsigned flags) {
  require(callback != nullptr && flags == 0);
  const StreamPointer stream = stream_of(handle);
  forbid_outside_capture(*stream);
  const auto run = [=, context = stream->context] {
    const Result status = context->sticky;
    const Unlocked unlocked;
    callback(handle, status, data);
  };
  enqueue(*stream, {.kind = Work::Kind::Host, .run = run, .runs_after_error = true});
}

}  // namespace ptxkit::dropin
