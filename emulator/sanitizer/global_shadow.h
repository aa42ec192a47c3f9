// The past of global memory in one launch. It holds records only for the lines of 128 bytes that have been touched,
// and one record serves a warp's neighbouring lanes.
#pragma once

#include <thread>

#include "sanitizer/conflict.h"
#include "sanitizer/releases.h"

namespace ptxkit::emulator {

/// An access to some bytes of one line.
struct GlobalRecord {
  u32 cluster = 0;
  u32 time = 0;
  StepId step{0};
  Agent agent = 0;  ///< The first.
  u16 thread = 0;   ///< That started it, as an agent.
  u8 begin = 0;
  u8 end = 0;
  u8 agents = 1;
  u8 bytes_each = 0;  ///< That each agent has, one after the other; 0 if each has all.
  AccessKind kind = AccessKind::Read;
  isa::Scope scope = isa::Scope::None;  ///< None if it is weak.
  bool is_read_only = false;
  bool has_twin = false;  ///< Another thread has written the same bytes, unordered.
};

/// The records of a launch. Any thread may call it. Its memory serves one launch after another, as getting that from
/// the system would cost more than all the checks.
class GlobalShadow {
 public:
  static constexpr u32 kLineBytes = 128;
  static constexpr u32 kPageLines = 64;
  static constexpr u32 kPageBytes = kPageLines * kLineBytes;

  /// Most lines never have more than the one record that they have room for themselves.
  class Line {
   public:
    [[nodiscard]] std::span<GlobalRecord> records() { return {more_ ? more_.get() : &first_, size_}; }
    void add(const GlobalRecord& record);
    template <typename Predicate>
    void erase_if(const Predicate& holds) {
      size_ -= std::ranges::end(records()) - std::remove_if(records().begin(), records().end(), holds);
    }
    void clear() { size_ = 0; }

   private:
    GlobalRecord first_;
    u16 size_ = 0;
    u16 room_ = 1;
    std::unique_ptr<GlobalRecord[]> more_;
  };

  /// It is held for some nanoseconds, and seldom wanted by two.
  class SpinLock {
   public:
    void lock() {
      while (is_held_.exchange(true, std::memory_order_acquire)) std::this_thread::yield();
    }
    void unlock() { is_held_.store(false, std::memory_order_release); }

   private:
    std::atomic<bool> is_held_ = false;
  };

  struct Page {
    SpinLock mutex;
    std::array<Line, kPageLines> lines;
  };

  /// It stays where it is until `clear`.
  Page& page(u64 number);
  void forget(u64 address, u64 bytes);
  void forget_cluster(u32 cluster);
  /// Between launches.
  void clear();

 private:
  struct Shard {
    std::mutex mutex;
    std::unordered_map<u64, Page*> pages;
    std::vector<std::unique_ptr<Page>> store;  ///< Those in use come first.
  };

  std::array<Shard, 16> shards_;
};

/// One cluster's way to them.
class GlobalChecker {
 public:
  /// An access to any number of bytes. The record's `begin` and `end` are left to the checker.
  struct Touch {
    GlobalRecord record;
    u64 address;
    u32 bytes;
    Plane needs = Plane::Visible;
    bool is_observed = false;  ///< Whether it is a strong read whose result is used.
    u8* data = nullptr;        ///< Of a store: where `next` is to be written.
    const u8* next = nullptr;
  };

  GlobalChecker(GlobalShadow& shadow, const Ordering& order, Acquisitions& acquisitions)
      : shadow_(shadow), order_(order), acquisitions_(acquisitions) {}

  /// Checks and records it, and uses it up. With several agents, it must lie in one line.
  std::optional<Conflict> touch(Touch& access);
  /// Of those that it has a record of: the cluster's own last, or else any.
  std::optional<GlobalRecord> last_write(u32 cluster, u64 address, u32 bytes);

 private:
  using Line = GlobalShadow::Line;

  GlobalShadow::Page& page_of(u64 address);
  std::optional<Conflict> touch_line(Touch& access, Line& line);
  std::optional<Conflict> check(Touch& access, GlobalRecord& old);
  [[nodiscard]] bool are_in_scope(const GlobalRecord& one, const GlobalRecord& other) const;
  /// The first pair of agents at which the old access is not before the new.
  std::optional<Conflict> find_unordered(const Touch& access, const GlobalRecord& old, Plane plane);
  static void add_among_peers(const GlobalRecord& record, Line& line);

  GlobalShadow& shadow_;
  const Ordering& order_;
  Acquisitions& acquisitions_;
  std::array<std::pair<u64, GlobalShadow::Page*>, 1024> recent_{};
};

}  // namespace ptxkit::emulator
