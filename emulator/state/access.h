// The one way from a warp to memory. It checks bounds and alignment, tells the observer, and counts.
#pragma once

#include "state/cluster.h"

namespace ptxkit::emulator {

/// One request by a warp, checked and resolved to host memory.
class Request {
 public:
  /// Each lane accesses `size` bytes, aligned to that size. If `sizes` is given, it has only so many of them.
  Request(Warp& warp, Space space, AccessKind kind, Mask lanes, u32 size, const Addresses& addresses,
          const Row* sizes = nullptr);

  void load(Payload& payload);
  /// `value` is where the payload came from, for a report.
  void store(const Payload& payload, std::span<const Slot> value);
  /// Announces an access that the caller makes through `data`.
  void update(bool is_result_read = false);

  /// Adds the request to the step's counts. Each `lanes_in_phase` lanes are served together; 0 goes by the size.
  void count(unsigned lanes_in_phase = 0) const;

  [[nodiscard]] Mask lanes_in(Space space) const { return space == Space::Shared ? shared_ : global_; }
  [[nodiscard]] u8* data(unsigned lane) const { return data_[lane]; }
  [[nodiscard]] u8* known(unsigned lane) const { return has_known_ ? known_[lane] : nullptr; }
  /// Whether all its bytes have been written.
  [[nodiscard]] bool is_written() const;
  /// Fails unless all lanes are in shared memory. `what` is "a row", or whatever they name.
  void require_shared(std::string_view what) const;
  /// Of the lanes in shared memory, each with its block's rank.
  [[nodiscard]] Row addresses_in_cluster() const;

 private:
  bool locate_together(Space space);
  void locate(Space space, unsigned lane);
  [[nodiscard]] u32 size_at(unsigned lane) const { return sizes_ == nullptr ? size_ : (*sizes_)[lane]; }
  void announce(const Payload* payload, bool is_result_read) const;

  Warp& warp_;
  const Addresses& addresses_;
  const Row* sizes_;
  AccessKind kind_;
  Mask lanes_;
  u32 size_;
  Mask shared_ = 0;
  Mask global_ = 0;
  Mask remote_ = 0;
  bool has_known_ = false;
  bool is_dense_ = false;  // All lanes, each right after the one before.
  PerLane<u8*> data_;
  PerLane<u8*> known_;
  Row offsets_;
};

/// Writes `size` bytes of each of the lanes.
void scatter(const Payload& payload, u32 size, Mask lanes, const PerLane<u8*>& to);
/// The same for neighbouring lanes, one after the other.
void pack_lanes(const Payload& payload, u32 size, unsigned first, unsigned count, u8* to);

/// Base plus offset, for each lane.
void compute_addresses(const Warp& warp, const Slot& base, s64 offset, Addresses& addresses);

/// What lies at an address of a space, which for Generic is found by the address. `address` becomes the space's own.
Region region_at(Warp& warp, unsigned lane, Space& space, u64& address, u32 size);

/// "byte 8 of the array at 'out'"
std::string name_global(const Launch& launch, u64 address);

[[noreturn]] void fail_access(Warp& warp, unsigned lane, Space space, AccessKind kind, u64 address, u32 size);

}  // namespace ptxkit::emulator
