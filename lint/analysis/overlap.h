// Whether two accesses of a walk reach the same bytes.
#pragma once

#include "analysis/walk/walk.h"

namespace ptxkit::lint {

struct ThreadPair {
  std::uint32_t first;
  std::uint32_t second;
};

class Overlaps {
 public:
  /// Which pairs of threads count.
  enum class ThreadPairing : std::uint8_t { Any, OfTwoThreads, OfTwoWarps };

  Overlaps(const isa::Module& module, const Walk& walk);

  /// Two threads that meet at a byte, if that is known. Between two threads, a write counts only if it changes the
  /// bytes for the other: that one must not write the same itself.
  std::optional<ThreadPair> find(const MemoryAccess& first, const MemoryAccess& second, ThreadPairing pairs);

  /// Allows a few more searches, so that one costly phase of a kernel does not use up those of the rest.
  void refresh();

 private:
  [[nodiscard]] bool covers_variable(const MemoryAccess& access) const;
  [[nodiscard]] bool is_conflict(const MemoryAccess& first, const MemoryAccess& second, ThreadPair pair,
                                 ThreadPairing pairs) const;
  std::optional<ThreadPair> search(const MemoryAccess& first, const MemoryAccess& second, ThreadPairing pairs,
                                   std::int64_t begin, std::int64_t end);

  const isa::Module& module_;
  const Walk& walk_;
  std::uint32_t threads_;  ///< Those that are thought to exist.
  std::int64_t work_left_;
  std::vector<ThreadPair> owners_;
  std::unordered_map<std::uint64_t, std::optional<ThreadPair>> answers_;
};

/// The first thread of the step whose access leaves its variable, if the offset is known.
std::optional<std::uint32_t> first_thread_out_of_bounds(const isa::Module& module, const Walk& walk,
                                                        const MemoryAccess& access);

}  // namespace ptxkit::lint
