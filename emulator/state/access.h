// The one way from a warp to memory. It checks bounds, alignment and races, and counts.
#pragma once

#include "state/warp.h"

namespace ptxkit::emulator {

using Addresses = PerLane<u64>;

/// The bytes of one request, up to 32 a lane. Word w of each lane is in row w.
struct Payload {
  static constexpr unsigned kWords = 8;

  std::array<Row, kWords> words;
  std::array<Row, kWords> unwritten;  ///< Meaningful only if `is_tainted`.
  bool is_tainted = false;
};

/// One request by a warp, checked and resolved to host memory.
class Request {
 public:
  /// Each lane accesses `size` bytes, aligned to that size. If `sizes` is given, it has only so many of them.
  Request(Warp& warp, Space space, AccessKind kind, Mask lanes, u32 size, const Addresses& addresses,
          const Row* sizes = nullptr);

  void load(Payload& payload);
  /// `value` is where the payload came from, for a report.
  void store(const Payload& payload, std::span<const Slot> value);
  /// For an atomic operation: checks a write that the caller does through `data`.
  void update();

  /// Adds the request to the step's counts. Each `lanes_in_phase` lanes are served together; 0 goes by the size.
  void count(unsigned lanes_in_phase = 0) const;

  /// Orders each lane's earlier accesses before those of a thread that later acquires its location.
  void release() const;
  void acquire() const;

  [[nodiscard]] Mask lanes_in(Space space) const { return space == Space::Shared ? shared_ : global_; }
  [[nodiscard]] u8* data(unsigned lane) const { return data_[lane]; }
  [[nodiscard]] u8* known(unsigned lane) const { return has_known_ ? known_[lane] : nullptr; }
  /// In shared memory.
  [[nodiscard]] const Row& offsets() const { return offsets_; }

 private:
  bool locate_together(Space space);
  void locate(Space space, unsigned lane);
  void check_write(const Payload* payload);
  void pass_order(void (Ordering::*pass)(unsigned, Mask, Ordering::Channel, u64)) const;
  [[nodiscard]] u32 size_at(unsigned lane) const { return sizes_ == nullptr ? size_ : (*sizes_)[lane]; }
  [[nodiscard]] SharedAccess shared_access() const {
    return {kind_, warp_.index, shared_, warp_.step_index, size_, offsets_};
  }

  Warp& warp_;
  const Addresses& addresses_;
  const Row* sizes_;
  AccessKind kind_;
  Mask lanes_;
  u32 size_;
  Mask shared_ = 0;
  Mask global_ = 0;
  bool has_known_ = false;
  PerLane<u8*> data_;
  PerLane<u8*> known_;
  Row offsets_;
};

/// Base plus offset, for each lane.
void compute_addresses(const Warp& warp, const Slot& base, s64 offset, Addresses& addresses);

/// What lies at an address of a space, which for Generic is found by the address. `address` becomes the space's own.
Region region_at(Warp& warp, unsigned lane, Space& space, u64& address, u32 size);

[[noreturn]] void fail_access(Warp& warp, unsigned lane, Space space, AccessKind kind, u64 address, u32 size);

}  // namespace ptxkit::emulator
