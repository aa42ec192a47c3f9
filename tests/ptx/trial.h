// Runs an operation on drawn inputs, and holds it to its reference.
#pragma once

#include "ptx/reference/reference.h"

namespace ptxkit::test {

struct Trial {
  const Reference& reference;
  std::string_view sizes;
  /// Bytes around each tensor that must stay as they were. With none, the emulator faults on a stray read too.
  std::size_t margin = 0;
  /// Compares only this many of the last tokens, for an operation whose tokens do not depend on each other.
  std::size_t last_tokens = 0;
  bool avoids_hopper = false;
};

void check_against_reference(const Device& device, const Trial& trial);

}  // namespace ptxkit::test
