#pragma once

#include "code/lanes.h"

namespace ptxkit::emulator {

/// Bytes that an access may not leave. `known` has a bit set for each bit that has been written; null if all have.
struct Region {
  u64 begin = 0;
  u64 end = 0;
  u8* data = nullptr;
  u8* known = nullptr;

  [[nodiscard]] bool holds(u64 address, u64 size) const {
    return address >= begin && address < end && size <= end - address;
  }
};

}  // namespace ptxkit::emulator
