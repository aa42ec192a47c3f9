// The address map. Every variable and allocation has space around it, so that a stray access lands in nothing.
//
//   allocation n     n << 36, plus half that distance
//   host memory      where the host has it; no allocation lies in the ranges that the host uses
//   other spaces     small addresses, in windows that do not overlap; add kGenericWindows for the generic address
#pragma once

#include <cstdlib>
#include <map>
#include <memory>
#include <mutex>
#include <span>
#include <vector>

#include "code/program.h"
#include "state/host_memory.h"

namespace ptxkit::emulator {

inline constexpr u32 kWindowBytes = 0x1000'0000;
inline constexpr u32 kSharedWindow = 0;
inline constexpr u32 kLocalWindow = kWindowBytes;
inline constexpr u32 kConstWindow = 2 * kWindowBytes;
inline constexpr u32 kParamWindow = 3 * kWindowBytes;
inline constexpr u32 kFunctionWindow = 4 * kWindowBytes;
inline constexpr u64 kGenericWindows = 0x7'8000'0000;
inline constexpr u32 kFunctionBytes = 16;

/// An address in shared memory names a block of the cluster in its high bits: 0 for the thread's own, else the rank
/// plus 1.
inline constexpr unsigned kRankShift = 23;
constexpr u32 offset_in_block(u64 shared_address) { return shared_address & low_bits(kRankShift); }
constexpr u32 address_in_cluster(unsigned rank, u32 offset) { return (rank + 1) << kRankShift | offset; }

/// What unwritten memory and registers hold: a NaN in every format, and far out of bounds as an index.
inline constexpr u8 kPoison = 0xFF;

/// The space that a generic address lies in.
constexpr Space space_at(u64 generic) {
  constexpr std::array kSpaces{Space::Shared, Space::Local, Space::Const, Space::Param};
  const u64 window = (generic - kGenericWindows) / kWindowBytes;
  return window < kSpaces.size() ? kSpaces[window] : Space::Global;
}

/// Zeroed bytes that take no memory until they are touched.
struct Free {
  void operator()(u8* bytes) const { std::free(bytes); }
};
using Bytes = std::unique_ptr<u8, Free>;

class GlobalMemory {
 public:
  enum class Contents : u8 { Unwritten, Zeros };

  explicit GlobalMemory(bool tracks_writes);
  GlobalMemory(const GlobalMemory&) = delete;
  ~GlobalMemory();

  /// Throws LimitExceeded.
  u64 allocate(u64 bytes, Contents contents = Contents::Unwritten);
  void release(u64 address);
  /// Makes an allocation unwritten, and usable only for so many bytes, at most its size. The host's memory stays.
  void renew(u64 address, u64 bytes);
  void mark_written(u64 address, u64 bytes);

  /// The allocation or host memory that is nearest to an address, or an empty region.
  [[nodiscard]] Region near(u64 address) const {
    const u64 id = address >> kIdShift;
    return id < kMaxAllocations && table_[id] != nullptr ? table_[id]->region : host.near(address);
  }

  HostMemory host;

 private:
  static constexpr unsigned kIdShift = 36;
  static constexpr u64 kMaxAllocations = u64{1} << 21;
  /// Linux puts a process's memory below the first allocation, or from 2^46 to 2^48.
  static constexpr u64 kFirstHostId = u64{1} << (46 - kIdShift);
  static constexpr u64 kEndOfHostIds = u64{1} << (48 - kIdShift);
  static constexpr std::size_t kTableBytes = kMaxAllocations * sizeof(void*);
  /// Of all allocations together. Pages that nothing touches cost the host nothing.
  static constexpr u64 kMaxBytes = u64{1} << (kIdShift - 1);

  struct Allocation {
    Region region;
    Bytes bytes;
    u64 size = 0;  // Unlike the region, it stays when a kernel frees the memory.
  };

  void advance_id();

  bool tracks_writes_;
  std::map<u64, Allocation> allocations_;  // Here a program's LeakSanitizer finds them, unlike in mapped pages.
  Allocation** table_;                     // It never moves, so that threads may read it while one allocates.
  u64 allocated_bytes_ = 0;
  u64 next_id_ = 1;
};

/// The variables of one window, each on pages of its own with an empty page between.
class Segment {
 public:
  static constexpr u32 kPageBytes = 1024;

  /// Adds a variable after those of `placements`.
  static u32 place(std::vector<Placement>& placements, u32 window, VariableId variable, u64 bytes, u32 alignment);

  Segment() = default;
  Segment(u32 window, std::vector<Placement> placements);

  /// From the window's start to the end of the last variable.
  [[nodiscard]] u32 size() const { return static_cast<u32>(pages_.size()) * kPageBytes; }
  [[nodiscard]] std::span<const Placement> placements() const { return placements_; }

  [[nodiscard]] Region at(u64 address) const {
    const u64 page = (address - window_) / kPageBytes;
    if (page >= pages_.size() || pages_[page] == kNone) return {};
    const Placement& placement = placements_[pages_[page]];
    const u32 offset = placement.begin - window_;
    return {placement.begin, placement.end, data + offset, known == nullptr ? nullptr : known + offset};
  }

  u8* data = nullptr;  ///< `size()` bytes that someone else owns.
  u8* known = nullptr;

 private:
  u32 window_ = 0;
  std::vector<Placement> placements_;
  std::vector<u32> pages_;
};

/// The stacks of a warp's lanes. Offsets count from kLocalWindow.
class LocalMemory {
 public:
  static constexpr u32 kMaxBytes = 512 << 10;  ///< Of one lane's variables, as on a GPU.
  static constexpr u32 kGapBytes = 64;
  static constexpr u32 kMaxOffset = 2 * kMaxBytes;

  /// What the host holds once offsets up to `end` have been opened.
  [[nodiscard]] u64 host_bytes_for(u32 end) const { return u64{3} * kLanes * stride_for(end); }
  /// Makes bytes usable and unwritten, or makes them unusable.
  void open(unsigned lane, u32 begin, u32 end);
  void close(unsigned lane, u32 begin, u32 end);
  void close_all() { std::ranges::fill(usable_, 0); }

  /// The access itself if it is within a variable, and else an empty region.
  [[nodiscard]] Region at(unsigned lane, u64 address, u32 size) {
    const u64 offset = address - kLocalWindow;
    if (offset >= stride_ || size > stride_ - offset) return {};
    const std::size_t first = lane * stride_ + offset;
    if (size > 0 && (usable_[first] == 0 || usable_[first + size - 1] == 0)) return {};
    return {address, address + size, &data_[first], &known_[first]};
  }

 private:
  [[nodiscard]] std::size_t stride_for(u32 end) const {
    return end <= stride_ ? stride_ : std::max<std::size_t>(round_up(end, kGapBytes), 2 * stride_);
  }

  std::size_t stride_ = 0;
  std::vector<u8> data_;
  std::vector<u8> known_;
  std::vector<u8> usable_;
};

}  // namespace ptxkit::emulator
