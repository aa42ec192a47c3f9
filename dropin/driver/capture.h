// Turning streams' work into a graph. What a capture forbids fails, and makes the capture fail too.
#pragma once

#include "streams.h"

namespace ptxkit::dropin {

void capture_work(Stream& stream, const Work& work);
void capture_record(const Stream& stream, Event& event);
/// Makes the stream a part of the event's capture.
void capture_wait(const StreamPointer& stream, const Event& event);
/// For a stream that is about to be destroyed.
void abandon_capture(Stream& stream);

/// For what cannot be captured, such as waiting for the stream, and for all uses of the legacy stream.
void forbid_outside_capture(const Stream& stream);
void forbid_captured(const Event& event);
void forbid_while_capturing(const Context& context);
/// For calls such as cuMemAlloc, whose effect a replay would lack. The modes of the thread and the captures decide.
void forbid_unsafe_call();

}  // namespace ptxkit::dropin
