#include "sanitizer/releases.h"

#include <fmt/format.h>

#include <queue>
#include <utility>

#include "ptxkit/diagnostics/limit.h"
#include "ptxkit/isa/ids.h"

namespace ptxkit::emulator {
namespace {

constexpr std::size_t kMaxReleases = std::size_t{1} << 26;

constexpr u32 key_of(Plane plane, Agent agent) { return static_cast<u32>(plane) << 24 | agent; }

}  // namespace

u32 Releases::Snapshot::at(Plane plane, Agent agent) const {
  const u32 key = key_of(plane, agent);
  const auto after = std::ranges::upper_bound(stretches, key, {}, &Stretch::first);
  return after != stretches.begin() && key - after[-1].first < after[-1].count ? after[-1].time : 0;
}

ReleaseId Releases::add(const Node& node) {
  if (nodes_.size() == kMaxReleases) {
    throw LimitExceeded(
        fmt::format("the sanitizer follows up to {} releases between blocks; use --no-sanitize", kMaxReleases));
  }
  nodes_.push_back(node);
  return nodes_.size() - 1;
}

ReleaseId Releases::join_locked(ReleaseId one, ReleaseId other) {
  const auto [older, newer] = std::minmax(one, other);
  const bool is_held = older == 0 || older == newer || std::ranges::count(nodes_[newer].earlier, older) > 0;
  return is_held ? newer : add({{older, newer}});
}

ReleaseId Releases::join(ReleaseId one, ReleaseId other) {
  const std::scoped_lock lock(mutex_);
  return join_locked(one, other);
}

ReleaseId Releases::add(u32 cluster, const Clock& clock, ReleaseId acquired) {
  Snapshot snapshot{cluster, {}};
  for (unsigned index = 0; index < Clock::kPlanes; ++index) {
    const auto plane = static_cast<Plane>(index);
    for (Agent agent = 0; agent < clock.rows(plane).size() * kLanes; ++agent) {
      const u32 time = clock.at(plane, agent);
      Snapshot::Stretch* last = snapshot.stretches.empty() ? nullptr : &snapshot.stretches.back();
      if (last != nullptr && last->time == time && last->first + last->count == key_of(plane, agent)) {
        ++last->count;
      } else if (time != 0) {
        snapshot.stretches.push_back({key_of(plane, agent), 1, time});
      }
    }
  }
  const std::scoped_lock lock(mutex_);
  return add({{acquired}, &snapshots_.emplace_back(std::move(snapshot))});
}

void Releases::publish(u64 address, ReleaseId released, bool continues) {
  if (released == 0 && continues) return;
  const std::scoped_lock lock(mutex_);
  if (released == 0) {
    flags_.erase(address);
    return;
  }
  ReleaseId& flag = flags_[address];
  flag = continues ? join_locked(flag, released) : released;
}

ReleaseId Releases::at(u64 address) {
  const std::scoped_lock lock(mutex_);
  const auto found = flags_.find(address);
  return found == flags_.end() ? 0 : found->second;
}

void Releases::search(ReleaseId root, const std::function<bool(const Snapshot&)>& visit) {
  const std::scoped_lock lock(mutex_);
  std::priority_queue<ReleaseId> pending;
  for (pending.push(root); !pending.empty() && pending.top() != 0;) {
    const ReleaseId id = pending.top();
    while (!pending.empty() && pending.top() == id) pending.pop();
    if (nodes_[id].snapshot != nullptr && visit(*nodes_[id].snapshot)) return;
    for (const ReleaseId earlier : nodes_[id].earlier) pending.push(earlier);
  }
}

Acquisitions::Acquisitions(Releases& releases, const Ordering& order, unsigned warps)
    : releases_(releases), order_(order), warps_(warps) {}

void Acquisitions::start(u32 cluster) {
  cluster_ = cluster;
  clock_owner_ = {};
  std::ranges::fill(warps_, WarpState{});
  if (!seen_.empty()) seen_ = {};
}

void Acquisitions::acquire(unsigned warp, ReleaseId found) {
  WarpState& own = warps_[warp];
  if (found == 0 || std::exchange(own.last_acquired, found) == found) return;
  own.acquired.push_back({order_.now(), releases_.join(own.acquired.empty() ? 0 : own.acquired.back().all, found)});
}

void Acquisitions::acquire(unsigned warp) { acquire(warp, std::exchange(warps_[warp].unfenced, 0)); }

void Acquisitions::read_flag(unsigned warp, u64 address, bool acquires) {
  WarpState& own = warps_[warp];
  const ReleaseId found = releases_.at(address);
  if (acquires) return acquire(warp, found);
  if (found != 0 && std::exchange(own.last_read, found) != found) own.unfenced = releases_.join(own.unfenced, found);
}

void Acquisitions::write_flag(unsigned warp, u64 address, bool continues) {
  releases_.publish(address, warps_[warp].released, continues);
}

const Acquisitions::Acquired* Acquisitions::known_of(unsigned warp, Plane plane) const {
  const std::vector<Acquired>& all = warps_[warp].acquired;
  if (all.empty()) return nullptr;
  const auto after = std::ranges::upper_bound(all, order_.latest_known(clock_, plane, warp), {}, &Acquired::time);
  return after == all.begin() ? nullptr : &after[-1];
}

ReleaseId Acquisitions::release(unsigned warp, Mask lanes) {
  clock_.clear();
  clock_owner_ = {};
  order_.release(warp, lanes, clock_);
  ReleaseId acquired = 0;
  for (unsigned other = 0; other < warps_.size(); ++other) {
    if (const Acquired* known = known_of(other, Plane::Visible)) acquired = releases_.join(acquired, known->all);
  }
  // Other lanes of the warp may have fenced, and have yet to set their flags.
  const ReleaseId before = warps_[warp].released;
  warps_[warp].released =
      releases_.add(cluster_, clock_, lanes == kAllLanes ? acquired : releases_.join(acquired, before));
  return before;
}

bool Acquisitions::knows(const Query& query, Plane here, Plane there) {
  const auto covers = [&](const Releases::Snapshot& snapshot) {
    return snapshot.cluster == query.cluster &&
           (query.time <= snapshot.at(there, query.agent) ||
            (query.block != kNone && query.time <= snapshot.at(there, query.block)));
  };
  if (const auto seen = seen_.find(query.cluster); seen != seen_.end()) {
    for (auto each = seen->second.rbegin(); each != seen->second.rend(); ++each) {
      if (covers(*each->snapshot) && each->time <= order_.latest_known(clock_, here, each->warp)) return true;
    }
  }
  for (unsigned warp = 0; warp < warps_.size(); ++warp) {
    const Acquired* known = known_of(warp, here);
    if (known == nullptr) continue;
    // Going on as far again keeps a thread that asks about each cluster in turn from searching anew for each.
    std::size_t visited = 0;
    std::size_t found_at = 0;
    releases_.search(known->all, [&](const Releases::Snapshot& snapshot) {
      constexpr std::size_t kMostOfACluster = 64;
      ++visited;
      const bool is_wanted = found_at == 0 && covers(snapshot);
      if (is_wanted) found_at = visited;
      std::vector<Seen>& seen = seen_[snapshot.cluster];
      if (is_wanted && seen.size() >= kMostOfACluster) seen.clear();
      const auto is_same = [&](const Seen& each) { return each.snapshot == &snapshot && each.warp == warp; };
      if (seen.size() < kMostOfACluster && std::ranges::none_of(seen, is_same))
        seen.push_back({&snapshot, warp, known->time});
      return found_at != 0 && visited >= 2 * found_at;
    });
    if (found_at != 0) return true;
  }
  return false;
}

bool Acquisitions::is_before(Plane plane, u32 cluster, Agent agent, u32 block, u32 time, Agent thread) {
  if (const std::pair owner(thread, order_.now()); std::exchange(clock_owner_, owner) != owner) {
    clock_.clear();
    order_.release(thread / kLanes - 1, lane_bit(thread % kLanes), clock_);
  }
  const Query query{cluster, agent, block, time};
  // A proxy fence may stand on either side.
  return knows(query, Plane::Visible, plane) || (is_of_fence(plane) && knows(query, plane, Plane::Visible));
}

}  // namespace ptxkit::emulator
