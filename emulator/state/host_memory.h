#pragma once

#include <vector>

#include "state/region.h"

namespace ptxkit::emulator {

/// The ranges of the host's own memory that kernels may reach, at the host's addresses. They may overlap. All of
/// their bytes count as written, since the host's writes cannot be seen.
class HostMemory {
 public:
  void add(u8* data, u64 bytes);
  void remove(const u8* data, u64 bytes);
  [[nodiscard]] bool empty() const { return ranges_.empty(); }

  /// The range that holds an address and goes on longest, or else one that is close to it, or an empty region.
  [[nodiscard]] Region near(u64 address) const;

 private:
  struct Range {
    Region own;
    Region longest;  // The one that ends last, of this and those before it.
  };

  void find_longest();

  std::vector<Range> ranges_;  // By their starts.
};

}  // namespace ptxkit::emulator
