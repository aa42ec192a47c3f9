#include "instructions/transfer.h"

#include <fmt/format.h>

#include <cmath>
#include <cstring>

#include "instructions/families.h"
#include "state/faults.h"

namespace ptxkit::emulator {
namespace {

void round_to_tf32(u8* bytes, u32 count) {
  for (u32 at = 0; at < count; at += sizeof(u32)) {
    u32 bits = 0;
    std::memcpy(&bits, bytes + at, sizeof bits);
    if (!std::isnan(std::bit_cast<float>(bits))) bits = encode(Type::TF32, decode(Type::F32, bits));
    std::memcpy(bytes + at, &bits, sizeof bits);
  }
}

// One lane's transfer to one place.
class Delivery {
 public:
  Delivery(Warp& warp, unsigned lane, Transfer transfer, u32 mbarrier)
      : warp_(&warp), step_(&warp.step()), lane_(lane), transfer_(std::move(transfer)), mbarrier_(mbarrier) {}

  void operator()(Mask) {
    if (transfer_.from) fetch(*transfer_.from);
    const BulkSide& to = transfer_.to;
    const bool is_global = to.block() == nullptr;
    const bool reduces = to.access().kind == AccessKind::Atomic;
    if (is_global) require_written();
    std::unique_lock lock(warp_->block.launch.atomics, std::defer_lock);
    if (is_global && reduces) lock.lock();

    BulkAccess access = to.access(mbarrier_);
    if (is_global && !reduces) access.bytes = transfer_.bytes.data();
    if (warp_->observer != nullptr) warp_->observer->access(*warp_, access);
    for (const Run& run : to.runs()) {
      if (reduces) {
        reduce(run);
        continue;
      }
      if (warp_->observer == nullptr || !is_global)
        std::memcpy(to.data(run), &transfer_.bytes[run.position], run.bytes);
      if (to.known(run) == nullptr) continue;
      transfer_.known.empty() ? std::fill_n(to.known(run), run.bytes, 0xFF)
                              : std::copy_n(&transfer_.known[run.position], run.bytes, to.known(run));
    }
  }

 private:
  void fetch(const BulkSide& from) {
    // Nothing says when the source of a multicast is free but all of its mbarriers together.
    if (warp_->observer != nullptr)
      warp_->observer->access(*warp_, from.access(step_->has(Mod::Multicast) ? 0 : mbarrier_));
    for (const Run& run : from.runs()) {
      std::memcpy(&transfer_.bytes[run.position], from.data(run), run.bytes);
      if (transfer_.type == Type::TF32 && from.block() == nullptr)
        round_to_tf32(&transfer_.bytes[run.position], run.bytes);
      if (from.known(run) == nullptr || is_all_written(from.known(run), run.bytes)) continue;
      transfer_.known.resize(transfer_.bytes.size(), 0xFF);
      std::memcpy(&transfer_.known[run.position], from.known(run), run.bytes);
    }
  }

  void require_written() const {
    for (const Run& run : transfer_.to.runs()) {
      if (transfer_.known.empty() || is_all_written(&transfer_.known[run.position], run.bytes)) continue;
      fail(*warp_, lane_,
           {kUninitialized, "copies shared memory that was never written to global memory",
            "write all of the source first"});
    }
  }

  void reduce(const Run& run) const {
    const BulkSide& to = transfer_.to;
    u8* const known = to.known(run);
    if (known != nullptr && to.block() == nullptr && !is_all_written(known, run.bytes)) {
      fail(*warp_, lane_,
           {kUninitialized, "updates global memory that was never written", "give it a first value before the launch"});
    }
    const Type type = transfer_.type == Type::TF32 ? Type::F32 : transfer_.type;
    const u32 size = bytes_of(type);
    for (u32 at = 0; at < run.bytes; at += size) {
      u64 old = 0;
      u64 operand = 0;
      std::memcpy(&old, to.data(run) + at, size);
      std::memcpy(&operand, &transfer_.bytes[run.position + at], size);
      const u64 next = reduced(*step_, type, Warp::extend(type, old), Warp::extend(type, operand), transfer_.flushes);
      std::memcpy(to.data(run) + at, &next, size);
      if (known != nullptr && !transfer_.known.empty() && !is_all_written(&transfer_.known[run.position + at], size))
        std::memset(known + at, 0, size);
    }
  }

  Warp* warp_;
  const Step* step_;
  unsigned lane_;
  Transfer transfer_;
  u32 mbarrier_;
};

void send(Warp& warp, unsigned lane, Transfer transfer, Mbarrier& mbarrier) {
  if (warp.block.cluster.owner_of(warp, mbarrier.address) != transfer.to.block()) {
    fail(warp, lane,
         {kMbarrierMisuse, "names an mbarrier in another block than its destination",
          "map both addresses to the same block with 'mapa'"});
  }
  mbarrier.send_bytes(warp, transfer.bytes.size());
  transfer.to.count();
  warp.block.cluster.queue.send(warp, mbarrier.address, Delivery(warp, lane, std::move(transfer), mbarrier.address));
}

void multicast(Warp& warp, unsigned lane, const Transfer& transfer, const Signal& signal) {
  Cluster& cluster = warp.block.cluster;
  if (signal.multicast_mask >> cluster.blocks.size() != 0) {
    fail(warp, lane,
         {kOutOfBounds, fmt::format("multicasts to the blocks {:#x}, but the cluster has {}", signal.multicast_mask,
                                    cluster.blocks.size())});
  }
  for (const unsigned rank : Each{signal.multicast_mask}) {
    Transfer copy = transfer;
    copy.to = transfer.to.in(cluster.blocks[rank]);
    send(warp, lane, std::move(copy),
         mbarrier_at(warp, lane, Space::Shared, address_in_cluster(rank, offset_in_block(signal.mbarrier))));
  }
}

}  // namespace

AccessKind kind_of_destination(const Step& step) {
  constexpr std::array kReductions{Mod::Add, Mod::Min, Mod::Max, Mod::Inc, Mod::Dec, Mod::And, Mod::Or, Mod::Xor};
  const bool reduces = std::ranges::any_of(kReductions, [&](Mod each) { return step.has(each); });
  return reduces ? AccessKind::Atomic : AccessKind::AsyncWrite;
}

void start_transfer(Warp& warp, unsigned lane, Transfer transfer, const Signal& signal) {
  warp.run.effort += kGreatEffort + transfer.bytes.size() / kChunkBytes;
  if (transfer.from) transfer.from->count();
  const isa::Completion completion = warp.step().effects().completion;
  if (warp.step().has(Mod::Multicast)) return multicast(warp, lane, transfer, signal);
  if (completion == isa::Completion::Mbarrier)
    return send(warp, lane, std::move(transfer), mbarrier_at(warp, lane, signal.space, signal.mbarrier));
  transfer.to.count();
  Delivery delivery(warp, lane, std::move(transfer), 0);
  if (completion == isa::Completion::AtOnce) return delivery(lane_bit(lane));
  warp.block.cluster.queue.add(warp, lane_bit(lane), std::move(delivery));
}

}  // namespace ptxkit::emulator
