#include "ranges.h"

#include <fmt/format.h>

#include <cstring>

#include "ptxkit/support/text.h"
#include "reports.h"

namespace ptxkit::dropin {

Range::Range(Address first, size_t bytes, bool must_be_known, std::string_view use)
    : first_(first), allocation_(allocation_at(first)) {
  if (allocation_ && allocation_->holds(first, bytes)) return;
  const bool is_mapped = !allocation_ && is_mapped_on_host(first, bytes);
  const Allocation* near = allocation_near(first);
  if (is_mapped && !must_be_known && (near == nullptr || !near->is_on_host())) return;
  const std::string_view problem = near == nullptr ? (is_mapped ? "where it needs device memory" : "where nothing is")
                                   : near->memory  ? "which goes outside an allocation"
                                                   : "which was freed";
  refuse(Result::InvalidValue, fmt::format("{} {} at {:#x}, {}", use, counted(bytes, "byte"), first, problem),
         notes_on(first));
}

Buffer<std::byte> Range::part(size_t offset, size_t bytes) const {
  return at(allocation_->memory ? &*allocation_->memory : nullptr).slice(first_ - allocation_->address + offset, bytes);
}

void Range::write(size_t offset, std::span<const std::byte> source) const {
  if (is_on_host())
    std::memmove(pointer_to(first_ + offset), source.data(), source.size());
  else
    part(offset, source.size()).upload(source);
}

void Range::copy(size_t offset, const Range& source, size_t source_offset, size_t bytes) const {
  if (source.is_on_host())
    write(offset, {pointer_to(source.first_ + source_offset), bytes});
  else if (is_on_host())
    source.part(source_offset, bytes).download({pointer_to(first_ + offset), bytes});
  else
    part(offset, bytes).copy_from(source.part(source_offset, bytes));
}

size_t span_of(size_t count, size_t stride, size_t last) {
  size_t span = 0;
  return __builtin_mul_overflow(count - 1, stride, &span) || __builtin_add_overflow(span, last, &span) ? SIZE_MAX
                                                                                                       : span;
}

}  // namespace ptxkit::dropin
