#pragma once

#include "allocations.h"

namespace ptxkit::dropin {

/// Bytes that a copy or a fill touches: within one allocation, or in the host's pageable memory. It is good only while
/// the lock is held.
class Range {
 public:
  /// Refuses with a report otherwise. `use` is such as "a copy writes".
  Range(Address first, size_t bytes, bool must_be_known, std::string_view use);

  [[nodiscard]] bool is_pageable() const { return allocation_ == nullptr; }
  [[nodiscard]] bool is_on_host() const { return is_pageable() || allocation_->is_on_host(); }

  void write(size_t offset, std::span<const std::byte> source) const;
  void copy(size_t offset, const Range& source, size_t source_offset, size_t bytes) const;

 private:
  [[nodiscard]] Buffer<std::byte> part(size_t offset, size_t bytes) const;

  Address first_;
  AllocationPointer allocation_;
};

/// `(count - 1) * stride + last`, or a size that nothing has if that overflows.
size_t span_of(size_t count, size_t stride, size_t last);

}  // namespace ptxkit::dropin
