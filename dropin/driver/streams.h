#pragma once

#include "work.h"

namespace ptxkit::dropin {

inline constexpr int kGreatestPriority = -5;

struct Capture;

struct Stream {
  CUstream handle{};
  ContextPointer context;
  bool is_blocking = true;  ///< Whether it takes turns with the legacy stream.
  std::map<LaunchAttribute::Id, AttributeValue> attributes;
  TaskPointer last;

  std::shared_ptr<Capture> capture;
  std::vector<CUgraphNode> frontier;  ///< What the next captured node follows.

  [[nodiscard]] bool is_legacy() const { return handle == context->legacy_stream; }
};

using StreamPointer = std::shared_ptr<Stream>;

/// Also takes the handles of the default streams.
StreamPointer stream_of(CUstream handle);

/// Puts work in a stream, after `also` too. It returns nothing if the stream is being captured.
TaskPointer enqueue(Stream& stream, const Work& work, const TaskPointer& also = nullptr);
/// Waits, and fails if a kernel did.
void finish(const Stream& stream, const Tasks& tasks);

}  // namespace ptxkit::dropin
