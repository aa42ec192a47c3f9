#include "state/heap.h"

#include <utility>

namespace ptxkit::emulator {
namespace {

constexpr u64 kHeapUnit = 16;  // CUDA's alignment.
constexpr std::size_t kMaxRestingPieces = 16384;
constexpr u64 kMaxRestingBytes = u64{32} << 20;

}  // namespace

u64 Heap::allocate(u64 bytes, u64 limit) {
  const std::scoped_lock lock(mutex_);
  if (bytes == 0 || bytes > limit - std::min(used_bytes_, limit)) return 0;
  const u64 size = round_up(bytes, kHeapUnit);
  std::vector<u64>& spare = spare_[std::bit_ceil(size)];
  const u64 address = spare.empty() ? memory_.allocate(std::bit_ceil(size)) : spare.back();
  if (!spare.empty()) spare.pop_back();
  memory_.renew(address, bytes);
  sizes_[address] = size;
  used_bytes_ += size;
  return address;
}

bool Heap::release(u64 address) {
  const std::scoped_lock lock(mutex_);
  const auto used = sizes_.extract(address);
  if (used.empty()) return false;
  memory_.renew(address, 0);
  used_bytes_ -= used.mapped();
  resting_bytes_ += resting_.emplace_back(Piece{address, std::bit_ceil(used.mapped())}).capacity;
  for (; resting_.size() > kMaxRestingPieces || resting_bytes_ > kMaxRestingBytes; resting_.pop_front()) {
    spare_[resting_.front().capacity].push_back(resting_.front().address);
    resting_bytes_ -= resting_.front().capacity;
  }
  return true;
}

void Heap::sweep() {
  for (const Piece& piece : resting_) memory_.release(piece.address);
  for (const auto& [capacity, addresses] : spare_) {
    for (const u64 address : addresses) memory_.release(address);
  }
  resting_.clear();
  spare_.clear();
  resting_bytes_ = 0;
}

}  // namespace ptxkit::emulator
