#include <cstring>

#include "calls.h"
#include "capture.h"
#include "ranges.h"

namespace ptxkit::dropin {
namespace {

bool is_empty(const Fill& fill) { return fill.width == 0 || fill.height == 0; }

size_t row_bytes(const Fill& fill) { return span_of(fill.width, fill.element_bytes, fill.element_bytes); }

Range range_of(const Fill& fill) {
  return {fill.to, span_of(fill.height, fill.pitch, row_bytes(fill)), true, "a memset writes"};
}

void run_fill(const Fill& fill) {
  constexpr size_t kPatternBytes = 64 << 10;
  const Range range = range_of(fill);
  const size_t width = row_bytes(fill);
  std::vector<std::byte> pattern(std::min(width, kPatternBytes));
  for (size_t offset = 0; offset < pattern.size(); offset += fill.element_bytes)
    std::memcpy(&pattern[offset], &fill.value, fill.element_bytes);
  for (size_t row = 0; row < fill.height; ++row) {
    for (size_t done = 0; done < width; done += pattern.size())
      range.write(row * fill.pitch + done, std::span(pattern).first(std::min(pattern.size(), width - done)));
  }
}

// The host waits only for memory that it can see.
void fill_now(const Fill& fill) {
  if (is_empty(fill)) return;
  const StreamPointer stream = stream_of(CUstream::Default);
  forbid_outside_capture(*stream);
  const Work work = fill_work(fill);
  const bool waits = range_of(fill).is_on_host();
  const TaskPointer task = enqueue(*stream, work);
  if (waits) finish(*stream, {task});
}

void fill_later(const Fill& fill, CUstream handle) {
  const StreamPointer stream = stream_of(handle);
  if (!is_empty(fill)) enqueue(*stream, fill_work(fill));
}

template <typename Element>
Fill rows_of(Address to, size_t pitch, Element value, size_t width, size_t height) {
  return {to, pitch, value, sizeof(Element), width, height};
}

}  // namespace

Work fill_work(const Fill& fill) {
  require(!is_empty(fill) && (fill.element_bytes == 1 || fill.element_bytes == 2 || fill.element_bytes == 4));
  require(fill.to % fill.element_bytes == 0);
  require(fill.height == 1 || (fill.pitch >= row_bytes(fill) && fill.pitch % fill.element_bytes == 0));
  range_of(fill);
  return {Work::Kind::Fill, [fill] { run_fill(fill); }};
}

// NOLINTBEGIN(bugprone-macro-parentheses): a type.
#define PTXKIT_FILLS(bits, Element)                                                                                    \
  void fill_##bits(Address to, Element value, size_t count) { fill_now(rows_of(to, 0, value, count, 1)); }             \
  void fill_rows_##bits(Address to, size_t pitch, Element value, size_t width, size_t height) {                        \
    fill_now(rows_of(to, pitch, value, width, height));                                                                \
  }                                                                                                                    \
  void queue_fill_##bits(Address to, Element value, size_t count, CUstream stream) {                                   \
    fill_later(rows_of(to, 0, value, count, 1), stream);                                                               \
  }                                                                                                                    \
  void queue_fill_rows_##bits(Address to, size_t pitch, Element value, size_t width, size_t height, CUstream stream) { \
    fill_later(rows_of(to, pitch, value, width, height), stream);                                                      \
  }
// NOLINTEND(bugprone-macro-parentheses)
PTXKIT_FILLS(8, unsigned char)
PTXKIT_FILLS(16, unsigned short)
PTXKIT_FILLS(32, unsigned)
#undef PTXKIT_FILLS

}  // namespace ptxkit::dropin
