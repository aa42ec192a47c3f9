// An mbarrier object. The cluster holds its state, and its eight bytes a copy, which shows if they are overwritten.
#pragma once

#include <string>

#include "ptxkit/diagnostics/diagnostic.h"
#include "state/warp.h"

namespace ptxkit::emulator {

class Mbarrier {
 public:
  /// Of arrivals and of bytes.
  static constexpr u32 kMaxCount = (1 << 20) - 1;

  /// `address` is in the cluster, and has been checked.
  static void initialize(Warp& warp, unsigned lane, u32 address, u32 count);
  /// Fails if there is none.
  static Mbarrier& at(Warp& warp, unsigned lane, u32 address);

  /// What an arrival returns, and what can be read from that.
  [[nodiscard]] u64 token() const { return u64{phase_ % 2} << 63 | u64{expected_} << 32 | pending_; }
  static u32 pending_in(u64 token) { return static_cast<u32>(token); }
  static u32 parity_in(u64 token) { return token >> 63; }

  void expect_bytes(Warp& warp, unsigned lane, s64 bytes);
  /// An asynchronous operation will bring so many.
  void send_bytes(Warp& warp, u32 bytes);
  /// For each of the lanes in turn. Returns the token from before the arrival.
  u64 arrive(Warp& warp, Mask lanes, unsigned lane, u32 count);
  /// Whether the phase of this parity is over. If all that it lacks are bytes under way, they come now.
  bool test(Warp& warp, unsigned lane, u32 parity);

  /// "byte 8 of 'full'"
  [[nodiscard]] std::string name(const Warp& user) const;
  /// What its phase has and lacks.
  [[nodiscard]] Note describe(const Warp& user) const;

  u32 address = 0;
  bool has_layout_v1 = false;

 private:
  /// Ends the phase if nothing is missing. Bytes that are under way count only with `waits_for_bytes`.
  void settle(Warp& warp, unsigned lane, bool waits_for_bytes);
  void write_copy() const;

  u8* bytes_ = nullptr;
  StepId init_step_{0};
  StepId copy_step_{0};  // Of the last operation that sent bytes.
  u32 phase_ = 0;
  u32 expected_ = 0;
  u32 pending_ = 0;
  s64 bytes_expected_ = 0;  // In this phase.
  s64 bytes_sent_ = 0;
};

}  // namespace ptxkit::emulator
