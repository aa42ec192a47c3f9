// Hands each event to the parts that care: the order of things, the pasts of memory and registers, and the rest.
#include "sanitizer/sanitizer.h"

#include <cstring>

#include "sanitizer/accumulators.h"
#include "sanitizer/flags.h"
#include "sanitizer/global_shadow.h"
#include "sanitizer/meetings.h"
#include "sanitizer/shared_shadow.h"
#include "sanitizer/visitors.h"
#include "state/access.h"

namespace ptxkit::emulator {

struct SanitizerFactory::Shared {
  GlobalShadow& shadow;
  Releases releases{};
};

namespace {

using isa::Completion;

constexpr u32 kTensorMapBytes = 128;
constexpr u64 kGlobalRaceEffort = 8;  // For each line.

// Volatile accesses are relaxed ones of the widest scope. Older code polls, and sets flags, with uncached ones.
isa::Scope scope_of(const Step& step, AccessKind kind) {
  if (step.effects().is_strong()) return step.effects().scope;
  const bool is_for_flag = step.has(isa::Mod::Uncached) && kind != AccessKind::Read;
  return step.effects().is_volatile() || is_for_flag ? isa::Scope::System : isa::Scope::None;
}

bool is_flag_in_shared(AccessKind kind) {
  return kind == AccessKind::VolatileWrite || kind == AccessKind::StrongRead || kind == AccessKind::Atomic ||
         kind == AccessKind::Swap;
}

// The lanes whose address is so far after that of the lane before.
PTXKIT_VECTORIZED Mask lanes_at_distance(const Addresses& addresses, u64 distance) {
  u64 lanes = 0;
#pragma omp simd reduction(| : lanes)
  for (u64 lane = 1; lane < kLanes; ++lane) lanes |= u64{addresses[lane] - addresses[lane - 1] == distance} << lane;
  return lanes;
}

class Sanitizer final : public Observer {
 public:
  Sanitizer(const Launch& launch, SanitizerFactory::Shared& shared)
      : shared_(shared),
        order_(volume(launch.cluster), launch.warps_of_a_block),
        acquisitions_(shared.releases, order_, volume(launch.cluster) * launch.warps_of_a_block),
        global_(shared.shadow, order_, acquisitions_),
        visitors_(volume(launch.cluster)),
        accumulators_(volume(launch.cluster) * launch.warps_of_a_block) {}

  void start(Cluster& cluster) override {
    cluster_ = &cluster;
    while (blocks_.size() < cluster.blocks.size())
      blocks_.emplace_back(order_, blocks_.size(), cluster.blocks.front().shared.size());
    forget_past(order_.now() > UINT32_MAX / 2);
    for (Accumulators& each : accumulators_) each = {};
  }

  void exit(Warp& last, Mask lanes) override { visitors_[last.block.rank].see_off(order_, last, first_lane(lanes)); }

  void access(Warp& warp, const Access& access) override {
    tick();
    if (access.shared != 0) access_shared(warp, access);
    if (access.global != 0) access_global(warp, access);
    const bool is_flag =
        access.global != 0 ? scope_of(warp.step(), access.kind) != isa::Scope::None : is_flag_in_shared(access.kind);
    if (is_flag) flags_.pass(warp, access);
  }

  void access(Warp& warp, const BulkAccess& access) override {
    tick();
    const bool is_async_proxy = warp.step().effects().proxy == isa::Proxy::Async && !writes(access.kind);
    const Plane fenced = access.block != nullptr ? Plane::AsyncShared : Plane::AsyncGlobal;
    Accessor accessor{agent_for(warp, access), agent_of(warp, access.lane), warp.step_index, access.kind,
                      is_async_proxy ? fenced : Plane::Visible};
    if (access.block == nullptr) {
      for (const Run& run : access.runs) {
        GlobalChecker::Touch touch = touch_of(warp, accessor, run.address, run.bytes);
        if (access.bytes != nullptr) {
          const Region region = warp.block.launch.global.near(run.address);
          touch.data = region.data + (run.address - region.begin);
          touch.next = access.bytes + run.position;
        }
        require_none(warp, nullptr, accessor, global_.touch(touch));
      }
      return;
    }
    if (access.mbarrier != 0 && writes(access.kind)) meetings_.send(warp, access.lane, access.mbarrier);
    SharedShadow& shadow = blocks_[access.block->rank];
    if (warp.step().effects().completion != Completion::WgmmaGroup)
      visitors_[access.block->rank].add(accessor.agent, order_.now(), accessor.step, access.block != &warp.block);
    for (unsigned reader = 0; reader < access.warps; ++reader, accessor.thread += kLanes) {
      for (const Run& run : access.runs) {
        require_none(warp.block.warps[warp.index + reader], access.block, accessor,
                     writes(access.kind) ? shadow.write(accessor, run.address, run.bytes, nullptr, nullptr)
                                         : shadow.read(accessor, run.address, run.bytes, reader == 0));
      }
    }
  }

  void access(Warp& warp, Mask lanes, const RegisterUse& use) override {
    tick();
    accumulators_[warp.index_in_cluster].use(warp, lanes, use, order_.now());
  }

  void access_map(Warp& warp, unsigned lane, u64 address) override {
    tick();
    const Agent thread = agent_of(warp, lane);
    const Accessor accessor{thread, thread, warp.step_index, AccessKind::Read, Plane::TensorMap};
    GlobalChecker::Touch touch = touch_of(warp, accessor, address, kTensorMapBytes);
    touch.record.scope = isa::Scope::None;
    require_none(warp, nullptr, accessor, global_.touch(touch));

    const std::optional<GlobalRecord> write = global_.last_write(touch.record.cluster, address, kTensorMapBytes);
    if (!write) return;
    const u32 since = write->cluster == touch.record.cluster ? write->time : 0;
    for (auto acquire = acquired_maps_[address].rbegin(); acquire != acquired_maps_[address].rend(); ++acquire) {
      if (acquire->second > since && order_.is_before(Plane::Ran, acquire->first, acquire->second, thread)) return;
    }
    report(warp, nullptr, accessor,
           {Conflict::Kind::Unacquired, address, lane, write->thread, write->step, true, write->time, write->cluster});
  }

  void acquire_map(Warp& warp, unsigned lane, u64 address) override {
    tick();
    constexpr std::size_t kMostKept = 4096;
    std::deque<std::pair<Agent, u32>>& acquires = acquired_maps_[address];
    if (acquires.size() == kMostKept) acquires.pop_front();
    acquires.emplace_back(agent_of(warp, lane), order_.now());
  }

  void renew(u64 address, u64 bytes) override { shared_.shadow.forget(address, bytes); }

  void converge(Warp& warp, Mask lanes) override {
    order_.synchronize_lanes(warp.index_in_cluster, lanes, lanes == warp.all);
  }

  void exchange(Warp& warp) override { order_.finish_reads(warp.index_in_cluster); }

  void arrive(Warp& warp, Mask lanes, Meeting meeting) override {
    tick();
    meetings_.arrive(warp, lanes, meeting);
  }

  void complete(Meeting meeting) override {
    if (!meetings_.complete(*cluster_, meeting)) return;
    const bool is_alone = blocks_.size() == 1;
    blocks_[(meeting.name >> kRankShift) - 1].settle(is_alone);
    if (is_alone) flags_.forget_past();
  }

  void wait(Warp& warp, Mask lanes, Meeting meeting) override { meetings_.wait(warp, lanes, meeting); }

  void fence(Warp& warp, Mask lanes) override {
    tick();
    if (warp.step().effects().completion != Completion::WgmmaGroup) return flags_.fence(warp, lanes);
    accumulators_[warp.index_in_cluster].fence(order_.now());
  }

  [[nodiscard]] u32 now() const override { return order_.now(); }

  void complete(Warp& warp, Mask lanes, u32 stamp) override {
    const unsigned index = warp.index_in_cluster;
    // It may be from before time started anew.
    stamp = std::min(stamp, order_.now());
    switch (warp.step().effects().completion) {
      case Completion::CopyGroup: return order_.finish(index, lanes, Engine::Copy, stamp);
      case Completion::WgmmaGroup:
        accumulators_[index].complete(stamp);
        return order_.learn(index, lanes, agent_of_warpgroup(warp), stamp);
      default:
        order_.finish(index, lanes, Engine::BulkRead, stamp);
        if (!warp.step().has(isa::Mod::Read)) order_.finish(index, lanes, Engine::BulkWrite, stamp);
    }
  }

  [[nodiscard]] u64 host_bytes() const override {
    u64 bytes = 0;
    for (const SharedShadow& block : blocks_) bytes += block.host_bytes();
    return bytes;
  }

 private:
  void forget_past(bool rewinds) {
    order_.forget_past(rewinds);
    meetings_.forget_past();
    acquired_maps_.clear();
    flags_.forget_past();
    acquisitions_.start(cluster_->number);
    for (SharedShadow& block : blocks_) block.forget_past(rewinds);
    for (Visitors& block : visitors_) block.clear();
  }

  // When time runs out, the cluster's past is forgotten.
  void tick() {
    if (order_.tick() < UINT32_MAX - 2) return;
    shared_.shadow.forget_cluster(cluster_->number);
    forget_past(true);
    for (Accumulators& each : accumulators_) each.forget_past(order_.tick());
  }

  Agent agent_of_warpgroup(const Warp& warp) {
    return agent_at(order_.row_of_engine(warp.index_in_cluster - warp.index % kWarpsOfAWarpgroup, Engine::Wgmma), 0);
  }

  Agent agent_for(const Warp& warp, const BulkAccess& access) {
    if (access.mbarrier != 0) return meetings_.agent_of_copies(access.mbarrier);
    switch (warp.step().effects().completion) {
      case Completion::WgmmaGroup: return agent_of_warpgroup(warp);
      case Completion::BulkGroup: {
        const Engine engine = writes(access.kind) ? Engine::BulkWrite : Engine::BulkRead;
        return agent_at(order_.row_of_engine(warp.index_in_cluster, engine), access.lane);
      }
      default: return agent_of(warp, access.lane);
    }
  }

  void require_none(const Warp& warp, const Block* owner, const Accessor& accessor,
                    const std::optional<Conflict>& found) {
    if (found) [[unlikely]]
      report(warp, owner, accessor, *found);
  }

  // A cp.async that its thread has waited for is that thread's write.
  [[noreturn, gnu::cold]] void report(const Warp& warp, const Block* owner, const Accessor& accessor,
                                      Conflict conflict) {
    const bool is_of_copy = warp.block.program.steps[conflict.other_step].effects().completion == Completion::CopyGroup;
    for (unsigned other = 0; is_of_copy && owner != nullptr && other < cluster_->warps.size(); ++other) {
      const unsigned lane = conflict.other % kLanes;
      if (order_.row_of_engine(other, Engine::Copy) != conflict.other / kLanes) continue;
      if (order_.is_done(other, Engine::Copy, lane, conflict.other_time)) conflict.kind = Conflict::Kind::Unordered;
      conflict.other = agent_of(*cluster_->warps[other], lane);
    }
    fail_conflict(warp, owner, accessor, conflict);
  }

  void access_shared(Warp& warp, const Access& access) {
    warp.run.effort += kRaceEffort;
    const u32 row = access.kind == AccessKind::AsyncWrite ? order_.row_of_engine(warp.index_in_cluster, Engine::Copy)
                                                          : row_of_warp(warp.index_in_cluster);
    const Accessor first{agent_at(row, 0), agent_of(warp, 0), warp.step_index, access.kind};
    Mask rest = access.shared;
    const Mask own = rest & ~access.remote;
    const bool is_of_thread = access.kind == AccessKind::Write || access.kind == AccessKind::VolatileWrite ||
                              access.kind == AccessKind::Atomic;
    if (access.kind == AccessKind::Read && own != 0) {
      require_none(warp, &warp.block, first,
                   blocks_[warp.block.rank].read_lanes(first, own, access.offsets, access.size));
      rest &= ~own;
    } else if (is_of_thread && own != 0) {
      const Mask quiet = own & ~blocks_[warp.block.rank].write_quiet_lanes(first, own, access.offsets, access.size);
      if (access.payload != nullptr) scatter(*access.payload, access.size, quiet, *access.data);
      rest &= ~quiet;
    }
    for (const unsigned lane : Each{rest}) {
      const Block& owner = *cluster_->owner_of(warp, access.offsets[lane]);
      const u32 offset = offset_in_block(access.offsets[lane]);
      const Accessor accessor{first.agent + lane, first.thread + lane, first.step, first.kind};
      SharedShadow& shadow = blocks_[owner.rank];
      if (&owner != &warp.block) visitors_[owner.rank].add(accessor.agent, order_.now(), accessor.step, true);
      if (access.kind == AccessKind::MbarrierInit) meetings_.renew(address_in_cluster(owner.rank, offset));
      if (access.payload == nullptr) {
        require_none(warp, &owner, accessor,
                     writes(access.kind) ? shadow.write(accessor, offset, access.size, nullptr, nullptr)
                                         : shadow.read(accessor, offset, access.size));
        continue;
      }
      // A lane's bytes are compared with what the lanes before it wrote.
      std::array<u8, sizeof(u32) * Payload::kWords> next;
      access.payload->copy_lane(lane, access.size, next.data());
      require_none(warp, &owner, accessor,
                   shadow.write(accessor, offset, access.size, (*access.data)[lane], next.data()));
      std::memcpy((*access.data)[lane], next.data(), access.size);
    }
  }

  [[nodiscard]] GlobalChecker::Touch touch_of(const Warp& warp, const Accessor& accessor, u64 address,
                                              u32 bytes) const {
    return {{.cluster = static_cast<u32>(cluster_->number),
             .time = order_.now(),
             .step = accessor.step,
             .agent = accessor.agent,
             .thread = static_cast<u16>(accessor.thread),
             .kind = accessor.kind,
             .scope = scope_of(warp.step(), accessor.kind),
             .is_read_only = warp.step().has(isa::Mod::ReadOnly)},
            address,
            bytes,
            accessor.needs};
  }

  // Neighbouring lanes go together while they have the next bytes of a line, or all read the same.
  void access_global(Warp& warp, const Access& access) {
    const Accessor accessor{agent_of(warp, 0), agent_of(warp, 0), warp.step_index, access.kind};
    GlobalChecker::Touch common = touch_of(warp, accessor, 0, 0);
    common.is_observed = common.record.scope != isa::Scope::None && access.is_result_read;
    std::array<u8, GlobalShadow::kLineBytes> next;
    const Mask following = lanes_at_distance(access.addresses, access.size);
    const Mask repeating =
        access.payload == nullptr && following != kAllLanes - 1 ? lanes_at_distance(access.addresses, 0) : 0;
    for (Mask rest = access.global; rest != 0;) {
      const unsigned first = first_lane(rest);
      const u64 address = access.addresses[first];
      const auto run_of = [&](Mask joining) { return 1U + std::countr_one((joining & rest) >> first >> 1); };
      const u32 stride = run_of(repeating) > 1 ? 0 : access.size;
      const u32 rest_of_line = GlobalShadow::kLineBytes - address % GlobalShadow::kLineBytes;
      const unsigned count = access.sizes != nullptr ? 1
                             : stride == 0           ? run_of(repeating)
                                           : std::min(run_of(following), rest_of_line >> std::countr_zero(stride));
      rest &= ~static_cast<Mask>(low_bits(first + count));

      GlobalChecker::Touch touch = common;
      touch.address = address;
      touch.bytes = access.sizes != nullptr ? (*access.sizes)[first] : access.size + (count - 1) * stride;
      touch.record.agent += first;
      touch.record.thread += first;
      touch.record.agents = count;
      touch.record.bytes_each = count > 1 ? stride : 0;
      if (access.payload != nullptr) {
        const bool is_as_in_row = access.size == sizeof(u32);
        if (!is_as_in_row) pack_lanes(*access.payload, access.size, first, count, next.data());
        touch.data = (*access.data)[first];
        touch.next = is_as_in_row ? reinterpret_cast<const u8*>(&access.payload->words[0][first]) : next.data();
      }
      warp.run.effort += kGlobalRaceEffort;
      require_none(warp, nullptr, accessor, global_.touch(touch));
    }
  }

  SanitizerFactory::Shared& shared_;
  Cluster* cluster_ = nullptr;
  Ordering order_;
  Acquisitions acquisitions_;
  GlobalChecker global_;
  Meetings meetings_{order_};
  Flags flags_{order_, acquisitions_};
  std::vector<SharedShadow> blocks_;
  std::vector<Visitors> visitors_;
  std::vector<Accumulators> accumulators_;
  std::map<u64, std::deque<std::pair<Agent, u32>>> acquired_maps_;  // By address: by whom, and when.
};

}  // namespace

SanitizerFactory::SanitizerFactory(const Launch& launch, GlobalShadow& shadow)
    : launch_(launch), shared_(launch.options.sanitize ? new Shared{shadow} : nullptr) {}

SanitizerFactory::~SanitizerFactory() {
  if (shared_ != nullptr) shared_->shadow.clear();
}

std::unique_ptr<Observer> SanitizerFactory::make() const {
  return shared_ == nullptr ? nullptr : std::make_unique<Sanitizer>(launch_, *shared_);
}

}  // namespace ptxkit::emulator
