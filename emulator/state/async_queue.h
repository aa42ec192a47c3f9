// A cluster's asynchronous operations. Each completes as late as its waits allow, so that a missing wait shows.
//
// The sanitizer makes looking early a fault. So with it data moves at once, where it can be compared with what other
// threads write, and only the completion is queued.
#pragma once

#include <functional>

#include "state/warp.h"

namespace ptxkit::emulator {

class AsyncQueue {
 public:
  /// Moves the data of some lanes.
  using Landing = std::function<void(Mask lanes)>;

  /// Each is for the kind of group that the warp's step has.
  void add(Warp& warp, Mask lanes, Landing landing);
  void commit(Warp& warp, Mask lanes);
  /// Completes all but the lanes' newest groups.
  void wait(Warp& warp, Mask lanes, u32 newest);

  /// An operation that completes on an mbarrier, which is named by its address in the cluster.
  void send(Warp& warp, u32 mbarrier, Landing landing);
  /// The lanes' cp.async so far also complete on the mbarrier.
  void attach_copies(Warp& warp, Mask lanes, u32 mbarrier);
  void complete(u32 mbarrier);

  /// What nobody waited for.
  void complete_all();
  void clear() { entries_.clear(); }

 private:
  /// A GPU does not keep operations back for ever either.
  static constexpr std::size_t kMaxEntries = 8192;

  enum class Kind : u8 { Operation, Commit, Attachment };
  struct Entry {
    Kind kind;
    isa::Completion completion;
    const Warp* warp;
    Mask lanes;  ///< That it is not complete for.
    u32 mbarrier = 0;
    u32 stamp = 0;  ///< Of a commit, for the observer.
    Landing landing = {};
    Mask due = 0;
  };

  void push(Entry entry);
  void land_due();

  std::vector<Entry> entries_;
};

}  // namespace ptxkit::emulator
