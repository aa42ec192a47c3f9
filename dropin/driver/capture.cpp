#include "capture.h"

#include <algorithm>
#include <set>
#include <thread>

#include "calls.h"
#include "graphs.h"
#include "table.h"

namespace ptxkit::dropin {

struct Capture {
  uint64_t number;
  CUgraph graph;
  bool owns_graph;
  CaptureMode mode;
  std::thread::id thread;
  std::vector<StreamPointer> streams;  // The one where it began comes first.
  bool is_invalid = false;
};

namespace {

std::map<uint64_t, std::shared_ptr<Capture>> open_captures;

CaptureMode checked_mode(int mode) {
  require(mode >= 0 && mode <= static_cast<int>(CaptureMode::Relaxed));
  return CaptureMode{mode};
}

template <typename Predicate>
void invalidate_if(Result result, const Predicate& is_hurt) {
  bool is_any_hurt = false;
  for (const auto& [number, capture] : open_captures) {
    if (is_hurt(*capture)) is_any_hurt = capture->is_invalid = true;
  }
  require(!is_any_hurt, result);
}

void invalidate(uint64_t number, Result result) {
  invalidate_if(result, [&](const Capture& capture) { return capture.number == number; });
}

Capture& valid_capture_of(const Stream& stream) {
  require(stream.capture != nullptr, Result::IllegalState);
  require(!stream.capture->is_invalid, Result::StreamCaptureInvalidated);
  return *stream.capture;
}

bool holds_back_legacy(const Capture& capture, const Stream& stream) {
  return stream.is_legacy() && std::ranges::any_of(capture.streams, [&](const StreamPointer& each) {
           return each->is_blocking && each->context == stream.context;
         });
}

void add_to_frontier(Stream& stream, std::span<const CUgraphNode> nodes) {
  for (const CUgraphNode node : nodes) {
    if (std::ranges::count(stream.frontier, node) == 0) stream.frontier.push_back(node);
  }
}

// Whether the first stream has waited for all that the others did.
bool is_joined(const Capture& capture) {
  std::set<CUgraphNode> reached;
  for (std::vector<CUgraphNode> next = capture.streams.front()->frontier; !next.empty();) {
    const Node& node = node_of(next.back());
    next.pop_back();
    if (reached.insert(node.handle).second) next.insert(next.end(), node.after.begin(), node.after.end());
  }
  return std::ranges::all_of(capture.streams, [&](const StreamPointer& stream) {
    return std::ranges::all_of(stream->frontier, [&](CUgraphNode node) { return reached.contains(node); });
  });
}

void close(const std::shared_ptr<Capture>& capture, bool keeps_graph) {
  for (const StreamPointer& stream : std::exchange(capture->streams, {})) {
    stream->capture = nullptr;
    stream->frontier.clear();
  }
  open_captures.erase(capture->number);
  graph_of(capture->graph).is_being_captured = false;
  if (!keeps_graph && capture->owns_graph) destroy_graph(capture->graph);
}

void open(CUstream handle, CUgraph graph, std::vector<CUgraphNode> frontier, int mode) {
  const StreamPointer stream = stream_of(handle);
  stream->context->require_sound();
  require(!stream->is_legacy(), Result::StreamCaptureUnsupported);
  require(stream->capture == nullptr, Result::IllegalState);
  Capture capture{next_handle(), graph, graph == CUgraph{}, checked_mode(mode), std::this_thread::get_id(), {stream}};
  if (capture.owns_graph) create_graph(&capture.graph, 0);
  require(!std::exchange(graph_of(capture.graph).is_being_captured, true), Result::IllegalState);
  stream->capture = open_captures[capture.number] = std::make_shared<Capture>(capture);
  stream->frontier = std::move(frontier);
}

}  // namespace

void capture_work(Stream& stream, const Work& work) {
  stream.frontier = {add_node(valid_capture_of(stream).graph, stream.frontier, work)};
}

void capture_record(const Stream& stream, Event& event) {
  event.capture = valid_capture_of(stream).number;
  event.frontier = stream.frontier;
}

void capture_wait(const StreamPointer& stream, const Event& event) {
  if (stream->capture) {
    const uint64_t own = valid_capture_of(*stream).number;
    if (event.capture == 0 && event.task == nullptr) return;
    if (event.capture == 0) invalidate(own, Result::StreamCaptureIsolation);
    if (event.capture != own) invalidate(own, Result::StreamCaptureMerge);
  } else {
    require(open_captures.contains(event.capture), Result::CapturedEvent);
    if (stream->is_legacy()) invalidate(event.capture, Result::StreamCaptureImplicit);
    stream->capture = open_captures[event.capture];
    stream->capture->streams.push_back(stream);
  }
  add_to_frontier(*stream, event.frontier);
}

void abandon_capture(Stream& stream) {
  const std::shared_ptr<Capture> capture = stream.capture;
  if (capture && capture->streams.front().get() == &stream) close(capture, false);
}

void forbid_outside_capture(const Stream& stream) {
  if (stream.capture) invalidate(stream.capture->number, Result::StreamCaptureUnsupported);
  invalidate_if(Result::StreamCaptureImplicit, [&](const Capture& each) { return holds_back_legacy(each, stream); });
}

void forbid_captured(const Event& event) {
  invalidate(event.capture, Result::CapturedEvent);
  require(event.capture == 0, Result::CapturedEvent);
}

void forbid_while_capturing(const Context& context) {
  invalidate_if(Result::StreamCaptureUnsupported,
                [&](const Capture& capture) { return capture.streams.front()->context.get() == &context; });
}

void forbid_unsafe_call() {
  const CaptureMode mode = this_thread().capture_mode;
  if (mode == CaptureMode::Relaxed) return;
  invalidate_if(Result::StreamCaptureUnsupported, [&](const Capture& capture) {
    return capture.thread == std::this_thread::get_id()
               ? capture.mode != CaptureMode::Relaxed
               : capture.mode == CaptureMode::Global && mode == CaptureMode::Global;
  });
}

void begin_capture(CUstream stream, int mode) { open(stream, {}, {}, mode); }

void begin_capture_into(CUstream stream, CUgraph graph, const CUgraphNode* after, const EdgeData*, size_t count,
                        int mode) {
  open(stream, graph, nodes_in(graph, after, count), mode);
}

void end_capture(CUstream handle, CUgraph* graph) {
  const StreamPointer stream = stream_of(handle);
  const std::shared_ptr<Capture> capture = stream->capture;
  set_if_asked(graph, CUgraph{});
  require(capture != nullptr, Result::IllegalState);
  if (capture->streams.front() != stream) invalidate(capture->number, Result::StreamCaptureUnmatched);
  require(capture->mode == CaptureMode::Relaxed || capture->thread == std::this_thread::get_id(),
          Result::StreamCaptureWrongThread);
  const bool is_whole = !capture->is_invalid && is_joined(*capture);
  close(capture, is_whole && graph != nullptr);
  require(is_whole, capture->is_invalid ? Result::StreamCaptureInvalidated : Result::StreamCaptureUnjoined);
  set_if_asked(graph, capture->graph);
}

void get_capture(CUstream handle, int* status, uint64_t* number, CUgraph* graph, const CUgraphNode** frontier,
                 const EdgeData** edges, size_t* count) {
  enum Status { None, Active, Invalidated };
  static std::vector<EdgeData> plain_edges;
  const StreamPointer stream = stream_of(handle);
  for (const auto& [each, capture] : open_captures)
    require(!holds_back_legacy(*capture, *stream), Result::StreamCaptureImplicit);
  at(status) = !stream->capture ? None : stream->capture->is_invalid ? Invalidated : Active;
  if (*status != Active) return;
  plain_edges.resize(std::max(plain_edges.size(), stream->frontier.size()));
  set_if_asked(number, stream->capture->number);
  set_if_asked(graph, stream->capture->graph);
  set_if_asked(frontier, stream->frontier.data());
  set_if_asked(edges, plain_edges.data());
  set_if_asked(count, stream->frontier.size());
}

void get_capture_v2(CUstream stream, int* status, uint64_t* number, CUgraph* graph, const CUgraphNode** frontier,
                    size_t* count) {
  get_capture(stream, status, number, graph, frontier, nullptr, count);
}

void get_capture_v1(CUstream stream, int* status, uint64_t* number) {
  get_capture_v2(stream, status, number, nullptr, nullptr, nullptr);
}

void get_capture_status(CUstream stream, int* status) { get_capture_v1(stream, status, nullptr); }

void move_frontier(CUstream handle, const CUgraphNode* nodes, const EdgeData*, size_t count, unsigned replaces) {
  require(replaces <= 1);
  const StreamPointer stream = stream_of(handle);
  const std::vector<CUgraphNode> given = nodes_in(valid_capture_of(*stream).graph, nodes, count);
  if (replaces != 0) stream->frontier.clear();
  add_to_frontier(*stream, given);
}

void move_frontier_v1(CUstream stream, const CUgraphNode* nodes, size_t count, unsigned replaces) {
  move_frontier(stream, nodes, nullptr, count, replaces);
}

void exchange_capture_mode(int* mode) {
  *mode = static_cast<int>(std::exchange(this_thread().capture_mode, checked_mode(at(mode))));
}

}  // namespace ptxkit::dropin
